import { expect, test } from "vitest";
import { parseSymbols, syntaxErrors } from "../../src/graph/parse.js";

async function outline(path: string, text: string) {
  const [, ...symbols] = await parseSymbols(path, text);
  return symbols.map(({ kind, name, startLine, endLine }) => `${kind} ${name} ${startLine}-${endLine}`);
}

test.each([
  [
    "a.go",
    "package p\ntype (\n\tA struct{}\n\tB = A\n)\nvar x, _ = 1, 2\nfunc (a *A[T]) Run() {\n}\n",
    ["class A 3-3", "type B 4-4", "constant x 6-6", "method A.Run 7-8"],
  ],
  [
    "a.rs",
    "#[derive(Debug)]\nenum A {}\nimpl<T> Job for A<T> {\n#[inline]\nfn run() {}\n}\nmod tests {\n#[test]\nfn works() {}\n}\n",
    ["enum A 1-2", "method A.run 4-5", "function tests.works 8-9"],
  ],
  [
    "A.java",
    "package p;\n@Entity\nclass A {\nstatic final int MAX = 1;\n@Inject\nA() {}\nrecord B(int n) {}\n}\n",
    ["class A 2-8", "constant A.MAX 4-4", "method A.A 5-6", "class A.B 7-7"],
  ],
  [
    "A.cs",
    "namespace N;\n[Serializable]\nstruct A {\nint Plain { get; set; }\nint Twice => 2;\npublic static A operator +(A a, A b) => a;\n}\n",
    ["class A 2-7", "method A.Twice 5-5", "method A.operator + 6-6"],
  ],
  [
    "a.h",
    "#ifndef A_H\n#define A_H\ntypedef struct {\nint class;\n} item;\nint sum(void);\nstatic item *\nnew(int this) { return 0; }\n#endif\n",
    ["class item 3-5", "function new 7-8"],
  ],
  [
    "a.cpp",
    "namespace n {\ntemplate <class T>\nclass A { ~A() {} };\nbool B::operator==(B b) { return true; }\n}\n",
    ["class A 2-3", "method A.~A 3-3", "method B.operator== 4-4"],
  ],
  [
    "a_spec.rb",
    'module A\nclass A::B\ndef self.run; end\nend\nend\nit "works" do\nend\n',
    ["interface A 1-5", "class A.B 2-4", "method A.B.run 3-3", "function works 6-7"],
  ],
  [
    "a.php",
    "<?php\nnamespace N;\n#[Entity]\nclass A {\nconst MAX = 1;\nfunction run() {}\n}\n",
    ["class A 3-7", "constant A.MAX 5-5", "method A.run 6-6"],
  ],
  [
    "a.swift",
    "@MainActor\nfinal class A {\nvar n: Int { 1 }\ninit() {}\n}\nextension A {\nfunc run() {}\n}\nlet limit = 1\n",
    ["class A 1-5", "method A.n 3-3", "method A.init 4-4", "method A.run 7-7", "constant limit 9-9"],
  ],
  [
    "a.dart",
    "const max = 1;\n@immutable\nclass A {\nA.empty();\n@override\nint run() {\nreturn 1;\n}\n}\nvoid main() =>\nA();\n",
    ["constant max 1-1", "class A 2-9", "method A.empty 4-4", "method A.run 5-8", "function main 10-11"],
  ],
  [
    "a.scala",
    "package p\ntrait T { def run(): Int }\nobject A:\n  val Max = 1\n  @inline\n  def run() = 1\n",
    ["interface T 2-2", "method T.run 2-2", "class A 3-6", "constant A.Max 4-4", "method A.run 5-6"],
  ],
  [
    "a.lua",
    'local b = require("b")\nlocal M = {}\nfunction M:run()\nend\nM.stop = function() end\nlocal function f() end\n',
    ["constant M 2-2", "method M.run 3-4", "function M.stop 5-5", "function f 6-6"],
  ],
])("the symbols of %s have qualified names, and lines that include their attributes", async (path, text, expected) => {
  expect(await outline(path, text)).toEqual(expected);
});

test("C that uses the keywords of C++ as names has no syntax errors", async () => {
  expect(await syntaxErrors("a.c", "int delete(int new) { int class = new; return class; }\n")).toEqual([]);
});
