import { createReadStream, truncateSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { logEvent, runFile } from "../../src/memory/run-log.js";
import { OutputLog } from "../../src/workspace/output-log.js";
import { keyhole } from "../support/cli.js";
import { lead } from "../support/model.js";
import { makeShop } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const MB = 2 ** 20;

function* endless() {
  for (;;) yield "word ".repeat(10_000);
}

test.each([
  [["search", "--task-file", "/dev/zero"], "", "over 4 MB"],
  [["search", "--task-file", "-"], Readable.from(endless()), "over 4 MB"],
  [["apply"], Readable.from(endless()), "over 4 MB"],
  [["search", "--task-file", "-"], "a".repeat(1_000_001), "over a million characters"],
])("too much input to %j is refused", async (args, input, why) => {
  expect(await keyhole(makeTree(), args, { input })).toMatchObject({
    exitCode: 2,
    error: expect.stringContaining(why),
  });
});

test("a huge file is neither read, searched nor edited, and a huge line or pattern is cut or refused", async () => {
  const tree = makeShop({
    "huge.js": "// needle\n".repeat(MB),
    "large.js": "// hay\n".repeat(MB / 4),
    "line.md": `needle ${"straw ".repeat(100_000)}\n`,
  });
  const { prompts, peakPromptTokens } = await lead(
    tree,
    "Where is the needle?",
    [
      "open huge.js\nopen large.js",
      "grep needle",
      "open line.md",
      `grep ${Array.from({ length: 600 }, (_, at) => at).join("|")}`,
    ],
    ["--window", "16384"],
  );
  expect(prompts[1]).toMatch(/huge.js is over 8 MB.*\/\/ hay.*For the rest: read large.js/s);
  expect(prompts[2]).toMatch(/^> grep needle\n## line.md\n1: needle straw.{0,250}$/);
  expect(prompts[3]).toMatch(/needle straw.*…/);
  expect(prompts.at(-1)).toContain("at most 2000 characters");
  expect(peakPromptTokens).toBeLessThan(16_384);
  const input = "huge.js\n<<<<<<< SEARCH\n// needle\n=======\n// pin\n>>>>>>> REPLACE";
  expect(await keyhole(tree, ["apply"], { input })).toMatchObject({
    exitCode: 1,
    error: expect.stringContaining("over 8 MB"),
  });
});

test("the event log starts a new line after a torn one, and ends at its limit with a notice", async () => {
  const tree = makeTree({ ".keyhole/runs/a/events.jsonl": '{"type":"to' });
  logEvent(tree, "a", { type: "whole" });
  expect(JSON.parse(tree.read(".keyhole/runs/a/events.jsonl").split("\n")[1])).toMatchObject({ type: "whole" });

  const file = runFile(tree, "a", "events.jsonl");
  truncateSync(file, 256 * MB - 1);
  for (const type of ["last", "dropped"]) logEvent(tree, "a", { type });
  expect(await text(createReadStream(file, { start: 256 * MB }))).toMatch(/"last".*\n.*has reached 256 MB[^\n]*\n$/);
});

test("once a run's logs are at their limit, a command's output is read but not stored", () => {
  const tree = makeTree({ "step-1.log": "" });
  truncateSync(join(tree.root, "step-1.log"), 1024 * MB);
  const log = new OutputLog(join(tree.root, "step-2.log"), "make");
  log.write(Buffer.from("output"));
  log.close();
  expect(log.text()).toBe("output");
  expect(tree.read("step-2.log")).toMatch(/^\$ make\n\[left out: .* 1024 MB\]\n$/);
});

test("the log of verify holds only the latest run", async () => {
  const tree = makeTree();
  for (const word of ["first", "second"]) await keyhole(tree, ["verify", "--test", `echo ${word}`]);
  expect(tree.read(".keyhole/last-suite.log")).not.toContain("first");
});
