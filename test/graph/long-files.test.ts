// What keeps long files cheap must not change what is found in them. bench/growth-index.mjs has the times.
import { expect, test } from "vitest";
import { parseSymbols, syntaxErrors } from "../../src/graph/parse.js";
import { edgesIn } from "./support.js";

const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("");
const spans = async (text) =>
  (await parseSymbols("a.py", text)).slice(1).map((it) => `${it.name} ${it.startLine}-${it.endLine}`);

test.each(["\n", "\r\n"])("a long run of Python comments moves no symbol", async (end) => {
  const comments = lines(4000, () => `    # it's """\n`);
  const text = `class A:\n    def a(self):\n        pass\n${comments}    def b(self):\n        pass\n`;
  expect(await spans(text.replaceAll("\n", end))).toEqual(["A 1-4005", "A.a 2-3", "A.b 4004-4005"]);
});

test("lines in a string are not taken for comments", async () => {
  const text = `A = """\n${"# a\n".repeat(50)}# end"""\n${"# b\n".repeat(50)}def f():\n    pass\n`;
  expect(await spans(text)).toEqual(["A 1-52", "f 103-104"]);
  expect(await syntaxErrors("a.py", text)).toEqual([]);
});

test("a variable that is assigned again and again holds its latest value", async () => {
  const classes = lines(3, (n) => `class C${n}:\n    def run(self): pass\n`);
  const body = `${"    x = C0()\n".repeat(40)}    x = C1()\n    x.run()\n${"    x = C2()\n".repeat(40)}`;
  expect(await edgesIn({ "a.py": `${classes}def f():\n${body}` })).toEqual(["a.py::f calls a.py::C1.run"]);
});

test("a class at the end of a long line of bases finds what the nearer ones have", async () => {
  const classes = lines(300, (n) => `class C${n + 1}(C${n}):\n    def m${n + 1}(self): self.m${n - 50}()\n`);
  expect(await edgesIn({ "a.py": classes.replaceAll("m-", "n") })).toContain("a.py::C300.m300 calls a.py::C249.m249");
});
