import fc from "fast-check";
import { expect, test } from "vitest";
import { merge } from "../../src/workspace/merge.js";

/** Takes the edit from `before` to `edited` out of `now`. Undefined for a conflict. */
function takeOut(before: string, edited: string, now: string) {
  const { bytes, isClean } = merge(Buffer.from(edited), Buffer.from(before), Buffer.from(now));
  return isClean ? bytes.toString() : undefined;
}

test.each([
  ["a line at the top", "a\nb\n", "a\nb\nc\n", "top\na\nb\nc\n", "top\na\nb\n"],
  ["the next line changed", "a\nb\n", "A\nb\n", "A\nmine\n", "a\nmine\n"],
  ["lines on both sides", "a\n", "A\n", "1\nA\n2\n", "1\na\n2\n"],
  ["an append with no final newline", "a\nb", "a\nB", "a\nB\nmine", "a\nb\nmine"],
  ["a line above a BOM's", "\uFEFFa\n", "\uFEFFA\n", "\uFEFFmine\nA\n", "\uFEFFmine\na\n"],
  ["new line ends", "a\nb\nc\n", "a\nB\nc\n", "a\r\nB\r\nc\r\n", "a\r\nb\r\nc\r\n"],
  ["spaces, quotes and semicolons", "x\nf(1);\n", "x\nf('a',2)\n", 'x;\nf("a", 2);\n', "x;\nf(1);\n"],
  ["new indents", "if a:\n  b\n  c\n", "if a:\n  B\n  c\n", "if a:\n\tB\n\tc\n", "if a:\n\tb\n\tc\n"],
  ["new indents around a deletion", "if a:\n  b\n  c\n", "if a:\n  c\n", "if a:\n\tc\n", "if a:\n\tb\n\tc\n"],
  ["a wrapped line", "f(a)\nz\n", "f(a, b)\nz\n", "f(\n  a,\n  b,\n)\nz\nmine\n", "f(a)\nz\nmine\n"],
  ["the edit reverted by hand", "a\nb\n", "a\n", "a\nb\nmine\n", "a\nb\nmine\n"],
  [
    "an indenting reverted by hand",
    "a\n b\n  c\nd\n",
    "a\n  b\n    c\nd\n",
    "a\n b\n  c\nd\nx\n",
    "a\n b\n  c\nd\nx\n",
  ],
  ["the old line put back beside the new", "old\n", "new\n", "old\nnew\n", "old\nold\n"],
  ["the same line changed", "a + 2\n", "a * 3\n", "a * 3 + 1\n", undefined],
  ["a string's spaces changed", "f()\n", 'f(" ")\n', 'f("")\n', undefined],
  ["a line inside the new ones", "a\n", "a\nb\nc\n", "a\nb\nmine\nc\n", undefined],
  ["a line in place of a deleted one", "a\nb\nc\n", "a\nc\n", "a\nmine\nc\n", undefined],
  ["a binary file", "\0\na\nb\n", "\0\nA\nb\n", "\0\nA\nb\nmine\n", undefined],
])("an edit is taken out after %s, or is a conflict", (_, before, edited, now, expected) => {
  expect(takeOut(before, edited, now)).toBe(expected);
});

test("a clean merge has all of the user's new lines and none of the edit's, and a second one changes nothing", () => {
  const splices = fc.array(fc.tuple(fc.nat(12), fc.nat(2), fc.nat(2)), { maxLength: 3 });
  const spliced = (lines, changes, name) =>
    changes.reduce(
      (all, [at, gone, added], n) =>
        all.toSpliced(at, gone, ...[0, 1].slice(0, added).map((k) => `${name}${n}.${k}\n`)),
      lines,
    );
  let clean = 0;
  const property = fc.property(splices, splices, (edit, saves) => {
    const before = Array.from({ length: 12 }, (_, at) => `line ${at}\n`);
    const edited = spliced(before, edit, "edit");
    const now = spliced(edited, saves, "user");
    const merged = takeOut(before.join(""), edited.join(""), now.join(""));
    if (merged === undefined) return;
    clean++;
    expect(merged.match(/user.*/g)).toEqual(now.join("").match(/user.*/g));
    expect(merged).not.toContain("edit");
    expect(takeOut(before.join(""), edited.join(""), merged) ?? merged).toBe(merged);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(clean).toBeGreaterThan(500);
});
