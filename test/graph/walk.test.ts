import { expect, test } from "vitest";
import { findSymbols, requireSymbol } from "../../src/graph/lookup.js";
import { symbolLabel } from "../../src/graph/symbol.js";
import { reachedFrom, testFilesReaching } from "../../src/graph/walk.js";
import { indexed } from "./support.js";

const SHOP = {
  "shop/cart.py": `class Cart:
    def __init__(self): pass
    def total(self, tax): return tax.levy()
class Gift(Cart):
    def total(self, tax): pass
def checkout(): Cart().total(None)
`,
  "shop/tax.py": "class Tax:\n    def levy(self): pass\ndef total(): pass\ndef twice(): pass\ndef twice(): pass\n",
  "tests/test_cart.py": "from shop.cart import checkout\ndef test_checkout(): checkout()\n",
  "tests/test_tax.py": "from shop.tax import Tax\ndef test_levy(): Tax().levy()\n",
  "tests/test_none.py": "def test_nothing(): pass\n",
};

test.each([
  ["shop/cart.py::Cart.total", ["shop/cart.py::Cart.total"]],
  ["cart.py::total", ["shop/cart.py::Cart.total", "shop/cart.py::Gift.total"]],
  ["total", ["shop/tax.py::total"]],
  ["Gift::total", ["shop/cart.py::Gift.total"]],
  ["shop.tax.Tax", ["shop/tax.py::Tax"]],
  ["levy()", ["shop/tax.py::Tax.levy"]],
  ["./shop/tax.py", ["shop/tax.py"]],
  ["tax.py:2", ["shop/tax.py::Tax.levy"]],
  ["ax.py", []],
  ["%", []],
])("%s names %j", async (text, labels) => {
  const { graph } = await indexed(SHOP);
  expect(findSymbols(graph, text).map(symbolLabel)).toEqual(labels);
});

test("an ambiguous or absent name is an input error that lists names which work", async () => {
  const { graph } = await indexed(SHOP);
  expect(() => requireSymbol(graph, "twice")).toThrow("shop/tax.py::twice:4, shop/tax.py::twice:5");
  expect(requireSymbol(graph, "shop/tax.py::twice:5").startLine).toBe(5);
  expect(() => requireSymbol(graph, "Cart.levy")).toThrow(/Did you mean shop\/tax.py::Tax.levy/);
  expect(() => requireSymbol(graph, "nothing")).toThrow(expect.objectContaining({ kind: "input" }));
});

test("a walk goes through constructors and overrides, and pays double for a guess", async () => {
  const { graph } = await indexed(SHOP);
  const reached = (depth: number) =>
    Object.fromEntries(
      [...reachedFrom(graph, [requireSymbol(graph, "checkout").id], { depth })].map(([id, far]) => [
        graph.symbol(id).name,
        far,
      ]),
    );
  expect(reached(3)).toEqual({
    checkout: 0,
    Cart: 1,
    "Cart.__init__": 1,
    "Cart.total": 1,
    "Gift.total": 2,
    "Tax.levy": 3,
  });
  expect(reached(2)).not.toHaveProperty(["Tax.levy"]);
});

test("the tests that reach a symbol come nearest first", async () => {
  const { graph } = await indexed(SHOP);
  const reaching = (name: string) => testFilesReaching(graph, [requireSymbol(graph, name).id]);
  expect(reaching("levy")).toEqual(["tests/test_tax.py", "tests/test_cart.py"]);
  expect(reaching("Gift.total")).toEqual(["tests/test_cart.py"]);
});
