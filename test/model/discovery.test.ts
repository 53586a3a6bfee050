import { expect, test } from "vitest";
import { candidateAddresses, findServers } from "../../src/model/discovery.js";
import { shortlist } from "../../src/model/local/catalog.js";
import { inTurn, refuse, startCompatible, startLlamaServer, startOllama, startServer } from "../support/server.js";
import { makeTree } from "../support/tree.js";
import { makeHost, open, setEnv } from "./harness.js";

const tags = (...names) => ({ "/api/tags": { models: names.map((name) => (name.name ? name : { name })) } });

test("--base-url, then KEYHOLE_SERVERS, replaces the usual addresses", () => {
  expect(candidateAddresses({ baseUrl: "http://a/v1" }, { KEYHOLE_SERVERS: "b" })).toEqual(["http://a/v1"]);
  expect(candidateAddresses({}, { KEYHOLE_SERVERS: "b:1, https://c" })).toEqual(["http://b:1", "https://c"]);
  expect(candidateAddresses({}, { KEYHOLE_SERVERS: "" })).toEqual([]);
  expect(candidateAddresses({}, { OLLAMA_HOST: "box" })).toContain("http://box:11434");
});

test("servers are told apart by their answers, and none is sent the key", async () => {
  const servers = await Promise.all([
    startOllama(),
    startLlamaServer(undefined, 4096, tags("coder-7b")),
    startServer({ "*": refuse(503, {}) }),
    startServer({ "*": refuse(401, {}) }),
    startServer({ "*": { some: "web app" } }),
  ]);
  expect(
    await findServers(
      { apiKey: "secret" },
      servers.map(({ url }) => url),
    ),
  ).toMatchObject([
    { kind: "ollama", state: "ready", models: [{ name: "coder:7b" }] },
    { kind: "openai", state: "ready", baseUrl: `${servers[1].url}/v1` },
    { state: "loading" },
    { state: "locked" },
  ]);
  expect(servers.flatMap(({ requests }) => requests).filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("with no model named, the largest coding model that runs on a server is used", async () => {
  const remote = { name: "qwen3-coder:480b-cloud", remote_host: "https://example.invalid" };
  const general = await startOllama(undefined, tags("llama3:70b"));
  const coding = await startOllama(undefined, tags("qwen2.5-coder:1.5b", "qwen2.5-coder:7b", "code-embed:9b", remote));
  const model = await open({}, makeHost(), [general.url, coding.url]);
  expect(model).toMatchObject({ id: "ollama/qwen2.5-coder:7b", baseUrl: coding.url });
});

test.each(["qwen3.5:9b", "qwen3.6:35b", "qwen3.8:27b", "gemma4:26b", "glm-4.7-flash"])(
  "%s is chosen unasked",
  async (name) => {
    const server = await startOllama(undefined, tags("llama3:70b", name));
    expect((await open({}, makeHost(), [server.url])).id).toBe(`ollama/${name}`);
  },
);

test("a loaded model comes first, then a current one, and a renamed one is known by what the server says", async () => {
  const renamed = { name: "mine", details: { family: "qwen35moe", parameter_size: "35.1B" } };
  const ollama = await startOllama(undefined, {
    ...tags("llama3:70b", "qwen3.5:0.8b", "codellama:70b", renamed, "gpt-oss:20b"),
    "/api/ps": { models: [{ name: "gpt-oss:20b" }, { name: "llama3:70b" }] },
  });
  const llama = await startLlamaServer(undefined, 4096, {
    "/v1/models": { data: [{ id: "local", owned_by: "llamacpp" }] },
    "/props": { chat_template: "<|channel|>" },
  });
  const [first, second] = await findServers({}, [ollama.url, llama.url]);
  expect(first.models.map(({ name }) => name)).toEqual([
    "gpt-oss:20b",
    "mine",
    "codellama:70b",
    "qwen3.5:0.8b",
    "llama3:70b",
  ]);
  expect(second.models).toEqual([{ name: "local", isForCode: true }]);
});

test("at --base-url any model will do, once the server has loaded it", async () => {
  const server = await startCompatible(undefined, {
    "/v1/models": inTurn(refuse(503, {}), { data: [{ id: "smol" }] }),
  });
  expect((await open({ baseUrl: server.url }, makeHost(), [server.url])).id).toBe("openai/smol");
  server.stop();
  await expect(open({ baseUrl: server.url }, makeHost(), [server.url])).rejects.toThrow(/correct --base-url/);
});

test("a model named without an address is found on the server that lists it", async () => {
  const other = await startCompatible(undefined, { "/v1/models": { data: [{ id: "other" }] } });
  const right = await startLlamaServer();
  expect((await open({ model: "openai/coder-7b" }, makeHost(), [other.url, right.url])).baseUrl).toBe(
    `${right.url}/v1`,
  );
  await expect(open({ model: "openai/coder-7b" })).rejects.toMatchObject({ kind: "model" });
});

test("with no server and no consent, nothing is fetched", async () => {
  const hub = await startServer({});
  setEnv({ KEYHOLE_CACHE: makeTree().root, HF_ENDPOINT: hub.url });
  const host = makeHost({ agree: false });
  await expect(open({}, host)).rejects.toMatchObject({ kind: "model", message: expect.stringContaining("--yes") });
  expect([host.questions, hub.requests]).toEqual([[expect.stringMatching(/GB\) and llama\.cpp/)], []]);
});

test("the local default suits the machine, and a cached model comes first", () => {
  const best = (cores, gigabytes, gpu = undefined, cached = /^$/) =>
    shortlist({ cores, memoryBytes: gigabytes * 2 ** 30, gpu }, (name) => cached.test(name))[0];
  expect(best(2, 64)).toMatch(/3\.5-2B/);
  expect(best(16, 16)).toMatch(/3\.5-9B/);
  expect(best(16, 64)).toMatch(/35B-A3B/);
  expect(best(4, 16, { kind: "cuda", memoryBytes: 24 * 2 ** 30 })).toMatch(/3\.8-27B/);
  expect(best(16, 64, undefined, /Smol/)).toMatch(/SmolLM2/);
});
