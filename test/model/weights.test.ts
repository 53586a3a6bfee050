import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { gguf } from "@huggingface/gguf";
import { beforeEach, describe, expect, test } from "vitest";
import { fromHalf } from "../../src/model/local/convert/quantize.js";
import { planLocal } from "../../src/model/local/plan.js";
import { locateSource, obtainWeights } from "../../src/model/local/weights.js";
import { inTurn, refuse, startServer } from "../support/server.js";
import { makeTree } from "../support/tree.js";
import { makeHost, open, setEnv } from "./harness.js";
import { tinyLlama } from "./tiny-llama.js";

beforeEach(() => setEnv({ KEYHOLE_CACHE: makeTree().root, HF_TOKEN: "hf_test", HTTPS_PROXY: "", https_proxy: "" }));

const obtain = (name, host = makeHost()) => obtainWeights(locateSource(name), host);

describe("the hub", () => {
  const content = "0123456789".repeat(100);
  const FILE = "/me/model/resolve/main/m.gguf";

  const serve = (bytes) => (_body, response, request) => {
    const from = Number(/\d+/.exec(request.headers.range ?? "0"));
    response.writeHead(from ? 206 : 200).end(bytes.slice(from));
  };
  const stall = (_body, response) => void response.write(content.slice(0, 400));
  const half = (_body, response) => void response.write(content.slice(0, 400), () => response.socket.end());

  async function startHub(files, routes = {}) {
    const entries = Object.entries(files);
    const lfs = (bytes) => ({ oid: createHash("sha256").update(bytes).digest("hex") });
    const hub = await startServer({
      "/api/models/me/model/tree/main?recursive=true": entries.map(([path, bytes]) => ({
        type: "file",
        path,
        size: bytes.length,
        lfs: lfs(bytes),
      })),
      ...Object.fromEntries(entries.map(([path, bytes]) => [`/me/model/resolve/main/${path}`, serve(bytes)])),
      ...routes,
    });
    setEnv({ HF_ENDPOINT: `${hub.url}/` });
    return hub;
  }

  test("an interrupted download resumes with the token, and then needs no network", async () => {
    const hub = await startHub({ "m.gguf": content }, { [FILE]: inTurn(stall, serve(content)) });
    const interrupt = new AbortController();
    const host = { ...makeHost({ signal: interrupt.signal }), emit: () => interrupt.abort(new Error("Ctrl-C")) };
    await expect(obtain("me/model", host)).rejects.toThrow("Ctrl-C");
    expect(planLocal("me/model").cached).toBe(false);

    const second = makeHost();
    const file = await obtain("me/model", second);
    expect(readFileSync(file, "utf8")).toBe(content);
    expect(hub.requests.at(-1).headers).toMatchObject({ range: "bytes=400-", authorization: "Bearer hf_test" });
    expect(second.events.at(-1)).toMatchObject({ type: "progress", done: 1000, total: 1000 });
    hub.stop();
    expect([await obtain("me/model"), planLocal("me/model").cached]).toEqual([file, true]);
  });

  test("a dropped connection is retried, also on a mirror that ignores ranges", async () => {
    await startHub({ "m.gguf": content }, { [FILE]: inTurn(half, (_body, response) => void response.end(content)) });
    expect(readFileSync(await obtain("me/model"), "utf8")).toBe(content);
  });

  test("a damaged download is thrown away", async () => {
    await startHub({ "m.gguf": content }, { [FILE]: inTurn(serve("x".repeat(1000)), serve(content)) });
    await expect(obtain("me/model")).rejects.toThrow(/damaged/);
    expect(readFileSync(await obtain("me/model"), "utf8")).toBe(content);
  });

  test("two at once download it once", async () => {
    const hub = await startHub({ "m.gguf": content });
    await Promise.all([obtain("me/model"), obtain("me/model")]);
    expect(hub.bodies(FILE)).toHaveLength(1);
  });

  test("one quantization is fetched, with all its shards", async () => {
    const shards = ["m-q8_0-00001-of-00002.gguf", "m-q8_0-00002-of-00002.gguf"];
    const names = ["m-bf16.gguf", "m-f16.gguf", "m-q4_k_m-00001-of-00002.gguf", "m-q4_k_m.gguf", ...shards];
    await startHub(Object.fromEntries(names.map((name) => [name, name])));
    expect(basename(await obtain("me/model"))).toBe("m-q4_k_m.gguf");
    expect(basename(await obtain("me/model:F16"))).toBe("m-f16.gguf");
    expect(readdirSync(dirname(await obtain("me/model:q8_0")))).toEqual(shards);
    await expect(obtain("me/model:Q2_K")).rejects.toThrow(/no GGUF for Q2_K/);
  });

  test("safetensors are converted, and only the GGUF is kept", async () => {
    await startHub(tinyLlama());
    expect(readdirSync(dirname(await obtain("me/model")))).toEqual(["model.gguf"]);
  });

  test("another architecture is refused before its weights are fetched", async () => {
    const hub = await startHub(tinyLlama({ model_type: "mamba" }));
    await expect(obtain("me/model")).rejects.toThrow(/architecture is mamba.*use a GGUF/);
    expect(hub.requests.filter(({ path }) => path.endsWith(".safetensors"))).toEqual([]);
  });

  test("when the default is refused the next is offered, down to SmolLM2", async () => {
    const hub = await startHub({}, { "*": refuse(403, {}) });
    mkdirSync(planLocal().runtime.folder, { recursive: true });
    const host = makeHost();
    await expect(open({}, host)).rejects.toThrow(/refused HuggingFaceTB\/SmolLM2-1.7B-Instruct \(HTTP 403\)/);
    expect(host.notices().at(-1)).toMatch(/refused unsloth\/Qwen.*next best is HuggingFaceTB/);
    expect(host.questions).toHaveLength(hub.requests.length);
  });
});

