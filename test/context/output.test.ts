import { expect, test } from "vitest";
import { viewLines, viewSymbol } from "../../src/context/file-view.js";
import { viewOutput } from "../../src/context/output/output.js";
import { openSource } from "../../src/context/source.js";
import { estimateTokens } from "../../src/model/estimate.js";
import { makeTree } from "../support/tree.js";

const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join("\n");
const method = (name: string) =>
  `    def ${name}(self, amount):\n        rate = self.rates["${name}"]\n        total = amount * rate\n        return round(total, 2), "${name}"\n`;
const LEDGER = `import decimal\n\n\nclass Ledger:\n${lines(150, (at) => method(at === 90 ? "refund_shipping" : `charge_${at}`))}`;

function reading(files = { "shop/ledger.py": LEDGER }) {
  const stored = [];
  const reader = {
    tree: makeTree(files),
    budget: 1000,
    recent: [],
    isOpen: () => true,
    store: (text) => `id${stored.push(text)}`,
  };
  return { reader, stored, show: (command, output, more = {}) => viewOutput(command, output, { ...reader, ...more }) };
}

test("short output is shown exactly as it was printed", async () => {
  const output = "test_a (t.A) ... ok\n\n------------\nRan 1 test in 0.1s\n\nOK";
  expect((await reading().show("python -m unittest", output)).text).toBe(output);
});

test.each([
  ["unittest", (at) => `test_${at} (t.A) ... ok`, "FAIL: test_x (t.A)\nAssertionError: 1 != 2\nRan 201 tests in 0.1s"],
  ["pytest", (at) => `t.py::test_${at} PASSED [ 1%]`, "E   assert 1 == 2\n== 1 failed, 200 passed in 0.1s =="],
  [
    "go",
    (at) => `=== RUN   Test${at}\n--- PASS: Test${at} (0.00s)`,
    "--- FAIL: TestX (0.00s)\n    x_test.go:5: 1 != 2\nFAIL\tshop\t0.1s",
  ],
  ["vitest", (at) => ` ✓ a.test.ts > adds ${at}`, "AssertionError: expected 1 to be 2\n Tests  1 failed | 200 passed"],
])("the output of %s is shown as its failures, with a way to the rest", async (_runner, pass, failure) => {
  const { show, stored } = reading();
  const output = `${lines(100, pass)}\nprinted by a test\n${lines(100, pass)}\n${failure}`;
  expect((await show("make test", output)).text).toMatch(
    new RegExp(`^printed by a test\\n[\\s\\S]{${failure.length}}\\n.*read @id1]$`),
  );
  expect(stored).toEqual([output]);
});

test("a traceback keeps the tree's frames and the one that raised, and its lines join the working set", async () => {
  const frame = (path, line) => `  File "${path}", line ${line}, in call\n    do_${line}()`;
  const library = lines(30, (at) => frame("/env/lib/python3.11/site-packages/web/app.py", at + 100));
  const { text, passages } = await reading().show(
    "python run.py",
    `Traceback:\n${frame("/build/shop/ledger.py", 6)}\n${library}\nKeyError: 'vat'`,
  );
  expect(text).toMatch(/do_6\(\)\n {2}\[… frames]\n.*line 129.*\n {4}do_129\(\)\nKeyError: 'vat'/);
  expect(passages).toMatchObject([{ path: "shop/ledger.py", symbol: "Ledger.charge_0", by: "frame" }]);
});

test("a list of paths names each folder once, and what a program prints at every start is shown once", async () => {
  const { show } = reading();
  const found = await show(
    "find . -name '*.po'",
    lines(40, (at) => `./locale/messages/file${at}.po`),
  );
  expect(found.text).toMatch(/^\.\/locale\/messages\/: file0.po file1.po .* file39.po/);
  const banner = lines(30, (at) => `plugin number ${at} has been loaded`);
  const again = await show("./start.sh", `${banner}\nError: port in use`, { inView: `${banner}\nError: port in use` });
  expect(again.text).toMatch(/^plugin number 0.*\n\[… 29 lines as above]\nError: port in use\n/);
});

test("what grep prints is grouped by file and symbol", async () => {
  const output = lines(20, (at) => `./shop/ledger.py:${7 + 5 * at}:        total = amount * rate`);
  const { text, passages } = await reading().show("grep -rn total .", output);
  expect(text).toMatch(/^## shop\/ledger.py\n7 in Ledger.charge_0: total = amount \* rate\n12 in \.charge_1: /);
  expect(passages).toHaveLength(20);
});

test.each([
  ["as it is", (line) => line],
  ["with numbers", (line, at) => `${String(at + 10).padStart(6)}\t${line}`],
])("source that a command prints %s counts as read, whatever the command", async (_how, print) => {
  const output = LEDGER.split("\n").slice(9, 28).map(print).join("\n");
  const { passages, hashes } = await reading().show("./show.sh", output, { recent: ["shop/ledger.py"] });
  expect(passages.filter(({ by }) => by === "read").map(({ symbol }) => symbol)).toContain("Ledger.charge_2");
  expect(Object.keys(hashes)).toEqual(["shop/ledger.py"]);
});

test("a file that may not be shown never joins the working set", async () => {
  const { passages } = await reading().show("cat shop/ledger.py", LEDGER, { isOpen: () => false });
  expect(passages).toEqual([]);
});

test("megabytes of output, or one endless line, fit the budget and keep their end", async () => {
  for (const output of [`${lines(200_000, (at) => `row ${at}`)}\nThe end`, `${"x1 ".repeat(1e6)}\nThe end`]) {
    const { text } = await reading().show("./noisy.sh", output);
    expect(estimateTokens(text)).toBeLessThan(1000);
    expect(text).toMatch(/The end\n.*read @id1/);
  }
});

test("a long file is shown as its outline and the parts that the model is after", async () => {
  const source = await openSource(reading().reader.tree, "shop/ledger.py");
  const { text } = viewSymbol(source, source.symbols[0], { budget: 1000, focus: "Shipping is refunded twice" });
  expect(estimateTokens(text)).toBeLessThanOrEqual(1000);
  expect(text).toContain(method("refund_shipping"));
  expect(text).toMatch(/Read shop\/ledger.py::NAME[\s\S]*Outline: Ledger 4, \.charge_0 5/);
});

test("lines that are in view are pointed to, and those past the budget are offered", async () => {
  const source = await openSource(reading().reader.tree, "shop/ledger.py");
  const { text: inView } = viewLines(source, [1, 40], { budget: 1000 });
  const { text } = viewLines(source, [1, 700], { budget: 300, inView });
  expect(text).toMatch(
    /@@ 1-40: unchanged, as shown above\n@@ 41-(\d+) in Ledger.charge_7\n[\s\S]*For the rest: read shop\/ledger.py:\d+-700/,
  );
  expect(text).not.toContain("charge_3");
});
