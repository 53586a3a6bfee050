import { expect, test } from "vitest";
import { startRun } from "../../src/index.js";
import { estimateTokens } from "../../src/model/estimate.js";
import { missingDefinitions } from "../../src/repair/lines/definitions.js";
import { findDoubts } from "../../src/repair/lines/doubts.js";
import { broughtForward, editsFrom } from "../../src/repair/lines/edits.js";
import { REWRITE_INSTRUCTIONS } from "../../src/repair/rewrite.js";
import { lineClues } from "../../src/search/line-clues.js";
import { blamedWords, undefinedNames } from "../../src/verify/complaints.js";
import { makeShop, nodeTests, PRICES } from "../support/shop.js";

const usage = { promptTokens: 10, cachedTokens: 4, completionTokens: 1 };

/** A model that would rather write these texts, likeliest first, wherever it reads their key. */
function doubting(wishes: Record<string, string[]>, parameters = 1) {
  const calls: string[] = [];
  const answer = (kind: string, reply: object) => {
    calls.push(kind);
    return Promise.resolve({ ...reply, usage });
  };
  const scoreToken = ({ 0: text, index: offset }) => {
    const alternatives = (wishes[text] ?? []).map((wish, rank) => ({ text: wish, logprob: -0.1 - rank }));
    return { text, offset, logprob: alternatives.length > 0 ? -9 : 0, alternatives };
  };
  const model = {
    id: "script/doubts",
    window: 4096,
    parameters,
    countTokens: async (messages) => estimateTokens(JSON.stringify(messages)),
    chat: () => answer("chat", { text: "ELSEWHERE", finish: "stop", reasoning: "", calls: [] }),
    close: async () => {},
    scorer: {
      score: (_, text) => answer("score", { tokens: [...text.matchAll(/ ?\w+| ?[^\s\w]|\s+/g)].map(scoreToken) }),
      finishLine: () => answer("line", { text: "", finish: "length" }),
    },
  };
  return { model, calls };
}

function runWith({ root }, task, model, given = {}) {
  return startRun({ root }, task, {
    confirm: async () => true,
    model: async () => model,
    settings: { lead: "harness", ...given },
  });
}

test("a tiny model starts with line repair, and its calls are counted", async () => {
  const tree = makeShop();
  const { model, calls } = doubting({ " +": [" -", " *"] });
  const report = await runWith(tree, "Make the tests pass", model);
  expect(report).toMatchObject({
    status: "verified",
    candidates: 2,
    modelCalls: calls.length,
    cachedTokens: 4 * calls.length,
  });
  expect(calls).not.toContain("chat");
  expect(tree.read("src/prices.js")).toBe(PRICES.replace("+ 2", "* 2"));
});

test("a larger model falls back on line repair when its rewrites stall", async () => {
  const { model, calls } = doubting({ " +": [" *"] }, 14);
  expect(await runWith(makeShop(), "Make the tests pass", model)).toMatchObject({ status: "verified" });
  expect(calls[0]).toBe("chat");
});

test("a guess that mends only the named test gives way to one that mends its kin too, or else is taken", async () => {
  const files = {
    "test/prices.test.js": nodeTests('import { double } from "../src/prices.js";', {
      "double of one is two": "assert.equal(double(1), 2)",
      "double of five is ten": "assert.equal(double(5), 10)",
    }),
  };
  const task = "The test double of one is two fails";
  const whole = makeShop(files);
  const both = await runWith(whole, task, doubting({ " 2": [" 1", " amount"] }).model);
  expect(both).toMatchObject({ status: "verified", stillFailing: [] });
  expect(whole.read("src/prices.js")).toContain("amount + amount");

  const partial = await runWith(makeShop(files), task, doubting({ " 2": [" 1"] }).model);
  expect(partial).toMatchObject({ status: "verified", stillFailing: [expect.stringContaining("five")] });
});

test("a guess that passes the named test and only moves another test's crash is never taken", async () => {
  const tree = makeShop({
    "src/prices.js": "export function label(item) {\n  return item.nmae.trim();\n}\n",
    "test/prices.test.js": nodeTests('import { label } from "../src/prices.js";', {
      "a label exists": 'label({ id: "1", name: "tea" })',
      "a label is the name": 'assert.equal(label({ id: "1", name: "tea" }), "tea")',
    }),
  });
  const report = await runWith(tree, "The test a label exists fails", doubting({ nmae: ["id"] }).model);
  expect(report).toMatchObject({ status: "failed", changedFiles: [], candidates: 1 });
});

