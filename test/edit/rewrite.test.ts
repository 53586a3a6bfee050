import { describe, expect, it } from "vitest";
import { edit, fence } from "./support.js";

const CART = `"""Carts."""

import math


class Cart:
    """A cart."""

    def __init__(self):
        self.items = []

    @property
    def total(self):
        """The sum.

        Tax is not included.
        """
        return sum(self.items) - 1

    def clear(self):
        self.items = []


def half(n):
    return n / 3
`;
const FIXED = CART.replace("sum(self.items) - 1", "sum(self.items)");
const cart = (reply, target = "Cart.total") => edit({ "cart.py": CART }, reply, { target });

const SHOP = `import { round } from "./money.js";

/** Adds tax. */
export function gross(net: number): number {
  return round(net);
}

export class Shop {
  private open = false;

  start(): void {
    this.open = false;
  }

  stop(): void {
    this.open = false;
  }
}
`;
const shop = (code, target) => edit({ "shop.ts": SHOP }, fence(code, "ts"), { target });
const STARTED = SHOP.replace("start(): void {\n    this.open = false", "start(): void {\n    this.open = true");

describe("a rewritten method lands with the file's indentation, decorator and docstring", () => {
  it.each([
    ["as it stood", '    @property\n    def total(self):\n        """The sum."""\n        return sum(self.items)'],
    ["unindented", "def total(self):\n    return sum(self.items)"],
    ["with only its first line unindented", "def total(self):\n        return sum(self.items)"],
    ["indented by two", "def total(self):\n  return sum(self.items)"],
    ["indented by tabs", "def total(self):\n\treturn sum(self.items)"],
    ["in its class", "class Cart:\n    # ... other methods ...\n    def total(self):\n        return sum(self.items)"],
    ["in a class with a made-up name", "class Mine:\n    def total(self):\n        return sum(self.items)"],
    [
      "among signatures",
      "class Cart:\n    def __init__(self): ...\n    def total(self):\n        return sum(self.items)\n    def clear(self):\n        pass",
    ],
    ["in the whole file", FIXED],
    ["with an example", "def total(self):\n    return sum(self.items)\n\n# Example\ncart = Cart()\nprint(cart.total)"],
  ])("when it comes back %s", async (_, code) => {
    expect((await cart(fence(code))).files).toEqual({ "cart.py": FIXED });
  });
});

