import { expect, test } from "vitest";
import { isTooBroken, parseSymbols } from "../../src/graph/parse.js";
import { improvisedCalls } from "../../src/model/syntax/improvised.js";
import { block, edit, fence } from "./support.js";

// Kinds of reply that real small models wrote, and the runaway ones that the fuzzer made.

const CART = "from tax import rate\n\n\nclass Cart:\n    def total(self):\n        return 1\n";
const SHOP = "class Shop {\n  total() {\n    return 1;\n  }\n}\n";
const TOTAL = "def total(self):\n    return 2\n";
const changed = (text) => text.replace("return 1", "return 2");
const cart = (reply) => edit({ "a.py": CART }, reply, { target: "total" });

test.each([
  ["a.py", CART, "def Cart.total(self):\n    return 2"],
  ["a.js", SHOP, "function Shop.total() {\n  return 2;\n}"],
  ["a.ts", SHOP, "Shop.total() {\n  return 2;\n}"],
])("a method in %s may be defined under its qualified name", async (path, text, code) => {
  expect((await edit({ [path]: text }, fence(code), { target: "total" })).files).toEqual({ [path]: changed(text) });
});

test("a function that is assigned inside another can be rewritten alone", async () => {
  const text = "function connect(socket) {\n  socket.onerror = (e) => {\n    return 1;\n  };\n}\n";
  const reply = fence("socket.onerror = (e) => {\n  return 2;\n};");
  expect((await edit({ "a.ts": text }, reply, { target: "onerror" })).files).toEqual({ "a.ts": changed(text) });
});

test("an unindented method replaces one whose signature ends at its margin", async () => {
  const text = "class Cart:\n    def total(\n        self,\n    ): ...\n";
  const { files } = await edit({ "a.py": text }, fence(TOTAL), { target: "total" });
  expect(files["a.py"]).toBe("class Cart:\n    def total(self):\n        return 2\n");
});

test.each([
  ["is marked as an example", "# Example usage:\ndef show(cart):\n    print(cart)"],
  ["would hide an import", "def rate():\n    return 0"],
])("a new function that %s is left out", async (_, extra) => {
  const { files, notes } = await cart(fence(`${TOTAL}\n\n${extra}`));
  expect(files).toEqual({ "a.py": changed(CART) });
  expect(notes.join()).toContain("left out");
});

test("of two methods with one name, the one that the model opened is meant", async () => {
  const files = { "a.py": `${CART}\n\nclass Box:\n    def total(self):\n        return 0\n` };
  const reply = `edit a.py\n${fence(TOTAL)}`;
  expect((await edit(files, reply)).reason).toBe("ambiguous");
  expect((await edit(files, reply, { opened: ["a.py::Cart.total"] })).files["a.py"]).toBe(changed(files["a.py"]));
});

test("some lines of a function are not replaced by an unrelated function", async () => {
  const target = { path: "a.py", startLine: 6, endLine: 6 };
  expect((await edit({ "a.py": CART }, fence("def show(x):\n    print(x)"), { target })).reason).toBe("no-match");
});

test("a Go import list joins the file's, however it is spaced", async () => {
  const text = 'package a\n\nimport (\n\t"os"\n)\n\nfunc f() int {\n\treturn 1\n}\n';
  const reply = fence('import(\n\t"fmt"\n\t"os"\n)\n\nfunc f() int {\n\treturn 2\n}');
  const { files } = await edit({ "a.go": text }, reply, { target: "f" });
  expect(files["a.go"]).toBe(changed(text).replace('"os"', '"fmt"\n\t"os"'));
});

const counting = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");

test.each([
  ["one passage over and over", fence(`${TOTAL}${"    x += 1\n".repeat(400)}`)],
  ["thousands of lines", fence(counting(5001, (n) => `x${n} = 1`))],
  ["one endless line", counting(3000, (n) => n).replaceAll("\n", " ")],
  ["hundreds of fences", counting(501, (n) => fence(`x = ${n}`))],
  ["hundreds of blocks", counting(501, (n) => block(`x = ${n}`, ""))],
])("a reply with %s is refused unread", async (_, reply) => {
  expect((await cart(reply)).reason).toBe("too-large");
});

test("JSON that is nested too deeply to read holds no action", () => {
  expect(
    improvisedCalls(
      counting(40, (n) => `${"[".repeat(2000)}${n},`),
      [],
    ).calls,
  ).toEqual([]);
});

test("code that overflows the parser's stack does not spoil the next parse", async () => {
  expect(await parseSymbols("a.ts", `x${"\n<T>".repeat(6000)}\nx\n`)).not.toEqual([]);
  expect(await isTooBroken("a.ts", SHOP)).toBe(false);
  expect((await parseSymbols("a.ts", SHOP)).map(({ name }) => name)).toEqual(["a.ts", "Shop", "Shop.total"]);
});