describe("conversion", () => {
  test("a sharded Llama 3 becomes one GGUF, with the rows of its queries interleaved", async () => {
    const file = await obtain(makeTree(tinyLlama()).root);
    const { metadata, tensorInfos, tensorDataOffset } = await gguf(file, { allowLocalFile: true });
    expect(metadata).toMatchObject({
      "tokenizer.ggml.pre": "llama-bpe",
      "tokenizer.ggml.tokens": ["a", "b", "ab", "__proto__", "<s>", "[PAD5]"],
      "tokenizer.ggml.merges": ["a b"],
      "tokenizer.ggml.add_bos_token": true,
      "tokenizer.ggml.bos_token_id": 4,
      "tokenizer.chat_template": "{{ messages }}",
    });
    const data = (name) =>
      readFileSync(file).subarray(Number(tensorDataOffset + tensorInfos.find((one) => one.name === name).offset));
    const rowsOf = (bytes) =>
      Array.from({ length: 10 }, (_, row) =>
        Math.abs(fromHalf(bytes.readUInt16LE(row * 18)) * ((bytes[row * 18 + 2] & 15) - 8)),
      );
    expect(rowsOf(data("blk.0.attn_q.weight"))).toEqual([0, 4, 1, 5, 2, 6, 3, 7, 8, 12]);
    expect(rowsOf(data("blk.0.attn_v.weight"))).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    expect([0, 12].map((at) => data("rope_freqs.weight").readFloatLE(at))).toEqual([1, 8]);
  });

  test.each([
    [
      "an unknown tokenizer",
      { "tokenizer.json": '{"model": {"type": "BPE", "vocab": {}, "merges": []}}' },
      /tokenizer is not/,
    ],
    ["a broken config", { "config.json": "{" }, /config.json is not usable/],
    ["a damaged shard", { "model-00002-of-00002.safetensors": "version https://git-lfs" }, /not a safetensors file/],
    ["missing weights", tinyLlama({ num_hidden_layers: 2 }), /weights are missing/],
    ["unknown position scaling", tinyLlama({ rope_scaling: { type: "yarn" } }), /yarn/],
  ])("%s is refused in one sentence", async (_name, files, message) => {
    await expect(obtain(makeTree({ ...tinyLlama(), ...files }).root)).rejects.toThrow(message);
  });

  test("a path that is not there is not taken for a repository", () => {
    expect(() => locateSource("models/absent.gguf")).toThrow(/no model at/);
  });
});
