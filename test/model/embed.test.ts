import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { openEmbedder } from "../../src/model/embed/open.js";
import { createWordPiece } from "../../src/model/embed/wordpiece.js";
import { refuse, startServer } from "../support/server.js";
import { makeTree } from "../support/tree.js";
import { setEnv } from "./harness.js";

const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const near = (...values) => values.map((value) => expect.closeTo(value, 5));
const embed = async (name, texts) => (await (await openEmbedder(name)).embed(texts)).map((vector) => [...vector]);

const PIECES = ["[UNK]", "up", "right", "##s", "cafe", "Up", "é", "中", "_", "(", "—", "a", "b", "##a", "##b", "##ab"];
const vocab = Object.fromEntries(PIECES.map((piece, id) => [piece, id]));
const bert = (settings = {}) => ({
  added_tokens: [],
  normalizer: { type: "BertNormalizer", clean_text: true, handle_chinese_chars: true, lowercase: true, ...settings },
  pre_tokenizer: { type: "BertPreTokenizer" },
  post_processor: null,
  decoder: null,
  model: { type: "WordPiece", unk_token: "[UNK]", continuing_subword_prefix: "##", max_input_chars_per_word: 9, vocab },
});

const ARRAYS = {
  I8: Int8Array,
  I32: Int32Array,
  I64: BigInt64Array,
  F16: Uint16Array,
  F32: Float32Array,
  F64: Float64Array,
};

/** The header is not padded, so the tensors lie at odd offsets. */
function safetensors(tensors) {
  const header = {};
  let data = Buffer.alloc(0);
  for (const [name, [dtype, values]] of Object.entries(tensors)) {
    const bytes = Buffer.from(ARRAYS[dtype].from(values.flat()).buffer);
    const shape = Array.isArray(values[0]) ? [values.length, values[0].length] : [values.length];
    header[name] = { dtype, shape, data_offsets: [data.length, data.length + bytes.length] };
    data = Buffer.concat([data, bytes]);
  }
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, data]);
}

/** The vectors of [UNK], "up" and "right". */
const rows = (three = 3, four = 4) => [
  [four, four],
  [0, three],
  [four, 0],
];
const modelFiles = ({ tensors = { embeddings: ["F32", rows()] }, tokenizer = bert(), config = {} } = {}) => ({
  "config.json": JSON.stringify(config),
  "tokenizer.json": JSON.stringify(tokenizer),
  "model.safetensors": safetensors(tensors),
});
const inFolder = (parts) => `static/${makeTree(modelFiles(parts)).root}`;

describe("the default embedder", () => {
  test("puts a description nearest to its code, with no word in common", async () => {
    const descriptions = ["remove a directory", "wait a few seconds", "check the user's credentials"];
    const code = ["def delete_folder(path):", "function sleep(delay) {", "func Login(name, password string) {"];
    const vectors = await embed("default", code);
    const scores = (await embed("default", descriptions)).map((query) => vectors.map((vector) => dot(query, vector)));
    expect(scores.map((row) => row.indexOf(Math.max(...row)))).toEqual([0, 1, 2]);
  });

  test("reads an identifier as its words, and gives a unit vector", async () => {
    const [words, ...identifiers] = await embed("default", ["parse html tag", "parseHTMLTag", "PARSE_HTML_TAG()"]);
    expect(identifiers).toEqual([words, words]);
    expect(dot(words, words)).toBeCloseTo(1, 5);
  });

  test("gives zeros for a text with no known token", async () => {
    expect(await embed("default", ["", "{} 中"])).toEqual([Array(256).fill(0), Array(256).fill(0)]);
  });
});

describe("the WordPiece lookup", () => {
  const shipped = JSON.parse(readFileSync(new URL("../../assets/embedder/tokenizer.json", import.meta.url), "utf8"));
  const unit = fc.constantFrom(..."abAB _(—é中😀1\n\t\0\u00a0\u200b\u0301", "Up", "right", "s", "Café", "constructor");

  test.each([
    ["the default model", shipped],
    ["an uncased model", bert()],
    ["a cased model", bert({ lowercase: false })],
    ["a model that keeps accents", bert({ strip_accents: false })],
  ])("agrees with the tokenizer library on %s", (_name, file) => {
    const [library, tokenize] = [new Tokenizer(file, {}), createWordPiece(file)];
    const agrees = (text) => {
      expect(tokenize(text)).toEqual(library.encode(text).ids.filter((id) => id > 0));
    };
    agrees(readFileSync(new URL(import.meta.url), "utf8"));
    fc.assert(fc.property(fc.string({ unit, maxLength: 12 }), agrees), { seed: 1, numRuns: 300 });
  });
});

