import { execa } from "execa";
import fc from "fast-check";
import { expect, it } from "vitest";
import { formatPatch } from "../../src/edit/patch.js";
import { readBytes } from "../../src/workspace/files.js";
import { makeTree } from "../support/tree.js";

async function expectGitToApply(versions) {
  const changes = versions.map(([path, ...texts]) => {
    const [before, after] = texts.map((text) => (text === null ? undefined : Buffer.from(text)));
    return { path, before, after };
  });
  const tree = makeTree(
    Object.fromEntries(changes.filter(({ before }) => before).map((one) => [one.path, one.before])),
  );
  await execa("git", ["-c", "core.autocrlf=false", "apply"], { cwd: tree.root, input: formatPatch(changes) });
  expect(changes.map(({ path }) => readBytes(tree, path))).toEqual(changes.map(({ after }) => after));
}

it("writes a patch that git applies, whatever the names and line ends", async () => {
  await expectGitToApply([
    ["src/a.py", "a\nb\nc\n", "a\nB\nc\n"],
    ["with space/é.py", "a\r\nb", "a\r\nb\r\nc"],
    ["-dash.py", "\uFEFFa\n", "\uFEFFb\n"],
    ["new file.py", null, "new\n"],
    ["empty.py", null, ""],
    ["gone.py", "old\n", null],
    ["emptied.py", "old\n", ""],
  ]);
});

it("writes a patch that git applies for any two texts", async () => {
  const text = fc.array(fc.constantFrom("a\n", "b\r\n", "\n", "-- c\n", "d")).map((parts) => parts.join(""));
  const pairs = fc.sample(fc.tuple(text, text), { seed: 3, numRuns: 100 });
  await expectGitToApply(pairs.map((pair, index) => [`${index}.txt`, ...pair]));
});
