import { execa } from "execa";
import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { commitAll, git } from "../support/git.js";
import { fence } from "../support/model.js";
import { makeTree } from "../support/tree.js";

test("the index follows a branch switch, and a linked worktree has an index of its own", async () => {
  const tree = commitAll(makeTree({ "a.py": "def one(): pass\n" }));
  const names = async (...flags) =>
    (await keyhole(tree, ["graph", "outline", "a.py", ...flags])).results.map(({ name }) => name);
  git(tree, "checkout", "-b", "other");
  tree.write("a.py", "def two(): pass\n");
  git(tree, "commit", "--all", "--message=Two");
  expect(await names()).toEqual(["two"]);
  git(tree, "checkout", "-");
  git(tree, "worktree", "add", "linked", "other");
  expect(await names("--repo", "linked")).toEqual(["two"]);
  expect(await names()).toEqual(["one"]);
  expect(git(tree, "status", "--porcelain")).toBe("?? linked/");
});

test("a file whose lines end in a bare CR has its symbols, and keeps its line ends through an edit", async () => {
  const tree = makeTree({ "a.py": "def one():\r    return 1\r\rdef two():\r    return 1\r" });
  const input = fence("def two():\n    total = 2\n    return total", "python");
  expect(await keyhole(tree, ["apply", "--target", "two"], { input })).toMatchObject({ applied: true });
  expect(tree.read("a.py")).toBe("def one():\r    return 1\r\rdef two():\r    total = 2\r    return total\r");
});

test("a pipe under a well-known name is not waited on", async () => {
  const tree = makeTree({ "a.ts": 'import b from "b";\n' });
  await execa("mkfifo", ["package.json", "tsconfig.json", "a.py"], { cwd: tree.root });
  expect(await keyhole(tree, ["index"])).toMatchObject({ files: 1 });
  expect(await keyhole(tree, ["verify"])).toMatchObject({ status: "error" });
  await execa("mkfifo", ["keyhole.json"], { cwd: tree.root });
  expect((await keyhole(tree, ["verify"])).error).toContain("it is not a file");
});
