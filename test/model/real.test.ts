import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { usableCores } from "../../src/model/local/machine.js";
import { locateSource, obtainWeights } from "../../src/model/local/weights.js";
import { WindowOverflow } from "../../src/model/model.js";
import { makeTree } from "../support/tree.js";
import { ask, makeHost, open, tool, user, words } from "./harness.js";

const BINARY = process.env.KEYHOLE_TEST_LLAMA_SERVER;
const SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct";
const WINDOW = 512;

const PREFIX = "def mean(values):\n";
const BODY = '    """Café 🦀"""\n    total = sum(values)\n    return total / len(volume)\n';

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

// These fetch the model and the in-process runtime into the user's cache.
describe.skipIf(!BINARY)("with a real model", () => {
  const servers: ReturnType<typeof execa>[] = [];
  let baseUrl: string;

  async function serve(...more: string[]): Promise<string> {
    const file = await obtainWeights(locateSource(SMALLEST), makeHost());
    const port = await freePort();
    const flags = ["--host", "127.0.0.1", "--port", port, "-c", WINDOW, "-np", 1, "-t", Math.ceil(usableCores() / 2)];
    const server = execa(BINARY, ["-m", file, ...flags.map(String), ...more], { reject: false });
    servers.push(server);
    while (!(await fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined))?.ok) {
      const ended = await Promise.race([server, sleep(100)]);
      if (ended) throw new Error(`llama-server did not start: ${ended.message}`);
    }
    return `http://127.0.0.1:${port}`;
  }

  beforeAll(async () => {
    baseUrl = await serve();
  }, 600_000);

  afterAll(async () => {
    for (const server of servers) server.kill();
    await Promise.all(servers);
  });

  const served = () => open({ model: "openai/smol", baseUrl, window: 8192 });
  const inProcess = (window = WINDOW) => open({ model: `local/${SMALLEST}`, window });

  describe.each([
    ["llama-server", served],
    ["in process", inProcess],
  ])("%s", (_name, start) => {
    test("it answers, counts exactly, and does not read a conversation twice", async () => {
      const model = await start();
      const messages = user("What is the capital of France?");
      const first = await ask(model, "", { messages, maxTokens: 20 });
      expect(first.text).toContain("Paris");
      expect(first.usage.promptTokens).toBe(await model.countTokens(messages));
      const longer = [...messages, { role: "assistant", content: first.text }, ...user("And of Spain?")];
      const { usage } = await ask(model, "", { messages: longer, maxTokens: 5 });
      expect(usage.cachedTokens).toBeGreaterThanOrEqual(first.usage.promptTokens);
      expect(model.parameters).toBeCloseTo(0.135, 2);
      expect(model.supportsTools).toBe(false);
    });

    test("a reply stops at the edge of the loaded window, and a longer prompt is refused", async () => {
      const model = await start();
      expect(model.window).toBe(WINDOW);
      const notes = Array.from({ length: 38 }, (_, day) => `On day ${day} we walked to the river.`).join(" ");
      const padded = (count) => `${words(count)} ${notes}\n\nWhat is the capital of France?`;
      const room = WINDOW - (await model.countTokens(user(padded(1))));
      const { finish, usage } = await ask(model, padded(room - 1));
      expect([finish, usage.promptTokens + usage.completionTokens]).toEqual(["length", WINDOW]);
      await expect(ask(model, words(WINDOW))).rejects.toBeInstanceOf(WindowOverflow);
    });

    test("it doubts a wrong name, and finishes the line from its cache", async () => {
      const { scorer } = await start();
      const { tokens } = await scorer.score(PREFIX, BODY);
      expect(tokens.map(({ text }) => text).join("")).toBe(`\n${BODY}`);
      for (const { text, offset } of tokens)
        expect((PREFIX + BODY).startsWith(text, PREFIX.length + offset)).toBe(true);
      const wrong = tokens.find(({ offset }) => offset === BODY.indexOf("volume"));
      expect(wrong.logprob).toBeLessThan(-4);
      expect(wrong.alternatives).toHaveLength(8);
      expect(wrong.alternatives[0].text).toBe("values");
      const line = await scorer.finishLine(`${PREFIX}${BODY.slice(0, wrong.offset)}values`, 20);
      expect(line).toMatchObject({ text: ")", finish: "stop", usage: { cachedTokens: line.usage.promptTokens - 1 } });
    });
  });

  test("llama-server takes tools, gives a call, and reads only the result in the follow-up", async () => {
    const baseUrl = await serve("--jinja", "--chat-template-file", join(import.meta.dirname, "tools.jinja"));
    const model = await open({ model: "openai/smol", baseUrl });
    const tools = [tool("weather", { city: "string" })];
    const exchange = (call) => [
      { role: "assistant", content: "", calls: [call] },
      { role: "tool", callId: call.id, name: call.name, content: "Sunny" },
    ];
    // A model this small makes a call only by copying earlier ones.
    const examples = ["Rome", "Oslo", "Lima"].flatMap((city) => [
      ...user(`Weather in ${city}`),
      ...exchange({ id: city, name: "weather", arguments: JSON.stringify({ city }) }),
    ]);
    const messages = [...examples, ...user("Weather in Paris")];
    const { text, calls, usage } = await ask(model, "", { messages, tools, maxTokens: 40 });
    expect([model.supportsTools, text]).toEqual([true, ""]);
    expect(calls.map((call) => [call.name, JSON.parse(call.arguments)])).toEqual([["weather", { city: "Paris" }]]);
    expect(usage.promptTokens).toBe(await model.countTokens(messages, tools));

    const followUp = (call) => [...messages, ...exchange(call)];
    for (const call of [calls[0], { ...calls[0], arguments: '{"city": ' }]) {
      const next = await ask(model, "", { messages: followUp(call), tools, maxTokens: 1 });
      expect(next.usage.promptTokens).toBe(await model.countTokens(followUp(call), tools));
      expect(next.usage.cachedTokens).toBeGreaterThanOrEqual(usage.promptTokens);
    }
  });

  test("both count a prompt alike", async () => {
    const messages = [{ role: "system", content: "Be brief." }, ...user(PREFIX + BODY)];
    expect(await (await inProcess()).countTokens(messages)).toBe(await (await served()).countTokens(messages));
  });

  test("in process, an abort ends the reading of a prompt part-way, and the model stays usable", async () => {
    const model = await inProcess(8192);
    const signal = AbortSignal.timeout(200);
    await expect(ask(model, words(8000), { signal })).rejects.toMatchObject({ name: "TimeoutError" });
    expect((await ask(model, "What is the capital of France?", { maxTokens: 20 })).text).toContain("Paris");
  });

  test("in process, a seed repeats a sample and another seed changes it", async () => {
    const model = await inProcess();
    const sample = async (seed) => (await ask(model, "Tell a story.", { seed, temperature: 1, maxTokens: 24 })).text;
    // The first call reads the prompt in one batch, which rounds differently.
    const [, first, again, other] = [await sample(1), await sample(1), await sample(1), await sample(2)];
    expect(again).toBe(first);
    expect(other).not.toBe(first);
  });

  test("a file that is no GGUF is refused in one sentence", async () => {
    const model = `local/${makeTree({ "m.gguf": "nonsense" }).root}/m.gguf`;
    await expect(open({ model })).rejects.toThrow(/^[^\n]*cannot be loaded[^\n]*$/);
  });
});
