import { describe, expect, it } from "vitest";
import { block, edit, fence } from "./support.js";

const A = "import os\n\n\ndef one():\n    return 0\n\n\ndef two():\n    return 2\n\n\ndef nil():\n    return 0\n";
const FIXED = A.replace("return 0", "return 1");
const ONE = "def one():\n    return 1";
const FILES = { "src/a.py": A };
const FIX = block("def one():\n    return 0", ONE);
const HUNK = " def one():\n-    return 0\n+    return 1\n";

describe("the same edit is read", () => {
  it.each([
    ["from a fence that defines a unique symbol", `Here is the fix:\n${fence(ONE)}`],
    ["after `edit SYMBOL`", `edit one\n${fence(ONE)}`],
    ["after `edit PATH::SYMBOL`", `edit src/a.py::one\nIt was off by one.\n${fence(ONE)}`],
    ["after `edit PATH`", `edit src/a.py\n${fence(ONE)}`],
    ["after a sentence", `In \`src/a.py\`, change it to: ${fence(ONE)}`],
    ["as a whole file under a heading", `### **File: \`src/a.py\`**\n\n${fence(FIXED)}`],
    ["with the file name inside the fence", fence(`src/a.py\n${FIXED}`)],
    ["with the file name in a comment", fence(`# src/a.py\n${FIXED}`)],
    ["with the file name on the fence", fence(FIXED, "python:src/a.py")],
    ["from a doubled opening fence", `src/a.py\n\`\`\`\n${fence(FIXED)}`],
    ["from a doubled fence", `src/a.py\n\`\`\`python\n${fence(FIXED)}\`\`\`\n`],
    ["from a fence inside a list", `1. Fix it:\n${fence(ONE).replace(/^/gm, "   ")}`],
    ["from a fence closed on its last line", `\`\`\`python\n${ONE}\`\`\``],
    ["from a reply with CRLF", fence(ONE).replaceAll("\n", "\r\n")],
    ["from SEARCH/REPLACE", `src/a.py\n${FIX}`],
    ["from SEARCH/REPLACE in a fence", `src/a.py\n${fence(FIX)}`],
    ["from SEARCH/REPLACE with the name inside the fence", fence(`src/a.py\n${FIX}`)],
    ["from the same block twice", `src/a.py\n${FIX}\nsrc/a.py\n${FIX}`],
    ["from a search with line numbers", `src/a.py\n${block("4: def one():\n5:     return 0", ONE)}`],
    ["from a search narrowed by its symbol", `edit src/a.py::one\n${block("return 0", "return 1")}`],
    ["from a diff with wrong numbers", `--- a/src/a.py\n+++ b/src/a.py\n@@ -40,9 +41,1 @@\n${HUNK}\nThat is all.`],
    ["from a diff with no numbers", `src/a.py\n${fence(HUNK, "diff")}`],
    [
      "from a diff whose number picks the match",
      "--- src/a.py\n+++ src/a.py\n@@ -5 +5 @@\n-    return 0\n+    return 1\n",
    ],
    ["after reasoning", `<think>\nMaybe\n${fence("def one():\n    return 9")}\`\`\`\n</think>${fence(ONE)}`],
    ["after reasoning with no opening tag", `${fence("def one():\n    return 9")}</think>\n${fence(ONE)}`],
    ["after reasoning inside the fence", fence(`<think>\nHm.\n</think>\n${ONE}`)],
  ])("%s", async (_, reply) => {
    expect((await edit(FILES, reply)).files).toEqual({ "src/a.py": FIXED });
  });

  it.each(["path/to/a.py", "a.py", "lib/a.py", ""])("when it names %j and only src/a.py was shown", async (name) => {
    const shown = new Map([["src/a.py", A]]);
    expect((await edit(FILES, `${name}\n${FIX}`, { shown })).files).toEqual({ "src/a.py": FIXED });
  });

  it("when it comes under a made-up file name and there is a target", async () => {
    expect((await edit(FILES, fence(`# example.py\n${ONE}`), { target: "one" })).files).toEqual({ "src/a.py": FIXED });
  });
});

