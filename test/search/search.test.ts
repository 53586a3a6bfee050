import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openGraph } from "../../src/graph/graph.js";
import { mentionedFiles } from "../../src/search/mentions.js";
import { loadRanker } from "../../src/search/ranker.js";
import { search } from "../../src/search/search.js";
import { lineSuspicion } from "../../src/search/suspicion.js";
import { makeTree } from "../support/tree.js";

const LIBRARY = {
  "shelf/loans.py": `from shelf.dates import add_days

class LoanDesk:
    def lend(self, book, member):
        if member.blocked:
            raise ValueError("this member may not borrow until fines are paid")
        return add_days(member.today, 14)

    def renewLoans(self, member):
        for loan in member.loans:
            loan.due = add_days(loan.due, 7)
        return member.loans
`,
  "shelf/dates.py": `def add_days(day, count):
    total = day + count
    return total

def week_of(day):
    week = day // 7
    return week
`,
  "shelf/fines.py": `def fine_for(member, book):
    late = member.today - book.due
    return late * 10 if late > 0 else 0
`,
  "tests/test_loans.py": `from shelf.loans import LoanDesk

def test_renewing_a_loan(member):
    assert LoanDesk().renewLoans(member)[0].due == 8
`,
  "README.md": "# Shelf\n\nLends books.\n\n## Deployment\n\nRun it behind the kraken proxy.\n",
  "config/service.yaml": "retention_quota: 12\n",
};

async function ranked(query, options = {}, files = LIBRARY) {
  const graph = openGraph(makeTree(files));
  onTestFinished(() => graph.close());
  await graph.refresh();
  return search(graph, typeof query === "string" ? { task: query } : query, options);
}

test.each([
  ["split and stemmed words", "Renewing a loan gives too few days", "LoanDesk.renewLoans"],
  ["a name", "`week_of` is off by one for a member with a late book", "week_of"],
  ["a quoted message", 'I always get "this member may not borrow until fines are paid"', "LoanDesk.lend"],
  [
    "a frame from another machine",
    'Crash\nTraceback (most recent call last):\n  File "C:\\venv\\shelf\\dates.py", line 90, in add_days\nTypeError',
    "add_days",
  ],
])("finds a function by %s", async (_, task, name) => {
  expect((await ranked(task))[0].name).toBe(name);
});

test.each([
  ["kraken proxy", "README.md"],
  ["retention_quota", "config/service.yaml"],
  ["test_renewing_a_loan", "tests/test_loans.py"],
])("finds %s outside the source", async (task, path) => {
  expect((await ranked(task))[0].path).toBe(path);
});

test("an embedder is sent code with its keys masked", async () => {
  const key = `sk_live_${"4eC39HqLyjWDarjtT1zdp7dc"}`;
  const sent = [];
  const embed = async (texts) => {
    sent.push(...texts);
    return [];
  };
  const files = { "pay.py": `def charge(card):\n    return post(card, "${key}")\n` };
  await ranked("charge a card", { embedder: { id: "any", embed } }, files);
  expect(sent.join()).toContain('post(card, "[secret:');
  expect(sent.join()).not.toContain(key);
});

const UNSPACED = {
  "mail.py": `def a():\n    # ${"首先".repeat(40)}给用户发送邮件\n    pass\ndef b():\n    # 计算增值税并调用roundPrice函数\n    pass\n`,
  "stock.js":
    "function c() {\n  // 倉庫の在庫数をサーバーで確認する\n}\nfunction d() {\n  // 사용자에게 알림을 보낸다\n}\n",
  "pay.rb": "def e\n  # ตรวจสอบการชำระเงินของลูกค้า\nend\n",
};

test.each([
  ["邮件", "a"],
  ["为什么没有发送邮件？", "a"],
  ["税", "b"],
  ["roundPrice", "b"],
  ["在庫", "c"],
  ["ｻｰﾊﾞｰ", "c"],
  ["알림", "d"],
  ["ชำระเงิน", "e"],
])("finds %s in text that has no spaces around it", async (task, name) => {
  expect((await ranked(task, {}, UNSPACED))[0].name).toBe(name);
});

