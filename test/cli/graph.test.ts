import { expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { makeTree } from "../support/tree.js";

const SHOP = {
  "shop/cart.py": `class Cart:
    def total(self, tax): return tax.levy()
def checkout(): Cart().total(None)
`,
  "shop/tax.py": "class Tax:\n    def levy(self): pass\n",
  "shop/gift.py": "def checkout(): pass\n",
  "tests/test_cart.py": "from shop.cart import checkout\ndef test_checkout(): checkout()\n",
};

const names = ({ results }) => results.map(({ name }) => name);

test("callers and callees are symbols with their edge, and a guess is marked", async () => {
  const tree = makeTree(SHOP);
  expect((await keyhole(tree, ["graph", "callers", "levy"])).results).toEqual([
    {
      path: "shop/cart.py",
      name: "Cart.total",
      kind: "method",
      startLine: 2,
      endLine: 2,
      edge: "calls",
      guessed: true,
    },
  ]);
  expect((await keyhole(tree, ["graph", "callees", "cart.py::checkout"])).results).toMatchObject([
    { name: "Cart", edge: "instantiates", guessed: false },
    { name: "Cart.total", edge: "calls", guessed: false },
  ]);
});

test("a path holds both of its ends, and is empty if there is none", async () => {
  const tree = makeTree(SHOP);
  const found = await keyhole(tree, ["graph", "path", "test_checkout", "levy"]);
  expect(names(found)).toEqual(["test_checkout", "checkout", "Cart.total", "Tax.levy"]);
  expect(await keyhole(tree, ["graph", "path", "levy", "test_checkout"])).toMatchObject({ results: [], exitCode: 0 });
});

test("impact names the code that a change reaches and the tests that cover it", async () => {
  const tree = makeTree(SHOP);
  expect(await keyhole(tree, ["graph", "impact", "Cart.total"])).toMatchObject({
    results: [
      { name: "checkout", distance: 1, test: false },
      { name: "test_checkout", distance: 2, test: true },
    ],
    testFiles: ["tests/test_cart.py"],
    truncated: false,
  });
  expect((await start(tree, ["graph", "impact", "Cart.total"])).stdout).toContain("tests/test_cart.py  test_checkout");
});

test("an outline lists a file's symbols in order, with members indented", async () => {
  const tree = makeTree(SHOP);
  expect(names(await keyhole(tree, ["graph", "outline", "shop/cart.py"]))).toEqual(["Cart", "Cart.total", "checkout"]);
  expect((await start(tree, ["graph", "outline", "cart.py"])).stdout).toContain("1-2  class Cart\n2-2    def total(");
});

test.each([
  [["callers", "checkout"], "shop/cart.py::checkout, shop/gift.py::checkout"],
  [["outline", "absent.py"], "No symbol or file is named absent.py"],
  [["path", "levy"], "missing required argument"],
  [["callers", "levy", "--format", "dot"], "text, mermaid"],
  [[], "Name a command"],
])("graph %j is bad input, and says why", async (args, why) => {
  const { exitCode, error } = await keyhole(makeTree(SHOP), ["graph", ...args]);
  expect([exitCode, error]).toEqual([2, expect.stringContaining(why)]);
});

test("a flowchart boxes symbols by file and dots a guess", async () => {
  const { stdout } = await start(makeTree(SHOP), ["graph", "callers", "levy", "--format", "mermaid"]);
  expect(stdout).toBe(`flowchart LR
  subgraph f0["shop/tax.py"]
    n0["Tax.levy"]
  end
  subgraph f1["shop/cart.py"]
    n1["Cart.total"]
  end
  n1 -.-> n0`);
});

test("markup in a name stays text in a flowchart", async () => {
  const tree = makeTree({ "a.test.js": `test('"] <b>%%{x}%% __a__ #1;', () => {});\n` });
  const { mermaid } = await keyhole(tree, ["graph", "outline", "a.test.js", "--format", "mermaid"]);
  expect(mermaid).toContain('n1["#34;#93; #60;b#62;#37;#37;#123;x#125;#37;#37; #95;#95;a#95;#95; #35;1#59;"]');
});

test("map works with a task and without, and has a budget of its own", async () => {
  const tree = makeTree(SHOP);
  expect((await keyhole(tree, ["map", "--budget", "200"])).text).toContain("shop/: cart.py");
  const around = await keyhole(tree, ["map", "the levy is wrong", "--budget", "200"]);
  expect(around.text).toContain("# Around the task, best first\nshop/tax.py\n def Tax.levy()");
  expect(around.tokens).toBeLessThanOrEqual(200);
  expect((await keyhole(tree, ["map"])).text).toContain("shop/: cart.py");
});
