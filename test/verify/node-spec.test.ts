import { execa } from "execa";
import { expect, test } from "vitest";
import { readOutput } from "../../src/verify/text/index.js";
import { makeTree } from "../support/tree.js";

const SUITE = `import assert from "node:assert/strict";
import { describe, it } from "node:test";
describe("prices", () => {
  it("adds (twice)", () => {});
  it("doubles", () => assert.equal(7, 10));
  it.skip("rounds", () => {});
});
it("stands alone", () => assert.fail("no luck"));
`;

test.skipIf(Number.parseInt(process.versions.node, 10) < 22)("the spec reporter of Node's runner is read", async () => {
  const { root } = makeTree({ "a.test.mjs": SUITE });
  const { stdout } = await execa(process.execPath, ["--test", "--test-reporter=spec"], { cwd: root, reject: false });
  expect(readOutput(stdout)).toMatchObject({
    passCount: 1,
    events: [
      { kind: "passed", test: "prices > adds (twice)" },
      { kind: "failed", test: "prices > doubles", message: expect.stringMatching(/7 !== 10$/) },
      { kind: "skipped", test: "prices > rounds" },
      { kind: "failed", test: "stands alone", stack: expect.stringContaining("a.test.mjs:8") },
    ],
  });
});
