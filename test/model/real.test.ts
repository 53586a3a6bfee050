import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { usableCores } from "../../src/model/local/machine.js";
import { locateSource, obtainWeights } from "../../src/model/local/weights.js";
import { WindowOverflow } from "../../src/model/model.js";
import { makeTree } from "../support/tree.js";
import { ask, makeHost, open, user, words } from "./harness.js";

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
  let server: ReturnType<typeof execa>;
  let baseUrl: string;

  beforeAll(async () => {
    const file = await obtainWeights(locateSource(SMALLEST), makeHost());
    const port = await freePort();
    const flags = ["--host", "127.0.0.1", "--port", port, "-c", WINDOW, "-np", 1, "-t", Math.ceil(usableCores() / 2)];
    server = execa(BINARY, ["-m", file, ...flags.map(String)], { reject: false });
    baseUrl = `http://127.0.0.1:${port}/v1`;
    while (!(await fetch(`${baseUrl}/models`).catch(() => undefined))) {
      const ended = await Promise.race([server, sleep(100)]);
      if (ended) throw new Error(`llama-server did not start: ${ended.message}`);
    }
  }, 600_000);

  afterAll(async () => {
    server?.kill();
    await server;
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
