import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeTree } from "./tree.js";

export const PRICES = `export function double(amount) {
  return amount + 2;
}

export function half(amount) {
  return amount / 2;
}
`;

export const nodeTests = (imports: string, tests: Record<string, string>) =>
  [
    'import assert from "node:assert/strict";',
    'import { test } from "node:test";',
    imports,
    ...Object.entries(tests).map(([name, body]) => `test(${JSON.stringify(name)}, () => {\n  ${body};\n});`),
  ].join("\n");

/** A small Node project in which `double` is wrong and one test says so. */
export function makeShop(files = {}) {
  return makeTree({
    "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
    "src/prices.js": PRICES,
    "test/prices.test.js": nodeTests('import { double, half } from "../src/prices.js";', {
      "double of five is ten": "assert.equal(double(5), 10)",
      "double of two is four": "assert.equal(double(2), 4)",
      "half of six is three": "assert.equal(half(6), 3)",
    }),
    ...files,
  });
}

export const doubleAs = (expression: string) =>
  `\`\`\`js\nexport function double(amount) {\n  return ${expression};\n}\n\`\`\``;

/** The flags for a run whose model gives these replies, and then finds nothing more to change. */
export function scriptedModel(replies: unknown[]): string[] {
  const folder = makeTree({ "replies.json": JSON.stringify([...replies, ...Array(20).fill("ELSEWHERE")]) });
  return ["--model", `script/${join(folder.root, "replies.json")}`, "--yes"];
}

export const scripted = (replies: unknown[]) => [...scriptedModel(replies), "--lead", "harness"];

export function eventsOf(tree, runId: string, type?: string) {
  const log = readFileSync(join(tree.root, ".keyhole", "runs", runId, "events.jsonl"), "utf8");
  const events = log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return events.filter((event) => !type || event.type === type);
}
