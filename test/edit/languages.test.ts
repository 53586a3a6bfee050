import { expect, test } from "vitest";
import { edit, fence } from "./support.js";

// Each has a symbol to rewrite, between «», and a namesake that must be left alone.
const CASES = [
  [
    "cart.go",
    "Cart.Total",
    "package shop\n\nfunc (b Box) Total() int {\n\treturn 1\n}\n\n// Total sums.\n«func (c *Cart) Total() int {\n\treturn 1\n}»\n",
  ],
  [
    "cart.rs",
    "Cart.total",
    "fn total() -> u8 {\n    1\n}\n\nimpl Cart {\n«    #[inline]\n    pub fn total(&self) -> u8 {\n        1\n    }»\n}\n",
  ],
  [
    "Cart.java",
    "Cart.total",
    "class Box {\n    int total() {\n        return 1;\n    }\n}\n\nclass Cart {\n«    @Override\n    int total() {\n        return 1;\n    }»\n}\n",
  ],
  [
    "Cart.cs",
    "Cart.Total",
    "namespace Shop\n{\n    class Box\n    {\n        int Total() => 1;\n    }\n\n    class Cart\n    {\n«        [Pure]\n        public int Total()\n        {\n            return 1;\n        }»\n    }\n}\n",
  ],
  ["cart.c", "total", "static int total(int new);\n\n«static int total(int new)\n{\n    return new + 1;\n}»\n"],
  [
    "cart.cpp",
    "Cart.total",
    "int total() {\n  return 1;\n}\n\nnamespace shop {\n«template <class T>\nint Cart<T>::total() const {\n  return 1;\n}»\n}\n",
  ],
  [
    "cart.rb",
    "Shop.Cart.total",
    "module Shop\n  def total\n    1\n  end\n\n  class Cart\n«    def total\n      1\n    end»\n  end\nend\n",
  ],
  [
    "Cart.php",
    "Cart.total",
    "<?php\nnamespace Shop;\n\nfunction total() { return 1; }\n\nclass Cart\n{\n«    #[Pure]\n    public function total(): int\n    {\n        return 1;\n    }»\n}\n",
  ],
];

const atMargin = (code: string) => code.replace(new RegExp(`^${/^ */.exec(code)[0]}`, "gm"), "");

test.each(CASES)("in %s, a rewrite of %s replaces that symbol and nothing else", async (path, target, marked) => {
  const [before, symbol, after] = marked.split(/[«»]/);
  const rewritten = symbol.replace("1", "2");
  for (const code of [rewritten, atMargin(rewritten)]) {
    const { files } = await edit({ [path]: before + symbol + after }, fence(code, ""), {
      target: `${path}::${target}`,
    });
    expect(files).toEqual({ [path]: before + rewritten + after });
  }
});
