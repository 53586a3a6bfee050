import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitChanges, requireCommittable } from "../../src/workspace/commit.js";
import { commitAll, git } from "../support/git.js";
import { makeTree } from "../support/tree.js";

const script = (body: string) => `#!/bin/sh\n${body}\n`;

/** A repository with these executable files, and a function that makes changes to it and commits them. */
function setUp(scripts = {}, prepare = (_tree) => {}) {
  const tree = commitAll(makeTree({ "a.js": "old\n", "package.json": '{ "scripts": { "lint": "true" } }' }));
  git(tree, "config", "user.name", "A");
  git(tree, "config", "user.email", "a@example.com");
  for (const [path, body] of Object.entries(scripts)) {
    tree.write(path, script(body));
    chmodSync(join(tree.root, path), 0o755);
  }
  prepare(tree);
  const start = { branch: requireCommittable(tree), startedAt: new Date(Date.now() + 1).toISOString() };
  const commit = (wanted = { "a.js": "new\n" }, options = {}) => {
    const changes = Object.entries(wanted).map(([path, after]) => {
      const file = join(tree.root, path);
      const before = existsSync(file) ? readFileSync(file) : undefined;
      tree.write(path, after);
      return { path, before, after: Buffer.from(after) };
    });
    return commitChanges(tree, changes, { message: "Fix", ...start, ...options });
  };
  return { tree, commit, commits: () => Number(git(tree, "rev-list", "--count", "HEAD")) };
}

test.each(["pre-commit", "commit-msg"])("a %s hook can refuse, and its reason is passed on", async (hook) => {
  const { tree, commit, commits } = setUp({ [`.git/hooks/${hook}`]: "echo Name a ticket >&2; exit 1" });
  await expect(commit()).rejects.toThrow(/cannot commit.*Name a ticket/);
  expect([commits(), git(tree, "status", "--short")]).toEqual([1, " M a.js"]);
});

test("hooks see the run's files alone, and what they add to the commit leaves nothing staged", async () => {
  const { tree, commit } = setUp({
    ".git/hooks/pre-commit": "git diff --cached --name-only -- '*.js' > seen; git add seen",
    ".git/hooks/commit-msg": 'echo "(checked)" >> "$1"',
  });
  tree.write("mine.js", "mine\n");
  git(tree, "add", "mine.js");
  expect(await commit()).toBe(git(tree, "rev-parse", "HEAD"));
  expect(git(tree, "log", "-1", "--format=%s")).toBe("Fix (checked)");
  expect([git(tree, "show", "HEAD:seen"), git(tree, "status", "--short")]).toEqual(["a.js", "A  mine.js"]);
});

const husky = (tree) => git(tree, "config", "core.hooksPath", ".husky/_");
const HUSKY = {
  ".husky/_/pre-commit": "sh .husky/pre-commit",
  ".husky/pre-commit": "sh tools/lint.sh",
  "tools/lint.sh": "",
};

test.each([
  [".husky/pre-commit", script("touch ran")],
  [".husky/commit-msg", script("touch ran")],
  ["tools/lint.sh", script("touch ran")],
  [".lintstagedrc.json", '{ "*": "touch ran" }'],
  ["package.json", '{ "scripts": { "lint": "touch ran" } }'],
])("a change to %s, which decides what hooks run, gets no commit", async (path, text) => {
  const { tree, commit, commits } = setUp(HUSKY, husky);
  await expect(commit({ [path]: text })).rejects.toThrow(`${path} changed during the run`);
  expect([commits(), existsSync(join(tree.root, "ran"))]).toEqual([1, false]);
});

test("nor does a change to the script that a hook links to, or to a hook that no journal holds", async () => {
  const linked = setUp({ check: "" }, (tree) => symlinkSync("../../check", join(tree.root, ".git/hooks/pre-commit")));
  await expect(linked.commit({ check: script("touch ran") })).rejects.toThrow("check changed during the run");

  const { commit } = setUp(HUSKY, husky);
  const startedAt = new Date(Date.now() - 60_000).toISOString();
  await expect(commit(undefined, { startedAt })).rejects.toThrow("pre-commit changed during the run");
});

test("a new dependency is no change to the hooks", async () => {
  const { commit, commits } = setUp(HUSKY, husky);
  await commit({ "package.json": '{ "scripts": { "lint": "true" }, "dependencies": {} }' });
  expect(commits()).toBe(2);
});

test("a hook that hangs ends with an interruption", async () => {
  const { tree, commit, commits } = setUp({ ".git/hooks/pre-commit": "touch waiting; sleep 5" });
  const interruption = new AbortController();
  const committing = commit(undefined, { signal: interruption.signal });
  await expect.poll(() => existsSync(join(tree.root, "waiting")), { timeout: 30_000 }).toBe(true);
  interruption.abort();
  await expect(committing).rejects.toThrow("interrupted");
  expect(commits()).toBe(1);
});
