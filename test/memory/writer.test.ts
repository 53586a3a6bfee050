import { expect, onTestFinished, test, vi } from "vitest";
import { beginChange, keepChange } from "../../src/memory/journal.js";
import { lockTree, openMemory } from "../../src/memory/memory.js";
import { createRun, findRun, setRunSetup } from "../../src/memory/runs.js";
import { isOwnRun, requireTrustedRun, sealRun } from "../../src/memory/seals.js";
import { becomeWriter } from "../../src/memory/writer.js";
import { commitAll, git } from "../support/git.js";
import { makeTree } from "../support/tree.js";

function setUp() {
  const tree = commitAll(makeTree({ a: "old\n" }));
  const memory = openMemory(tree);
  vi.stubEnv("XDG_CONFIG_HOME", makeTree().root);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    memory.db.close();
  });
  const edit = (runId: string) =>
    beginChange(memory, runId, [{ path: "a", before: Buffer.from("old\n"), after: Buffer.from("new\n") }]);
  return { tree, memory, edit, warn: vi.fn() };
}

test("an open memory becomes the writer once the lock is free, and recovers", () => {
  const { tree, memory, edit, warn } = setUp();
  const killed = createRun(memory, "run", "killed");
  edit(killed.id);
  const releaseOther = lockTree(tree);
  expect(() => becomeWriter(memory, warn)).toThrow("Another Keyhole");
  expect(tree.read("a")).toBe("new\n");
  releaseOther();

  const release = becomeWriter(memory, warn);
  expect(tree.read("a")).toBe("old\n");
  expect(warn.mock.calls).toEqual([[expect.stringContaining(killed.id)]]);
  expect(() => lockTree(tree)).toThrow("Another Keyhole");
  release();
  lockTree(tree)();
});

test("a memory whose file has gone cannot become the writer", () => {
  const { tree, memory, warn } = setUp();
  tree.remove(".keyhole");
  expect(() => becomeWriter(memory, warn)).toThrow("moved or deleted");
  lockTree(tree)();
});

test("a killed dry run's edit stays once the user has committed it", () => {
  const { tree, memory, edit, warn } = setUp();
  keepChange(memory, edit(createRun(memory, "run", "dry", { isDry: true }).id));
  git(tree, "commit", "-am", "Mine");
  for (const _ of [1, 2]) becomeWriter(memory, warn)();
  expect(tree.read("a")).toBe("new\n");
  expect(warn.mock.calls).toEqual([[expect.stringContaining("staged or committed")]]);
});

test("a seal holds only for the set-up that it was made for", () => {
  const { memory } = setUp();
  const run = createRun(memory, "run", "task", { settings: { test: "mine" } });
  expect(isOwnRun(memory, run)).toBe(false);
  sealRun(memory, run.id);
  expect(isOwnRun(memory, run)).toBe(true);
  setRunSetup(memory, run.id, { settings: { test: "forged" } });
  expect(isOwnRun(memory, findRun(memory))).toBe(false);
});

test("another's server needs trust, but not a setting that the user gives or would get anyway", async () => {
  const { memory } = setUp();
  const run = createRun(memory, "run", "task", { settings: { test: "npm test", baseUrl: "http://other.example" } });
  const resume = (more) => requireTrustedRun(memory, run, { given: {}, detectedTest: "npm test", ...more });
  await expect(resume({ given: { baseUrl: undefined } })).rejects.toThrow(
    /use:\n"baseUrl": "http:..other.example"\nIf/,
  );
  await resume({ given: { baseUrl: "http://mine.example" } });
  await resume({ approve: async () => true });
  await resume({});
});
