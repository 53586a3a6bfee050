import { describe, expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { doubleAs, eventsOf, makeShop, nodeTests, PRICES, scripted } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const TASK = 'The test "double of five is ten" fails.';
const FIXED = PRICES.replace("amount + 2", "amount * 2");

describe("a run", () => {
  test("fixes a bug, proves it in widening scopes, and can be undone", async () => {
    const tree = makeShop();
    const report = await keyhole(tree, ["run", TASK, ...scripted([doubleAs("amount * 2")])]);

    expect(report).toMatchObject({ exitCode: 0, status: "verified", changedFiles: ["src/prices.js"], modelCalls: 1 });
    expect(report.peakPromptTokens).toBeLessThan(report.window);
    expect(tree.read("src/prices.js")).toBe(FIXED);
    expect(eventsOf(tree, report.runId, "tests").map(({ scope }) => scope)).toEqual([
      "suite",
      "failing",
      "reachable",
      "suite",
      // The gate takes nothing on trust, not even from `repair`.
      "suite",
    ]);
    expect((await keyhole(tree, ["diff"])).diff).toContain("+  return amount * 2;");
    expect((await keyhole(tree, ["runs"])).runs).toMatchObject([{ runId: report.runId, status: "verified" }]);

    expect(await keyhole(tree, ["undo"])).toMatchObject({ exitCode: 0, restored: ["src/prices.js"] });
    expect(tree.read("src/prices.js")).toBe(PRICES);
  });

  test("shows the suspect, the gauge and the reply, and ends with the diff and the cost", async () => {
    const { stdout, stderr } = await start(makeShop(), [
      "run",
      TASK,
      ...scripted([`\x1b[2J${doubleAs("amount * 2")}`.replace("J`", "J\n`")]),
    ]);
    expect(stderr).toMatch(/step 3 {2}rewrite {2}src\/prices.js::double\n {2}window █+░+ \d+ \/ 4,096/);
    expect(stderr).toContain("return amount * 2;");
    expect(stderr).not.toContain("\x1b");
    expect(stdout).toMatch(/\+ {2}return amount \* 2;[\s\S]*verified[\s\S]*1 candidate tested, 1 model call/);
  });

  test("that makes no progress leaves the tree alone and keeps its best attempt", async () => {
    const tree = makeShop();
    const replies = [doubleAs("amount - 2"), doubleAs("amount - 2"), "No idea."].map((reply) => ({
      when: "amount + 2",
      reply,
    }));
    const report = await keyhole(tree, ["run", TASK, ...scripted(replies)]);

    expect(report).toMatchObject({ exitCode: 1, status: "failed", changedFiles: [], candidates: 1 });
    expect(tree.read("src/prices.js")).toBe(PRICES);
    expect(await keyhole(tree, ["diff"])).toMatchObject({
      applied: false,
      diff: expect.stringContaining("amount - 2"),
    });
  });

  test("reverts an edit that passes the failing test and breaks another", async () => {
    const tree = makeShop();
    const report = await keyhole(tree, ["run", TASK, ...scripted([doubleAs("10"), doubleAs("amount * 2")])]);
    expect(report).toMatchObject({ status: "verified", candidates: 2 });
    expect(eventsOf(tree, report.runId, "prompt")[1].messages.at(-1).content).toContain("double of two is four");
    expect(tree.read("src/prices.js")).toBe(FIXED);
  });

  test("feeds a crash back in a request that extends the first, unless every step resets", async () => {
    const replies = [doubleAs("amont * 2"), doubleAs("amount * 2")];
    const tree = makeShop();
    const report = await keyhole(tree, ["run", TASK, ...scripted(replies)]);
    const [first, second] = eventsOf(tree, report.runId, "prompt").map(({ messages }) => messages);
    expect(report).toMatchObject({ status: "verified", resets: 0 });
    expect(second.slice(0, first.length)).toEqual(first);
    expect(second.at(-1).content).toContain("amont is not defined");

    const other = makeShop();
    const reset = await keyhole(other, ["run", TASK, "--reset", "step", ...scripted(replies)]);
    expect(reset).toMatchObject({ status: "verified", resets: 1 });
    expect(eventsOf(other, reset.runId, "prompt")[1].messages).toHaveLength(2);
  });

  test("is neither blocked nor helped by a test that failed for another reason", async () => {
    const tree = makeShop({ "test/other.test.js": nodeTests("", { "the moon is cheese": "assert.equal(1, 2)" }) });
    const report = await keyhole(tree, ["run", TASK, ...scripted([doubleAs("amount * 2")])]);
    expect(report).toMatchObject({ status: "verified", stillFailing: [expect.stringContaining("the moon is cheese")] });
  });

  test("refuses to get a pass by changing the test", async () => {
    const tree = makeShop();
    const before = tree.read("test/prices.test.js");
    const cheat =
      "test/prices.test.js\n```\n<<<<<<< SEARCH\n  assert.equal(double(5), 10);\n=======\n  assert.equal(double(5), 7);\n>>>>>>> REPLACE\n```";
    expect(await keyhole(tree, ["run", TASK, ...scripted([cheat])])).toMatchObject({ status: "failed", candidates: 0 });
    expect(tree.read("test/prices.test.js")).toBe(before);
  });

  test("keeps partial work at its limit, and resume finishes it", async () => {
    const tree = makeShop({ "src/prices.js": PRICES.replace("amount / 2", "amount / 3") });
    const half = "```js\nexport function half(amount) {\n  return amount / 2;\n}\n```";
    const model = scripted([
      { when: "corrected double", reply: doubleAs("amount * 2") },
      { when: "corrected half", reply: half },
    ]);
    const stopped = await keyhole(tree, ["run", "Make the tests pass", "--max-steps", "1", ...model]);
    expect(stopped).toMatchObject({ exitCode: 1, status: "stopped", modelCalls: 1, changedFiles: ["src/prices.js"] });

    expect(await keyhole(tree, ["resume", "--yes"])).toMatchObject({ runId: stopped.runId, status: "verified" });
    expect(tree.read("src/prices.js")).toBe(FIXED);
  });

  test("keeps an edit that lets a test get further, and takes it back if no test ever passes", async () => {
    const files = {
      "src/prices.js": PRICES.replace("amount / 2", "amount / 3"),
      "test/prices.test.js": nodeTests('import { double, half } from "../src/prices.js";', {
        "both work": "assert.equal(double(5), 10);\n  assert.equal(half(6), 3)",
      }),
    };
    const double = { when: "corrected double", reply: doubleAs("amount * 2") };
    const half = { when: "corrected half", reply: doubleAs("amount / 2").replace("double", "half") };
    const tree = makeShop(files);
    expect(await keyhole(tree, ["run", "Fix the tests", ...scripted([double, half])])).toMatchObject({
      status: "verified",
    });
    expect(tree.read("src/prices.js")).toBe(FIXED);

    const stuck = makeShop(files);
    const report = await keyhole(stuck, ["run", "Fix the tests", ...scripted([double])]);
    expect(report).toMatchObject({ status: "failed", changedFiles: [] });
    expect(stuck.read("src/prices.js")).toBe(files["src/prices.js"]);
  });

  test("goes where the model points, and moves on from a file that failed to load to its failing tests", async () => {
    const tree = makeShop({
      "src/prices.js": `import { rate } from "./rate.js";\nexport const RATE = rate();\n\n${PRICES}`,
      "src/rate.js": "export function rate() {\n  return missing;\n}\n",
    });
    const replies = [
      { when: "  return missing;", reply: "```js\nexport function rate() {\n  return 1;\n}\n```" },
      { when: "corrected double", reply: "ELSEWHERE `half`" },
      { when: "corrected half", reply: "ELSEWHERE" },
    ];
    const { runId } = await keyhole(tree, ["run", "Fix the tests", ...scripted(replies)]);
    const prompts = eventsOf(tree, runId, "prompt").map(({ messages }) => messages[1].content);
    const declined = prompts.findIndex((prompt) => prompt.includes("corrected double"));
    expect(prompts[0]).toContain("in rate: return missing;");
    expect(prompts[declined]).toContain("This test fails: test/prices.test.js > double of five is ten");
    expect(prompts[declined + 1]).toContain("corrected half");
  });

  test("with no tests ends unverified", async () => {
    const tree = makeTree({ "prices.js": PRICES });
    const report = await keyhole(tree, ["run", "Make `double` multiply", ...scripted([doubleAs("amount * 2")])]);
    expect(report).toMatchObject({ exitCode: 0, status: "unverified", changedFiles: ["prices.js"] });
  });

  test("fits a huge task and a huge function into the smallest window", async () => {
    const filler = Array.from({ length: 500 }, (_, n) => `  total += ${n} * 0;`).join("\n");
    const source = `export function double(amount) {\n  let total = 0;\n${filler}\n  return amount.twice();\n}\nexport const half = (n) => n / 2;\n`;
    const tree = makeShop({ "src/prices.js": source });
    const report = await keyhole(
      tree,
      ["run", "--task-file", "-", "--window", "1024", "--max-steps", "1", ...scripted([])],
      {
        input: `${TASK}\n${"Some more words about it. ".repeat(20_000)}`,
      },
    );
    const [prompt] = eventsOf(tree, report.runId, "prompt");
    expect(prompt.tokens).toBeLessThan(800);
    expect(prompt.messages[1].content).toContain("return amount.twice();");
  });

  test("stays within --scope and starts from --file", async () => {
    const tree = makeShop({ "lib/tax.js": "export function tax(amount) {\n  return amount;\n}\n" });
    const scoped = await keyhole(tree, ["run", TASK, "--scope", "lib", ...scripted([doubleAs("amount * 2")])]);
    expect(scoped.status).toBe("failed");
    expect(tree.read("src/prices.js")).toBe(PRICES);

    const started = await keyhole(tree, ["run", TASK, "--file", "lib/tax.js", ...scripted([])]);
    expect(eventsOf(tree, started.runId, "move").find(({ suspect }) => suspect).suspect).toContain("lib/tax.js");
  });
});