describe("nothing changes", () => {
  it.each([
    ["no-edit", "for prose", "The function returns 0 and should return 1. Edit the file to fix it."],
    ["no-edit", "for an empty reply", ""],
    ["no-edit", "for an edit that is only thought about", `<think>\n${fence(ONE)}</think>\nI am not sure.`],
    ["no-edit", "for advice to delete", "1. Delete src/a.py\n2. Start again"],
    ["cut-off", "for an open fence", `${fence(ONE)}\n\`\`\`python\ndef two():\n    return 3`],
    ["cut-off", "for an open block", "src/a.py\n<<<<<<< SEARCH\n    return 2\n=======\n    return"],
    ["cut-off", "for open reasoning", `<think>\n${fence(ONE)}`],
    ["no-match", "for a search in a file that does not exist", `src/b.py\n${FIX}`],
    ["no-match", "for an empty search in a file that does", `src/a.py\n${block("", "x = 1")}`],
    ["no-match", "for output under a sentence that names a file", `Run src/a.py to see:\n${fence("1", "")}`],
    [
      "no-match",
      "when one of three blocks fails",
      `src/a.py\n${FIX}${block("no", "yes")}${block("return 2", "return 3")}`,
    ],
    ["ambiguous", "for a search that matches twice", `src/a.py\n${block("    return 0", "    return 1")}`],
    ["incomplete", "for a whole file that drops a function", `src/a.py\n${fence(`import os\n\n${ONE}`)}`],
    [
      "incomplete",
      "for a replacement with a placeholder",
      `src/a.py\n${block("import os", "# ... existing code ...")}`,
    ],
    ["syntax", "for a replacement that empties a block", `src/a.py\n${block("    return 2", "")}`],
    ["syntax", "for broken JSON", `create a.json\n${fence('{"a": }', "json")}`],
    ["syntax", "for broken YAML", `create a.yml\n${fence("a: [1", "yaml")}`],
    ["syntax", "for broken TOML", `create a.toml\n${fence("a = ", "toml")}`],
  ])("(%s) %s", async (reason, _, reply) => {
    expect(await edit(FILES, reply)).toMatchObject({ ok: false, reason });
  });

  it("when the server says that the reply was cut off", async () => {
    expect((await edit(FILES, fence(ONE), { cutOff: true })).error).toMatch(/cut off.*smaller edit/);
  });

  it("when the search text is absent, and the nearest real lines are shown", async () => {
    const { error } = await edit(FILES, `src/a.py\n${block("def two():\n    return 22", ONE)}`);
    expect(error).toContain("8: def two():\n9:     return 2");
  });

  it("when two files define the symbol, unless only one was shown", async () => {
    const files = { ...FILES, "b.py": A };
    expect((await edit(files, fence(ONE))).error).toContain("b.py::one or src/a.py::one");
    expect((await edit(files, fence(ONE), { shown: new Map([["b.py", A]]) })).files).toEqual({ "b.py": FIXED });
  });
});

describe("a search", () => {
  const replaced = async (file, search, replace) =>
    (await edit({ "a.py": file }, `a.py\n${block(search, replace)}`)).files;

  it("with spaces matches tabs, and the tabs stay", async () => {
    expect(
      await replaced(
        "def f(x):\n\tif x:\n\t\treturn 1\n",
        "    if x:\n        return 1",
        "    if x:\n        if y:\n            return 2",
      ),
    ).toEqual({
      "a.py": "def f(x):\n\tif x:\n\t\tif y:\n\t\t\treturn 2\n",
    });
  });

  it("that lost its indentation gets the file's", async () => {
    expect(
      await replaced("class A:\n    def f(x):\n        return 1\n", "return 1", "if x:\n    return 2\nreturn 1"),
    ).toEqual({
      "a.py": "class A:\n    def f(x):\n        if x:\n            return 2\n        return 1\n",
    });
  });

  it("can be part of a line, but not of a word", async () => {
    expect(await replaced("x = max(a) + vmax(a)\n", "max(a)", "min(a)")).toEqual({ "a.py": "x = min(a) + vmax(a)\n" });
  });

  it("can hold a fence or a reasoning tag of the file's own", async () => {
    const file = 'P = """\n```\n<think>\n"""\n';
    const { files } = await edit({ "a.py": file }, `a.py\n${fence(block("```\n<think>", "```\n<think>\nmore"))}`);
    expect(files).toEqual({ "a.py": file.replace("<think>", "<think>\nmore") });
  });
});

describe("files", () => {
  it("are created, changed and deleted together", async () => {
    const reply = `create pkg/new file.py\n${fence("X = 1")}create pkg/__init__.py\n\`\`\`\n\`\`\`\ndelete old.py\nsrc/a.py\n${FIX}`;
    expect((await edit({ ...FILES, "old.py": "" }, reply)).files).toEqual({
      "pkg/new file.py": "X = 1\n",
      "pkg/__init__.py": "",
      "old.py": null,
      "src/a.py": FIXED,
    });
  });

  it("are created and deleted by a diff, which can also add a final newline", async () => {
    const diff = `diff --git a/n.py b/n.py
new file mode 100644
--- /dev/null
+++ b/n.py
@@ -0,0 +1 @@
+x = 1
--- a/old.py
+++ /dev/null
@@ -1 +0,0 @@
-x = 1
--- "a/\\303\\251.py"
+++ "b/\\303\\251.py"
@@ -1 +1 @@
-x = 1
\\ No newline at end of file
+x = 1
`;
    expect((await edit({ "old.py": "x = 1\n", "é.py": "x = 1" }, fence(diff, "diff"))).files).toEqual({
      "n.py": "x = 1\n",
      "old.py": null,
      "é.py": "x = 1\n",
    });
  });

  it("keep the fences inside them", async () => {
    const text = "# A\n\n```\none\n```\n\n```sh\ntwo\n```\n\nEnd.\n";
    expect((await edit({}, `create a.md\n${fence(text, "markdown")}`)).files).toEqual({ "a.md": text });
  });

  it("keep a first line that names them", async () => {
    const { files } = await edit({ "a.py": "# a.py\n\nx = 1\n" }, fence("# a.py\n\nx = 2"));
    expect(files).toEqual({ "a.py": "# a.py\n\nx = 2\n" });
  });

  it("get a new function at their end", async () => {
    const { files } = await edit(FILES, `edit src/a.py\n${fence("def six():\n    return 6")}`);
    expect(files).toEqual({ "src/a.py": `${A}\n\ndef six():\n    return 6\n` });
  });
});