describe("a rewrite of a symbol", () => {
  it("uses tabs where the file does", async () => {
    const file = "class A:\n\tdef f(self):\n\t\treturn 1\n";
    const { files } = await edit({ "a.py": file }, fence("def f(self):\n    if self:\n        return 2"), {
      target: "f",
    });
    expect(files["a.py"]).toBe("class A:\n\tdef f(self):\n\t\tif self:\n\t\t\treturn 2\n");
  });

  it("does not indent the inside of a string", async () => {
    const file = 'class A:\n    def f(self):\n        return """\nx\n""" * 1\n';
    const { files } = await edit({ "a.py": file }, fence('def f(self):\n    return """\nx\n""" * 2'), { target: "f" });
    expect(files["a.py"]).toBe(file.replace("* 1", "* 2"));
  });

  it("takes a docstring that says something new", async () => {
    const { files } = await cart(fence('def total(self):\n    """All of it."""\n    return 0'));
    expect(files["cart.py"]).toContain('def total(self):\n        """All of it."""\n        return 0\n');
  });

  it("puts new imports, constants, helpers and methods where they belong", async () => {
    const code = `import math
from decimal import Decimal

RATE = 2

def exact(n):
    return Decimal(n) * RATE

def total(self):
    return exact(self._sum())

def _sum(self):
    return sum(self.items)`;
    const expected = CART.replace("import math\n", "import math\nfrom decimal import Decimal\n")
      .replace("class Cart", "RATE = 2\n\n\ndef exact(n):\n    return Decimal(n) * RATE\n\n\nclass Cart")
      .replace("sum(self.items) - 1", "exact(self._sum())\n\n    def _sum(self):\n        return sum(self.items)");
    expect((await cart(fence(code))).files).toEqual({ "cart.py": expected });
  });

  it.each([
    ['"""Doc."""\n\n\n', '"""Doc."""\n\n\nfrom os import sep\n\n\n'],
    ["#!/usr/bin/env python\n", "#!/usr/bin/env python\n\nfrom os import sep\n\n\n"],
    ["from os import path\n", "from os import path, sep\n"],
    ["from os import (\n    path,\n)\n", "from os import (\n    sep,\n    path,\n)\n"],
    ["from os import path, sep\n", "from os import path, sep\n"],
  ])("adds an import to a file that starts with %j", async (head, expected) => {
    const reply = fence("from os import sep\ndef f():\n    return sep");
    const { files } = await edit({ "a.py": `${head}def f():\n    return 1\n` }, reply, { target: "f" });
    expect(files["a.py"]).toBe(`${expected}def f():\n    return sep\n`);
  });

  it("takes an import from a fence of its own, and ignores the old code and an example", async () => {
    const reply = [
      fence("def half(n):\n    return n / 3  # wrong"),
      fence("import operator"),
      fence("def half(n):\n    return operator.truediv(n, 2)"),
      fence("from cart import half\nprint(half(4))"),
      fence("python cart.py", "bash"),
    ].join("Then:\n");
    expect((await cart(reply, "half")).files).toEqual({
      "cart.py": CART.replace("math\n", "math\nimport operator\n").replace("n / 3", "operator.truediv(n, 2)"),
    });
  });

  it("leaves a neighbour that the model also rewrote, and says so", async () => {
    const result = await cart(
      fence("def total(self):\n    return sum(self.items)\n\ndef clear(self):\n    del self.x"),
    );
    expect(result.files).toEqual({ "cart.py": FIXED });
    expect(result.notes.join()).toContain("Cart.clear was left out");
  });

  it("tells a property's setter from its getter", async () => {
    const file =
      "class A:\n    @property\n    def x(self):\n        return 1\n\n    @x.setter\n    def x(self, v):\n        self.v = 0\n";
    const { files } = await edit({ "a.py": file }, fence("@x.setter\ndef x(self, v):\n    self.v = v"));
    expect(files["a.py"]).toBe(file.replace("= 0", "= v"));
  });

  it("replaces one method of a target class when the fence holds only that", async () => {
    expect((await cart(fence("def total(self):\n    return sum(self.items)"), "Cart")).files).toEqual({
      "cart.py": FIXED,
    });
  });

  it("is read without a fence", async () => {
    expect((await cart("def total(self):\n    return sum(self.items)\n")).files).toEqual({ "cart.py": FIXED });
  });

  it("keeps `export` and the doc comment, and joins an import to the one there", async () => {
    const code =
      "import { floor, round } from './money.js'\nfunction gross(net: number): number {\n    return floor(net);\n}";
    expect((await shop(code, "gross")).files).toEqual({
      "shop.ts": SHOP.replace("{ round }", "{ round, floor }").replace("round(net)", "floor(net)"),
    });
  });

  it("replaces a doc comment instead of doubling it", async () => {
    const code = "/** Rounds. */\nexport function gross(net: number): number {\n  return round(net);\n}";
    expect((await shop(code, "gross")).files).toEqual({ "shop.ts": SHOP.replace("Adds tax", "Rounds") });
  });

  it.each([
    "start(): void {\n  this.open = true;\n}",
    "class Shop {\n  start(): void {\n    this.open = true;\n  }\n  stop(): void { ... }\n  ...\n}",
  ])("reads the TypeScript method in %j", async (code) => {
    expect((await shop(code, "Shop.start")).files).toEqual({ "shop.ts": STARTED });
  });

  it.each(["a: (x) => x + 1", "a(x) {\n  return x + 1;\n}"])("reads the member of an object in %j", async (code) => {
    const file = "const o = {\n  a: (x) => x,\n  b: (x) => x,\n};\n";
    const { files } = await edit({ "o.js": file }, fence(code, "js"), { target: "o.a" });
    expect(files).toEqual({ "o.js": file.replace("a: (x) => x", code.replaceAll("\n", "\n  ")) });
  });

  it("tells a new function from a new method beside a TypeScript method", async () => {
    const code =
      "function yes() {\n  return true;\n}\n\nstart(): void {\n  this.set(yes());\n}\n\nset(to: boolean) {\n  this.open = to;\n}";
    expect((await shop(code, "Shop.start")).files["shop.ts"]).toBe(
      STARTED.replace("export class", "function yes() {\n  return true;\n}\n\nexport class").replace(
        "this.open = true;",
        "this.set(yes());\n  }\n\n  set(to: boolean) {\n    this.open = to;",
      ),
    );
  });
});

