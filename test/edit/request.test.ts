import { chmodSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { proposeRequest } from "../../src/edit/request.js";
import { edit, indexed, request } from "./support.js";

const TWO = "def one():\n    return 1\n\n\ndef two():\n    return 1\n";
const replace = (text, edits, path = "a.py") =>
  request(
    { [path]: text },
    { kind: "replace", path, edits: edits.map(([oldText, newText, all]) => ({ oldText, newText, all })) },
  );

describe("replace", () => {
  it("puts new text for any unique substring, whatever the line ends", async () => {
    const { tree, graph } = await indexed({ "a.txt": "" });
    const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\t", "\n", "$&"), maxLength: 12 });
    const property = fc.asyncProperty(text, text, text, text, fc.boolean(), async (head, old, tail, newText, crlf) => {
      const oldText = `${old}X${old}`;
      const saved = (some) => (crlf ? some.replaceAll("\n", "\r\n") : some);
      tree.write("a.txt", saved(`top\n${head}${oldText}${tail}`));
      const { changes } = await proposeRequest(graph, {
        kind: "replace",
        path: "a.txt",
        edits: [{ oldText, newText }],
      });
      expect(changes[0].after.toString()).toBe(saved(`top\n${head}${newText}${tail}`));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("keeps each line's own end in a file that mixes them", async () => {
    expect((await replace("a\r\nb\nc\r\nb\n", [["b", "B", true]], "a.txt")).files["a.txt"]).toBe("a\r\nB\nc\r\nB\n");
  });

  it("may drop a definition", async () => {
    expect((await replace(TWO, [["\n\ndef two():\n    return 1\n", ""]])).files["a.py"]).toBe(
      "def one():\n    return 1\n",
    );
  });

  it("takes edits that are meant for the file as read, and edits that build on each other", async () => {
    const swapped = await replace("x = 1\ny = 2\n", [
      ["1", "2"],
      ["2", "1"],
    ]);
    expect(swapped.files["a.py"]).toBe("x = 2\ny = 1\n");
    expect(
      (
        await replace("x = 1\n", [
          ["1", "22"],
          ["x = 22", "y = 3"],
        ])
      ).files["a.py"],
    ).toBe("y = 3\n");
  });

  it("matches loosely only where nothing matches exactly", async () => {
    expect((await replace(TWO, [["def two():\n\treturn 1\n", "def two():\n\treturn 2\n"]])).files["a.py"]).toBe(
      TWO.replace(/1\n$/, "2\n"),
    );
    expect((await replace(TWO, [["return  1", "return 2", true]])).files["a.py"]).toBe(TWO.replaceAll("1", "2"));
  });

  it("makes all edits or none, and shows the real lines", async () => {
    expect(
      (
        await replace(TWO, [
          ["one", "uno"],
          ["def three():", ""],
        ])
      ).error,
    ).toMatch(/Edit 2 of 2.*\n1: def one/s);
    expect((await replace(TWO, [["return 1", "return 2"]])).error).toMatch(/2 times.*\n2: .*\n6: /);
    expect((await replace(TWO, [["", "x = 1\n"]])).reason).toBe("no-match");
    expect((await replace(TWO, [["one():", "one(:"]])).reason).toBe("syntax");
  });

  it("creates a file from empty old text, and from no other", async () => {
    const to = (oldText) => request({}, { kind: "replace", path: "a.py", edits: [{ oldText, newText: "x = 1" }] });
    expect((await to("")).files).toEqual({ "a.py": "x = 1" });
    expect((await to("y")).error).toContain("no file a.py");
  });
});

describe("write", () => {
  const write = (files, content, path = "a.py") => request(files, { kind: "write", path, content });

  it.each(["", "\n\nx = 1", "x = 1\r\n"])("creates a file with exactly %j", async (content) => {
    expect((await write({}, content)).files).toEqual({ "a.py": content });
  });

  it("keeps a file's line ends and BOM, and may drop its definitions", async () => {
    const { files } = await write({ "a.py": `\uFEFF${TWO.replaceAll("\n", "\r\n")}` }, "x = 1\ny = 2\n");
    expect(files).toEqual({ "a.py": "\uFEFFx = 1\r\ny = 2\r\n" });
  });

  it("refuses an elision, and a broken file unless it is new", async () => {
    expect((await write({ "a.py": TWO }, "x = 1\n# ... rest unchanged\n")).reason).toBe("incomplete");
    expect((await write({ "a.py": TWO }, "f(\n")).reason).toBe("syntax");
    expect((await write({}, "f(\n")).doubts).toEqual([{ path: "a.py", line: 1, text: "f(" }]);
  });
});

it("inserts lines as given", async () => {
  const insert = (afterLine, text) =>
    request({ "a.txt": "a\r\nb" }, { kind: "insert", path: "a.txt", afterLine, text });
  expect((await insert(0, "  x\n")).files["a.txt"]).toBe("  x\r\na\r\nb");
  expect((await insert(2, "x\ny")).files["a.txt"]).toBe("a\r\nb\r\nx\r\ny");
  expect((await insert(3, "x")).error).toContain("has 2 lines");
});

it.each([
  ["two", "def two():\n    return 2", TWO.replace(/1\n$/, "2\n")],
  ["a.py", "def two():\n    return 2", TWO.replace(/1\n$/, "2\n")],
  ["a.py:6-6", "return 2", TWO.replace(/1\n$/, "2\n")],
  ["a.py::three", "def three():\n    return 3", `${TWO}\n\ndef three():\n    return 3\n`],
])("rewrites %s", async (target, code, after) => {
  expect((await request({ "a.py": TWO }, { kind: "rewrite", target, code })).files).toEqual({ "a.py": after });
});

describe("patch", () => {
  const enclosed = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;
  const patch = (files, text) => request(files, { kind: "patch", patch: text });

  it("adds, updates, moves and deletes, as a request and in a reply", async () => {
    const text = enclosed(
      "*** Add File: n.py\n+x = 1\n+\n*** Update File: a.py\n*** Move to: b.py\n@@ def two():\n-    return 1\n+    return 2\n*** Delete File: c.py",
    );
    const files = { "a.py": TWO, "c.py": "y = 1\n" };
    const after = { "n.py": "x = 1\n\n", "a.py": null, "b.py": TWO.replace(/1\n$/, "2\n"), "c.py": null };
    expect((await patch(files, text)).files).toEqual(after);
    expect((await edit(files, text)).files).toEqual(after);
  });

  it.each([
    ["the end of the file", "@@\n-    return 1\n+    return 2\n*** End of File", TWO.replace(/1\n$/, "2\n")],
    [
      "the hunk before",
      "@@\n-def two():\n+def dos():\n@@\n-    return 1\n+    return 2",
      TWO.replace(/two.*/s, "dos():\n    return 2\n"),
    ],
    ["a line's start", "@@ def one\n-    return 1\n+    return 2", TWO.replace("1", "2")],
    ["nothing", "@@\n+x = 1", `${TWO}x = 1\n`],
  ])("places a hunk by %s", async (_, hunks, after) => {
    expect((await patch({ "a.py": TWO }, enclosed(`*** Update File: a.py\n${hunks}`))).files).toEqual({
      "a.py": after,
    });
  });

  it.each([
    [enclosed("*** Update File: a.py\n@@\n-    return 1\n+    return 2"), "ambiguous"],
    [enclosed("*** Update File: z.py\n@@\n-a\n+b"), "no-match"],
    [enclosed("*** Add File: ../z.py\n+b"), "forbidden"],
    ["*** Begin Patch\n*** Add File: z.py\n+b", "cut-off"],
    ["Change it.", "no-edit"],
  ])("refuses %j", async (text, reason) => {
    expect((await patch({ "a.py": TWO }, text)).reason).toBe(reason);
  });

  it("reads git's diff, and a renamed file keeps its mode", async () => {
    const { tree, graph } = await indexed({ "a.sh": "a\nb\n" });
    chmodSync(join(tree.root, "a.sh"), 0o755);
    const text =
      "diff --git a/a.sh b/b.sh\nsimilarity index 60%\nrename from a.sh\nrename to b.sh\n--- a/a.sh\n+++ b/b.sh\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n";
    const [gone, made] = (await proposeRequest(graph, { kind: "patch", patch: text })).changes;
    expect([gone.after, made.path, made.after.toString(), made.mode & 0o777]).toEqual([
      undefined,
      "b.sh",
      "a\nc\n",
      0o755,
    ]);
  });
});
