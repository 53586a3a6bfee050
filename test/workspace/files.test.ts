import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode } from "../../src/workspace/encoding.js";
import { grep } from "../../src/workspace/grep.js";
import { listFiles } from "../../src/workspace/listing.js";
import { allowPath } from "../../src/workspace/policy.js";
import { makeTree } from "../support/tree.js";

test("the listing honours ignore files without git, and leaves out secrets and nested worktrees", () => {
  const tree = makeTree({
    ".gitignore": "build/\n",
    "-café dir/a b.py": "",
    ".env": "",
    ".env.example": "",
    "build/out.js": "",
    "node_modules/x/index.js": "",
    "other/.git": "gitdir: /repo/.git/worktrees/other\n",
    "other/a.py": "",
    "submodule/.git": "gitdir: ../.git/modules/submodule\n",
    "submodule/a.py": "",
  });
  symlinkSync(tree.root, join(tree.root, "loop"));
  expect(listFiles(tree)).toEqual({
    files: ["-café dir/a b.py", ".env.example", ".gitignore", "submodule/a.py"],
    skipped: [{ path: ".env", reason: "may hold secrets" }],
  });
});

test("the policy lets through only what the listing would show, or a new file", () => {
  const outside = makeTree({ "a.py": "" });
  const tree = makeTree({
    ".gitignore": "local.py\nbuild/\n*.log\n",
    "local.py": "",
    "src/a.py": "",
    "src/.gitignore": "/made\n!kept.log\n",
    ".git/info/exclude": "mine\n",
    ".env": "",
  });
  symlinkSync(outside.root, join(tree.root, "out"));
  symlinkSync(join(tree.root, ".env"), join(tree.root, "harmless.txt"));
  symlinkSync(join(tree.root, "src"), join(tree.root, "lib"));

  expect(["./src/a.py", "lib/a.py", "new/b.py", "src/kept.log"].map((path) => allowPath(tree, path))).toEqual([
    "src/a.py",
    "src/a.py",
    "new/b.py",
    "src/kept.log",
  ]);
  for (const path of [
    "../a.py",
    "out/a.py",
    "out/new.py",
    ".git/config",
    ".keyhole/x",
    ".env",
    "harmless.txt",
    "local.py",
    "build/new/a.py",
    "src/made/a.py",
    "src/new.log",
    "mine",
    "node_modules/a/index.js",
    "src",
    "src/a.py/b",
  ]) {
    expect(() => allowPath(tree, path), path).toThrow(/does not touch it/);
  }
});

test("whatever decodes encodes to the same bytes, or is refused", () => {
  const marks = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  const body = fc.oneof(
    fc.uint8Array({ min: 32 }),
    fc.string({ unit: "grapheme" }).map((text) => Buffer.from(text.replaceAll("\0", ""))),
  );
  fc.assert(
    fc.property(marks, body, (mark, rest) => {
      const bytes = Buffer.from([...mark, ...rest]);
      const decoded = decode(bytes);
      fc.pre(decoded !== undefined);
      if (decoded.encoding.isLossy) expect(() => encode(decoded)).toThrow("would not survive");
      else expect(encode(decoded)).toEqual(bytes);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.skipIf(process.platform !== "linux")(
  "grep falls back on plain text, and passes over a name that is not UTF-8",
  () => {
    const tree = makeTree({ "a.py": "print(a[0])\n" });
    writeFileSync(Buffer.concat([Buffer.from(`${tree.root}/`), Buffer.of(0xff)]), "print(a[0])\n");
    expect(grep(tree, "print(a[0])")).toEqual([{ path: "a.py", line: 1, text: "print(a[0])" }]);
  },
);