describe("a Model2Vec folder", () => {
  test.each([
    ["F32", rows()],
    ["F64", rows()],
    ["F16", rows(0x4200, 0x4400)],
    ["I8", rows()],
  ])("sums %s vectors, without unknown tokens", async (dtype, values) => {
    const name = inFolder({ tensors: { embeddings: [dtype, values] } });
    expect(await embed(name, ["Up, right"])).toEqual([near(0.8, 0.6)]);
  });

  test.each([
    ["I32", [0, 2, 1]],
    ["I64", [0n, 2n, 1n]],
  ])("weighs by token, and finds rows through an %s mapping", async (dtype, mapping) => {
    const tensors = { embeddings: ["I8", rows()], weights: ["F64", [1, 0.75, 4 / 3]], mapping: [dtype, mapping] };
    expect(await embed(inFolder({ tensors }), ["up right"])).toEqual([near(0.6, 0.8)]);
  });

  test("may have another kind of tokenizer", async () => {
    const model = { type: "Unigram", unk_id: 0, vocab: ["<unk>", "▁up", "▁right"].map((piece) => [piece, -1]) };
    const pre_tokenizer = { type: "Metaspace", replacement: "▁", prepend_scheme: "always" };
    const name = inFolder({ tokenizer: { ...bert(), normalizer: null, pre_tokenizer, model } });
    expect(await embed(name, ["up right?"])).toEqual([near(0.8, 0.6)]);
  });

  test("reads no more tokens than its limit", async () => {
    expect(await embed(inFolder({ config: { max_length: 1 } }), ["up right"])).toEqual([[0, 1]]);
  });

  test("gets another id when its weights change", async () => {
    const tree = makeTree(modelFiles());
    const before = await openEmbedder(`static/${tree.root}`);
    tree.write("model.safetensors", safetensors({ embeddings: ["I8", rows()] }));
    expect((await openEmbedder(`static/${tree.root}`)).id).not.toBe(before.id);
  });

  test.each([
    ["cut short", { "model.safetensors": modelFiles()["model.safetensors"].subarray(0, -1) }],
    ["not in the safetensors format", { "model.safetensors": "version https://git-lfs" }],
    ["no table of token vectors", modelFiles({ tensors: { other: ["F32", rows()] } })],
    ["more tokens than vectors", modelFiles({ tensors: { embeddings: ["F32", rows().slice(1)] } })],
    ["not a usable Model2Vec model", { "tokenizer.json": "{}" }],
  ])("that is damaged is refused: %s", async (words, files) => {
    const name = `static/${makeTree({ ...modelFiles(), ...files }).root}`;
    await expect(embed(name, ["right"])).rejects.toMatchObject({
      kind: "model",
      message: expect.stringMatching(words),
    });
  });
});

describe("a model on the hub", { timeout: 20_000 }, () => {
  beforeEach(() => setEnv({ KEYHOLE_CACHE: makeTree().root, HF_TOKEN: "", HTTPS_PROXY: "", https_proxy: "" }));

  async function hubWith(files, routes = {}) {
    const listing = Object.entries(files).map(([path, { length }]) => ({ type: "file", path, size: length }));
    const hub = await startServer({
      "/api/models/me/potion/tree/main?recursive=true": listing,
      "*": (_body, response, { url }) => void response.end(files[url.replace("/me/potion/resolve/main/", "")]),
      ...routes,
    });
    setEnv({ HF_ENDPOINT: hub.url });
    return hub;
  }

  test("is fetched once, without the files that it does not need", async () => {
    const hub = await hubWith({ ...modelFiles(), "onnx/model.onnx": "large" });
    const { id } = await openEmbedder("static/me/potion");
    expect(hub.requests).toHaveLength(4);
    hub.stop();
    expect((await openEmbedder("static/me/potion")).id).toBe(id);
    expect(await embed("static/me/potion", ["up right"])).toEqual([near(0.8, 0.6)]);
  });

  test("that is refused, of another kind or out of reach is a model error", async () => {
    const hub = await hubWith({}, { "*": refuse(403, {}) });
    await expect(openEmbedder("static/me/private")).rejects.toThrow(/refused me\/private/);
    await expect(openEmbedder("static/me/potion")).rejects.toThrow(/has no config.json/);
    hub.stop();
    await expect(openEmbedder("static/me/potion")).rejects.toMatchObject({ kind: "model" });
  });
});

test.each([
  "",
  "potion",
  "static/",
  "cloud/model",
  "static/./no/such/folder",
  "static/../no-such",
  "openai/no-address",
])("the name %j is an input error", (name) => expect(openEmbedder(name)).rejects.toMatchObject({ kind: "input" }));
