import { expect, test } from "vitest";
import { openEmbedder } from "../../src/model/embed/open.js";
import { refuse, startServer } from "../support/server.js";

const vectorOf = (text) => (text.startsWith("up") ? [0, 5] : [5, 0]);
const ollama = ({ input }) => ({ embeddings: input.map(vectorOf) });
const openai = ({ input }) => ({ data: input.map((text, index) => ({ index, embedding: vectorOf(text) })).reverse() });

async function embedAt(server, name, texts, options = {}) {
  const embedder = await openEmbedder(name, { baseUrl: server.url, ...options });
  return (await embedder.embed(texts)).map((vector) => vector.join());
}

test("Ollama gets clipped texts in batches, each text once", async () => {
  const server = await startServer({ "/api/embed": ollama });
  const texts = Array.from({ length: 40 }, (_, index) => `up ${index}`);
  const vectors = await embedAt(server, "ollama/nomic:v1", [...texts, "up 0", `x${"😀".repeat(5000)}`]);
  expect(vectors).toEqual([...Array(41).fill("0,1"), "1,0"]);
  const bodies = server.bodies("/api/embed");
  expect(bodies.map(({ model, input }) => `${model} ${input.length}`)).toEqual(["nomic:v1 32", "nomic:v1 9"]);
  expect(bodies[1].input.at(-1)).toBe(`x${"😀".repeat(749)}`);
});

test.each([
  ["", "/v1/embeddings"],
  ["/v1/", "/v1/embeddings"],
  ["/gateway", "/gateway/embeddings"],
])("an OpenAI-compatible server at %j gets the key, and may answer out of order", async (base, path) => {
  const server = await startServer({ [path]: openai });
  const options = { baseUrl: server.url + base, apiKey: "secret" };
  expect(await embedAt(server, "openai/org/model", ["up", "right"], options)).toEqual(["0,1", "1,0"]);
  expect(server.requests).toMatchObject([
    { body: { model: "org/model" }, headers: { authorization: "Bearer secret" } },
  ]);
});

test("a blank text is not sent, and gets zeros", async () => {
  const server = await startServer({ "/api/embed": ollama });
  expect(await embedAt(server, "ollama/m", [" ", "up"])).toEqual(["0,0", "0,1"]);
  expect(server.bodies("/api/embed")[0].input).toEqual(["up"]);
  expect(await embedAt(server, "ollama/m", [""])).toEqual(["0,0"]);
});

test("texts that a server finds too long are clipped further", async () => {
  const tooLarge = refuse(500, { error: { message: "input is too large to process" } });
  const route = (body, response) => (body.input[0].length > 400 ? tooLarge(body, response) : openai(body));
  const server = await startServer({ "/v1/embeddings": route });
  expect(await embedAt(server, "openai/m", ["up".repeat(2000)])).toEqual(["0,1"]);
});

test.each([
  ["lacks the model", refuse(404, { error: "model not found" })],
  ["is loading", refuse(503, { error: "loading" })],
  ["hangs up", (_body, response) => void response.destroy()],
  ["gives too few vectors", { embeddings: [[1]] }],
  ["gives vectors of two widths", { embeddings: [[1], [1, 2]] }],
  ["gives something else", { message: "hello" }],
])("a server that %s is a model error at the first try", async (_name, route) => {
  const server = await startServer({ "/api/embed": route });
  await expect(embedAt(server, "ollama/m", ["a", "b"])).rejects.toMatchObject({ kind: "model" });
  expect(server.requests).toHaveLength(1);
});

test("an abort ends the wait with its own reason", async () => {
  const interrupt = new AbortController();
  const server = await startServer({ "/api/embed": () => interrupt.abort(new Error("Ctrl-C")) });
  await expect(embedAt(server, "ollama/m", ["a"], { signal: interrupt.signal })).rejects.toThrow(/^Ctrl-C$/);
});
