import { expect, test } from "vitest";
import { WindowOverflow } from "../../src/model/model.js";
import { ask, open, openScript, words } from "./harness.js";

test("each call takes the first unused entry that matches, until none is left", async () => {
  const model = await openScript([{ reply: "for cats", when: "cat" }, "plain", { reply: "cut", finish: "length" }]);
  expect(await ask(model, "dog")).toMatchObject({ text: "plain", finish: "stop" });
  expect((await ask(model, "a cat")).text).toBe("for cats");
  expect(await ask(model, "a cat")).toMatchObject({ text: "cut", finish: "length" });
  await expect(ask(model)).rejects.toMatchObject({ kind: "model", message: expect.stringContaining("no reply left") });
  expect(model).toMatchObject({ window: 4096, scorer: undefined });
});

test("a script may be JSON lines", async () => {
  const model = await openScript('"one"\r\n\r\n{"reply": "two"}\n');
  expect([(await ask(model)).text, (await ask(model)).text]).toEqual(["one", "two"]);
});

test("a broken or missing script is bad input, and the entry is named", async () => {
  await expect(openScript(["fine", { replay: "x" }])).rejects.toThrow(/entry 2/);
  await expect(open({ model: "script/absent.json" })).rejects.toMatchObject({ kind: "input" });
});

test.each(["gpt4", "cloud/gpt4", "ollama/", "constructor/x"])("%s is not a model", async (model) => {
  await expect(open({ model })).rejects.toMatchObject({ kind: "input", message: expect.stringContaining("KIND/NAME") });
});

test("prompt plus reply never exceeds the window", async () => {
  const model = await openScript([Array.from({ length: 99 }, (_, n) => `line ${n}\n`).join("")], { window: 200 });
  await expect(ask(model, words(200))).rejects.toBeInstanceOf(WindowOverflow);
  const { finish, usage } = await ask(model, words(150));
  expect(finish).toBe("length");
  expect(usage.promptTokens + usage.completionTokens).toBeLessThanOrEqual(200);
});

test("an abort ends a delayed reply with its reason", async () => {
  const model = await openScript([{ reply: "late", delayMs: 600_000 }]);
  await expect(ask(model, "x", { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({ name: "TimeoutError" });
});
