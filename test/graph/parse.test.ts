import { expect, test } from "vitest";
import { importSpans, languageOf, parseSymbols, syntaxErrors } from "../../src/graph/parse.js";
import { isTestFile, isTestPath } from "../../src/graph/test-paths.js";

async function outline(path: string, ...lines: string[]) {
  const symbols = await parseSymbols(path, `${lines.join("\n")}\n`);
  return symbols.slice(1).map(({ kind, name, startLine, endLine }) => `${kind} ${name} ${startLine}-${endLine}`);
}

test("a Python symbol's lines include its decorators, and outer symbols come first", async () => {
  const source = ["LIMIT = 3", "@register", "class A:", "    @property", "    def b(self):", "        def c(): pass"];
  expect(await outline("a.py", ...source)).toEqual([
    "constant LIMIT 1-1",
    "class A 2-6",
    "method A.b 4-6",
    "function A.b.c 6-6",
  ]);
});

test("a signature is one line without the body, also after wide characters and CRLF", async () => {
  const [module, python] = await parseSymbols(
    "a.py",
    "# 🗝\r\nasync def f(\r\n    a,\r\n    b=1,\r\n) -> int:\r\n    pass\r\n",
  );
  const [, script] = await parseSymbols("a.ts", "export const f = (a: number): string => {\n  return '';\n};\n");
  expect(module).toMatchObject({ kind: "module", name: "a.py", startLine: 1, endLine: 6 });
  expect(python.signature).toBe("async def f(a, b=1) -> int");
  expect(script.signature).toBe("export const f = (a: number): string");
});

test("every way to define a JavaScript function gives a symbol", async () => {
  const source = [
    "const arrow = () => {};",
    "const api = { get() {}, put: () => {} };",
    "Stack.prototype.push = function () {};",
    "Queue.prototype = { take() {} };",
    "exports.helper = function () {};",
    "module.exports = function main() {};",
    "export default function () {}",
    "class View { draw = () => {}; }",
  ];
  expect(await outline("a.js", ...source)).toEqual([
    "function arrow 1-1",
    "constant api 2-2",
    "method api.get 2-2",
    "method api.put 2-2",
    "method Stack.push 3-3",
    "method Queue.take 4-4",
    "function helper 5-5",
    "function main 6-6",
    "function default 7-7",
    "class View 8-8",
    "method View.draw 8-8",
  ]);
});

test("TypeScript overloads and decorators belong to the definition that follows them", async () => {
  const source = [
    "export function f(a: string): void;",
    "export function f(a: unknown) {}",
    "@Injectable()",
    "export class A {",
    "  @Get()",
    "  b() {}",
    "}",
    "namespace N { export enum E { x } }",
  ];
  expect(await outline("a.ts", ...source)).toEqual(["function f 1-2", "class A 3-7", "method A.b 5-6", "enum N.E 8-8"]);
});

test("a test's callback is a function named by its title, in test files only", async () => {
  const source = [
    'describe("sum", () => {',
    '  it.each([1])("adds %s", () => {',
    "  });",
    "});",
    'test("runs", async () => {});',
  ];
  expect(await outline("sum.test.js", ...source)).toEqual(["function adds %s 2-3", "function runs 5-5"]);
  expect(await outline("sum.js", ...source)).toEqual([]);
});

test("Markdown is cut at headings, but not at those in a fence", async () => {
  const source = ["intro", "# Install", "```sh", "# comment", "```", "", "Use", "---", "text"];
  expect(await outline("a.md", ...source)).toEqual(["section lines 1-1 1-1", "section Install 2-5", "section Use 7-9"]);
});

test("other text, and source beyond its grammar, is covered by sections of bounded size", async () => {
  for (const path of ["schema.sql", "template.js"]) {
    const [, ...sections] = await parseSymbols(path, "%} ) ] @ {%\n".repeat(200));
    expect(sections.map(({ kind, startLine, endLine }) => [kind, startLine, endLine])).toEqual([
      ["section", 1, 60],
      ["section", 61, 120],
      ["section", 121, 180],
      ["section", 181, 200],
    ]);
  }
});

test("very deep and very long expressions do not overflow the stack", async () => {
  expect(await outline("a.js", `const a = b${".c()".repeat(5000)};`)).toEqual(["constant a 1-1"]);
  expect(await outline("a.js", `const ${"[".repeat(9000)}a${"]".repeat(9000)} = b;`)).toEqual([
    "section lines 1-1 1-1",
  ]);
});

test.each([
  ["a.py", "def f():\n    return 1\n", []],
  ["a.py", "def f():  # why\n    x = 1; y = 2\n    # note\n  # stray\n    if x: pass\n", []],
  ["a.py", "x = 1\ndef f(:\n    pass\n", [2]],
  ["a.py", "def f():\nreturn 1\n", [1]],
  ["a.py", "def f():\n    x = 1\n        y = 2\n", [3]],
  ["a.ts", "const a = 1;\nfunction f( {}\n", [2]],
  ["a.txt", "(((", []],
])("syntax errors in %s %j are on lines %j", async (path, text, lines) => {
  expect((await syntaxErrors(path, text)).map(({ line }) => line)).toEqual(lines);
});

test("import spans are the top-level imports alone", async () => {
  const python = "from __future__ import annotations\nfrom a import (\n  b,\n)\ndef f():\n  import c\n";
  expect(await importSpans("a.py", python)).toEqual([
    { startLine: 1, endLine: 1 },
    { startLine: 2, endLine: 4 },
  ]);
  expect(await importSpans("a.js", 'const { a } = require("a");\nconst b = a();\n')).toEqual([
    { startLine: 1, endLine: 1 },
  ]);
});

test("a language is known by its extension", () => {
  expect(languageOf("src/a.tsx")).toEqual({ name: "tsx", lineComment: "//" });
  expect(languageOf("py")).toBeUndefined();
});

test.each([
  ["tests/test_a.py", true, true],
  ["app/tests.py", true, true],
  ["src/a.spec.tsx", true, true],
  ["src/__tests__/a.js", true, true],
  ["pkg/a_test.go", true, true],
  ["crate/tests/api.rs", true, true],
  ["src/test/java/CartTest.java", true, true],
  ["spec/cart_spec.rb", true, true],
  ["conftest.py", true, false],
  ["tests/models.py", true, false],
  ["packages/a/test/support/tree.ts", true, false],
  ["Shop.Tests/Fixture.cs", true, false],
  ["django/test/client.py", false, false],
  ["numpy/testing/utils.py", false, false],
  ["src/latest.py", false, false],
  ["src/Contest.java", false, false],
])("%s is a test path: %s, and is collected: %s", (path, inTests, collected) => {
  expect([isTestPath(path), isTestFile(path)]).toEqual([inTests, collected]);
});
