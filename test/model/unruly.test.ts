import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { events, finished, refuse, startCompatible, startLlamaServer, startOllama } from "../support/server.js";
import { makeTree } from "../support/tree.js";
import { ask, open, openAt } from "./harness.js";

const endlessly = (piece: (count: number) => string) => (_body, response) => {
  const pieces = function* () {
    for (let count = 0; ; count++) yield piece(count);
  };
  Readable.from(pieces()).pipe(response);
};
const rubbish = endlessly(() => "x".repeat(2 ** 16));
const openOllama = ({ url }) => open({ model: "ollama/coder:7b", baseUrl: url });

test("a reply that ignores its cap and never repeats is cut off", async () => {
  const word = (count) =>
    `data: ${JSON.stringify({ choices: [{ delta: { content: `${String(count).repeat(50)} ` } }] })}\n\n`;
  const { finish, text } = await ask(await openAt(await startCompatible(endlessly(word)), { window: 1024 }));
  expect([finish, text.length]).toEqual(["length", 10_240]);
});

test("an endless line in a stream, or an endless answer to a question, loses the model at once", async () => {
  await expect(ask(await openAt(await startCompatible(rubbish)))).rejects.toThrow("a line of over 1 MB");
  await expect(ask(await openOllama(await startOllama(rubbish)))).rejects.toThrow("a line of over 1 MB");
  await expect(openAt(await startCompatible(rubbish, { "/v1/models": rubbish }))).rejects.toThrow("over 32 MB");
});

test("counts that make no sense are not believed", async () => {
  const nonsense = { choices: [], usage: { prompt_tokens: -5, completion_tokens: 1.5 } };
  const { usage } = await ask(await openAt(await startCompatible(events(["Hello", finished(), nonsense]))));
  expect(usage.promptTokens).toBeGreaterThan(0);
  expect(usage.completionTokens).toBe(1);
});

test("a window that turns out too small mid-run names the least that works", async () => {
  const server = await startLlamaServer(
    refuse(400, { error: "request exceeds the available context size (64 tokens)" }),
  );
  const model = ["--model", "openai/coder-7b", "--base-url", server.url, "--yes"];
  expect(await keyhole(makeTree({ "a.py": "" }), ["run", "What is this?", ...model])).toMatchObject({
    exitCode: 3,
    status: "interrupted",
    error: expect.stringContaining("least that works is 2048"),
  });
});