describe("a rewrite is refused", () => {
  it.each([
    ["incomplete", "def total(self):\n    x = 1\n    # ... rest unchanged ...", "Cart.total"],
    ["incomplete", "def total(self):\n    x = 1\n    ...\n    return x", "Cart.total"],
    ["incomplete", "def total(self):\n    x = 1\n    # Rest of the function remains the same", "Cart.total"],
    ["incomplete", "def half(n):\n    ...", "half"],
    ["incomplete", "class Cart:\n    def total(self):\n        return 0", "Cart"],
    ["incomplete", "import math\n\ndef half(n):\n    return n / 2", "cart.py"],
    ["syntax", "def half(n):\n    return (n / 2", "half"],
    ["syntax", "def half(n)\n    return n / 2", "half"],
    ["syntax", "def half(n):\n    m = n / 2\nreturn m", "half"],
    ["syntax", "def half(n):\n    m = n\n      return m / 2", "half"],
    ["syntax", "def half(n):\n    if n:\n    return n / 2", "half"],
    ["syntax", "def half(n):\n    if n:\n        n = 1\n      return n", "half"],
    ["no-match", "return n / 2", "half"],
    ["no-match", "def third(n):\n    return n / 3", "half"],
    ["unchanged", "def half(n):\n\n    return n / 3  ", "half"],
    ["ambiguous", "def half(n):\n    return n / 2\n```\nor\n```python\ndef half(n):\n    return n // 2", "half"],
  ])("as %s: %j", async (reason, code, target) => {
    expect(await cart(fence(code), target)).toMatchObject({ ok: false, reason });
  });

  it("with the line of its syntax error", async () => {
    const { error } = await shop("function gross(net: number): number {\n  return round(net;\n}", "gross");
    expect(error).toMatch(/shop\.ts at line 5: return round\(net;/);
  });

  it("but not for a comment that was already there, nor for an error elsewhere in the file", async () => {
    const file = "def f():\n    # ... rest unchanged ...\n    return 1\n\n\ndef g():\n    return 1 +* 2\n";
    const reply = fence("def f():\n    # ... rest unchanged ...\n    return 2");
    expect((await edit({ "a.py": file }, reply, { target: "f" })).files["a.py"]).toBe(file.replace("1\n", "2\n"));
  });
});

describe("a region", () => {
  const FILE = "def f(xs):\n    t = 0\n    for x in xs:\n        t -= x\n        log(t)\n    return t\n";
  const region = (code) => edit({ "a.py": FILE }, fence(code), { target: { path: "a.py", startLine: 4, endLine: 5 } });

  it.each([
    "        t += x\n        log(t)",
    "t += x\nlog(t)",
    "for x in xs:\n    t += x\n    log(t)\nreturn t",
    FILE.replace("-=", "+="),
  ])("is replaced by %j", async (code) => {
    expect((await region(code)).files).toEqual({ "a.py": FILE.replace("-=", "+=") });
  });

  it("can have one of its lines moved out of a block", async () => {
    expect((await region("        t -= x\n    log(t)")).files["a.py"]).toBe(FILE.replace("        log", "    log"));
  });

  it("is not mistaken for the whole function when it comes under the function's signature", async () => {
    expect((await region("def f(xs):\n    t += x\n    log(t)")).reason).toBe("incomplete");
  });

  it("can be a section of a document", async () => {
    const file = "# Title\n\n## Use\n\nOld.\n\n## End\n";
    const { files } = await edit({ "a.md": file }, fence("## Use\n\n```sh\nrun\n```", "markdown"), {
      target: { path: "a.md", name: "Use", kind: "section", startLine: 3, endLine: 6 },
    });
    expect(files["a.md"]).toBe(file.replace("Old.", "```sh\nrun\n```"));
  });
});