test("words that are nowhere, and query syntax, find nothing and break nothing", async () => {
  expect(await ranked('xyzzy" OR * NEAR(; DROP TABLE --')).toEqual([]);
});

test("coverage finds a wrong answer that leaves no frame in the faulty code", async () => {
  const trace = (failed, lines) => ({
    test: "t",
    failed,
    lines: new Map(Object.entries(lines).map(([path, ran]) => [path, new Set(ran)])),
  });
  const failures = [
    {
      test: "tests/test_loans.py::test_renewing_a_loan",
      message: "assert 7 == 8",
      frames: [{ path: "tests/test_loans.py", line: 4 }],
    },
  ];
  const desk = { "shelf/loans.py": [10, 11, 12] };
  const traces = [trace(true, { ...desk, "shelf/dates.py": [2, 3] }), ...Array(8).fill(trace(false, desk))];

  expect(lineSuspicion(traces).get("shelf/loans.py").get(10)).toBeCloseTo(1 / 3);
  expect((await ranked({ task: "A test fails", failures }))[0].name).toBe("LoanDesk.renewLoans");
  expect((await ranked({ task: "A test fails", failures, traces }))[0].name).toBe("add_days");
});

test("results come best first, within the files asked for, and explain themselves", async () => {
  const results = await ranked("member book `add_days`", {
    within: (path) => path !== "shelf/fines.py",
    explain: true,
  });
  expect(results.map(({ score }) => score)).toEqual(results.map(({ score }) => score).sort((a, b) => b - a));
  expect(results.map(({ path }) => path)).not.toContain("shelf/fines.py");
  const { shares } = results.find(({ name }) => name === "add_days");
  expect(shares.names).toBeGreaterThan(0);
  expect(Object.values(shares).reduce((sum, share) => sum + Math.abs(share), 0)).toBeCloseTo(1);
});

test("a path is matched by its longest end, and shared among those that fit", () => {
  const found = (text) =>
    mentionedFiles(["a/util.js", "b/util.js"], text).map(({ thing, share }) => [thing.path, thing.line, share < 1]);
  expect(found("see https://example.com/blob/main/b/util.js#L12")).toEqual([["b/util.js", 12, false]]);
  expect(found("in util.js")).toEqual([
    ["a/util.js", undefined, true],
    ["b/util.js", undefined, true],
  ]);
});

test("weights that are damaged, or of a later format, are refused by name", () => {
  const shipped = loadRanker();
  const tree = makeTree({
    "later.json": JSON.stringify({ ...shipped, format: 2 }),
    "cut.json": JSON.stringify({ ...shipped, task: { ...shipped.task, linear: [1] } }),
  });
  expect(() => loadRanker(join(tree.root, "later.json"))).toThrow(/later.json.*format/);
  expect(() => loadRanker(join(tree.root, "cut.json"))).toThrow(/cut.json.*incomplete/);
});

test("the comment above a function speaks for it", async () => {
  const files = {
    "a.go":
      "package a\n\n// Wait sleeps with exponential backoff.\nfunc Wait() {\n\tgo1()\n}\n\nfunc Stop() {\n\tgo2()\n}\n",
  };
  expect((await ranked("the backoff is too long", {}, files))[0].name).toBe("Wait");
});

test("the lines of an issue template say nothing of a task", async () => {
  const form = "Please paste the fine and the member that is late with the book";
  const task = `The week is off\n\n### ${form}\n\nNone`;
  const files = { ...LIBRARY, ".github/ISSUE_TEMPLATE/bug.yml": `body:\n  - label: ${form}\n` };
  const found = async (tree) => (await ranked(task, {}, tree)).map(({ name }) => name);
  expect(await found(LIBRARY)).toContain("fine_for");
  expect(await found(files)).not.toContain("fine_for");
});

test("a generated copy ranks below its source", async () => {
  const code = "export function parseDate(text) {\n  return new Date(text);\n}\n";
  const files = { "a/dates.js": `// DO NOT EDIT\n\n${code}`, "b/dates.js": `// MIT licence\n\n${code}` };
  expect((await ranked("Parsing a date loses the zone", {}, files))[0].path).toBe("b/dates.js");
});