test("a guess that does no better than deleting its line is the last resort, and is unverified", async () => {
  const body = "let result = amount * 2;\n  let spare;\n  result = 0;\n  return result;";
  const tree = makeShop({ "src/prices.js": PRICES.replace("return amount + 2;", body) });
  const { status, proof } = await runWith(tree, "Make the tests pass", doubting({ result: ["spare"] }).model);
  expect([status, proof.missing[0]]).toEqual(["unverified", expect.stringContaining("no better than deleting")]);
  expect(tree.read("src/prices.js")).toContain("spare = 0");
});

test("a guess that shuts a branch gives way to one that leaves the passing tests as they ran", async () => {
  const body = "let due = amount - 20;\n  if (amount > 10) {\n    due *= 3;\n  }\n  return due;";
  const fee = `export function fee(amount) {\n  ${body}\n}\n`;
  const tests = { "a small fee": "assert.equal(fee(20), 0)", "a large fee": "assert.equal(fee(50), 30)" };
  const files = {
    "src/prices.js": fee,
    "test/prices.test.js": nodeTests('import { fee } from "../src/prices.js";', tests),
  };
  const tree = makeShop(files);
  const both = await runWith(tree, "Make the tests pass", doubting({ " >": [" <"], " -": [" +", " /", " %"] }).model);
  expect([both.status, tree.read("src/prices.js")]).toEqual(["verified", fee.replace("- 20", "% 20")]);
  const alone = await runWith(makeShop(files), "Make the tests pass", doubting({ " >": [" <"] }).model);
  expect(alone).toMatchObject({ status: "unverified", changedFiles: ["src/prices.js"] });
});

test("a guess that makes a guard skip the rest of its function is not verified", async () => {
  const body = "if (count < 1) {\n    return [];\n  }\n  return count.split();";
  const tests = { "parts are a list": "assert.ok([0, 2].map(parts).every(Array.isArray))" };
  const tree = makeShop({
    "src/prices.js": `export function parts(count) {\n  ${body}\n}\n`,
    "test/prices.test.js": nodeTests('import { parts } from "../src/prices.js";', tests),
  });
  const report = await runWith(tree, "Make the tests pass", doubting({ " 1": [" 9"] }).model);
  expect(tree.read("src/prices.js")).toContain("count < 9");
  expect(report.status).toBe("unverified");
});

test("a guess that takes away the last use of a function is not verified", async () => {
  const helpers = "const plus = (n) => n + 2;\nconst twice = (n) => n * 2;\n";
  const source = helpers + PRICES.replace("amount + 2", "plus(amount)");
  const statusWith = async (more: string) => {
    const tree = makeShop({ "src/prices.js": source + more });
    return (await runWith(tree, "Make the tests pass", doubting({ " plus": [" twice"] }).model)).status;
  };
  expect(await statusWith("")).toBe("unverified");
  expect(await statusWith("export const tip = (n) => plus(n);\n")).toBe("verified");
});

test("a guess that restores a condition is verified, though no test needs its branch", async () => {
  const guarded = PRICES.replace("return amount + 2;", "if (amount > 0) {\n    return 0;\n  }\n  return amount * 2;");
  const report = await runWith(
    makeShop({ "src/prices.js": guarded }),
    "Make the tests pass",
    doubting({ " >": [" <"] }).model,
  );
  expect(report.status).toBe("verified");
});

test("line repair keeps to --max-steps", async () => {
  const { model, calls } = doubting({ " amount": [" a", " b", " c"], " 2": [" 3", " 4"] });
  expect(await runWith(makeShop(), "Make the tests pass", model, { maxSteps: 3 })).toMatchObject({ status: "failed" });
  expect(calls).toHaveLength(3);
});

const LINES = ["def area(w, h):", "    return wid * h"].map((text, at) => ({ number: at + 1, text }));
const at = (text: string) =>
  LINES.map((line) => line.text)
    .join("\n")
    .indexOf(text);

const edited = async (doubt, finishLine) => (await editsFrom(LINES, doubt, finishLine)).map(({ lines }) => lines);

test("a swap asks the model for nothing more", async () => {
  const doubt = { way: "swap", offset: at(" wid"), actual: " wi", alternative: " w" };
  expect(await edited(doubt, () => expect.unreachable())).toEqual([["    return w * h"]]);
});

test.each([
  [" not", "    return not wid * h"],
  [" -", "    return -wid * h"],
])("an added %j leaves the rest of the line as it was", async (alternative, line) => {
  const doubt = { way: "add", offset: at(" wid"), actual: " wi", alternative };
  expect(await edited(doubt, () => expect.unreachable())).toEqual([[line]]);
});

test.each([
  ["x = end - start", "x = start + 1", ["x = start - end", "x = start"]],
  ["put('a b', c.d[0], c.e)", "put(c.e)", ["put(c.e, c.d[0], 'a b')", "put(c.e)"]],
  ["span(p.to, p.at)", "span(p.at, 0)", ["span(p.at, p.to)", "span(p.at)"]],
  ["x = end - start", "x = size", []],
  ["x = end", "x = end", []],
])("in %j, a model that writes %j brings forward only what the line has later", (old, written, lines) => {
  expect(broughtForward(old, written)).toEqual(lines);
});

test("finishing gives the model's whole word in the old line, and its whole line", async () => {
  const doubt = { way: "finish", offset: at(" wid"), actual: " wi", alternative: " abs" };
  expect(await edited(doubt, async () => "olute(w)")).toEqual([
    ["    return absolute * h"],
    ["    return absolute(w)"],
  ]);
});

test.each(["insert", "finish"])("a new line that opens a block gets a body, begun at its depth (%s)", async (way) => {
  const doubt = { way, offset: at(" return"), actual: " return", alternative: " if" };
  const finishLine = async (written) => ({ " if": " w < 0:", " if w < 0:\n       ": " return 0" })[written];
  expect(await edited(doubt, finishLine)).toEqual([["    if w < 0:", "        return 0", "    return wid * h"]]);
});

test("a block in braces is closed, and indented as the code around it is", async () => {
  const lines = ["func f(n int) int {", "\treturn 1 / n"].map((text, at) => ({ number: at + 1, text }));
  const doubt = { way: "insert", offset: lines[0].text.length + 2, actual: "return", alternative: "if" };
  const [edit] = await editsFrom(lines, doubt, async (written) => (written === "if" ? " n == 0 {" : "return 0"));
  expect(edit.lines).toEqual(["\tif n == 0 {", "\t\treturn 0", "\t}", "\treturn 1 / n"]);
});

test("a name that a failure calls undefined begins a line above its first use", async () => {
  const failures = [
    "NameError: name 'wid' is not defined",
    "ReferenceError: wid is not defined",
    "a.go:2: undefined: wid",
  ];
  for (const message of failures) expect(undefinedNames([{ message }])).toEqual(["wid"]);
  const [doubt, ...others] = missingDefinitions("area.py", LINES, "wid");
  expect(others).toEqual([]);
  expect(await edited(doubt, async () => " = abs(w)")).toEqual([["    wid = abs(w)", "    return wid * h"]]);
  expect(missingDefinitions("area.py", LINES, "width")).toEqual([]);
});

function doubtsOf(tokens, suspect, failures = []) {
  const fileLines = LINES.map(({ text }) => text);
  const cluesOf = lineClues(
    { path: "area.py", startLine: 1, endLine: 2, ran: [], ...suspect },
    failures,
    fileLines,
    "#",
  );
  return findDoubts({ lines: LINES, fileLines, comment: "#", cluesOf, blamed: blamedWords(failures) }, tokens);
}

const token = (text: string, ...others: string[]) => ({
  offset: at(text),
  text,
  logprob: -5,
  alternatives: others.map((other) => ({ text: other, logprob: -1 })),
});

test("doubts skip what no test could notice, and code that the failing tests never came near", () => {
  const tokens = [token(" wid", "wid", " #", " w")];
  expect(new Set(doubtsOf(tokens, {}).map(({ alternative }) => alternative))).toEqual(new Set([" w"]));
  expect(doubtsOf(tokens, { ran: [[9, 1]] })).toEqual([]);
});

test("of two like doubts, the one where the test crashed comes first", () => {
  const tokens = [token(" area", " h"), token(" wid", " h")];
  const crashAt = (line) => [{ message: "TypeError", frames: [{ path: "area.py", line }] }];
  expect(doubtsOf(tokens, {}, crashAt(1))[0].actual).toBe(" area");
  expect(doubtsOf(tokens, {}, crashAt(2))[0].actual).toBe(" wid");
});

test("the fixed instructions of a rewrite are under 400 tokens", () => {
  expect(estimateTokens(REWRITE_INSTRUCTIONS)).toBeLessThan(400);
});
