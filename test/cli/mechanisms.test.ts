import { describe, expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { lead } from "../support/model.js";
import { doubleAs, eventsOf, makeShop, PRICES, scripted, scriptedModel } from "../support/shop.js";

const TASK = "Make the tests pass";
const QUESTION = "What does double do?";
const [CRASH, WRONG, RIGHT] = ["amount.nothing.here", "amount + 3", "amount * 2"].map(doubleAs);

const promptsOf = (tree, runId) =>
  eventsOf(tree, runId, "prompt").map(({ messages }) => messages.map(({ content }) => content).join("\n"));

async function fix(tree, replies, ...flags) {
  const report = await keyhole(tree, ["run", TASK, ...scripted(replies), ...flags]);
  return { ...report, prompts: promptsOf(tree, report.runId) };
}

describe("--without", () => {
  test("graph hides what a suspect calls, and the verbs that follow edges", async () => {
    const files = {
      "src/tax.js": "export function addTax(net, rate) {\n  return net + rate;\n}\n",
      "src/prices.js": `import { addTax } from "./tax.js";\n${PRICES.replace("amount + 2", "addTax(amount, 2)")}`,
    };
    const first = async (...flags) =>
      (await fix(makeShop(files), [], "--file", "src/prices.js", "--max-steps", "1", ...flags)).prompts[0];
    expect(await first()).toContain("addTax(net, rate)");
    expect(await first("--without", "graph")).not.toContain("addTax(net, rate)");

    const flags = ["--without", "graph,sub-agents", "--max-steps", "2"];
    const { requests, prompts } = await lead(
      makeShop(),
      QUESTION,
      ["callers double\nask what is half?", "done"],
      flags,
    );
    expect(requests[0].messages[0].content).not.toMatch(/^(callers|callees|ask) /m);
    expect(prompts[1]).toMatch(/callers is not available.*ask is not available/s);
  });

  test("coverage traces no test", async () => {
    const linesRun = async (...flags) => {
      const tree = makeShop();
      const { runId } = await fix(tree, [], "--max-steps", "1", ...flags);
      const { result } = eventsOf(tree, runId, "step").find(({ result }) => result.step?.move === "rank");
      return result.step.suspects.flatMap(({ ran }) => ran);
    };
    expect(await linesRun()).not.toEqual([]);
    expect(await linesRun("--without", "coverage")).toEqual([]);
  });

  test("memory neither recalls nor stores", async () => {
    const tree = makeShop();
    await keyhole(tree, ["memory", "add", "double is used for gift wrapping", "--symbol", "double"]);
    const { prompts, status } = await fix(tree, [RIGHT], "--without", "memory");
    expect(status).toBe("verified");
    expect(prompts[0]).not.toContain("gift wrapping");
    expect(JSON.stringify(await keyhole(tree, ["memory", "list"]))).not.toContain("was fixed by");
    await keyhole(tree, ["undo"]);
    expect((await fix(tree, [RIGHT])).prompts[0]).toContain("gift wrapping");
  });

  test("feedback tells neither lead how an edit failed", async () => {
    expect((await fix(makeShop(), [CRASH, RIGHT])).prompts[1]).toContain("Cannot read properties");
    const blind = await fix(makeShop(), [CRASH, RIGHT], "--without", "feedback", "--max-steps", "2");
    expect(blind.prompts[1]).not.toMatch(/Cannot read properties|taken back/);
    const replies = ["open double", `edit double\n${CRASH}`, "test", "open half"];
    const { prompts } = await lead(makeShop(), TASK, replies, ["--without", "feedback", "--max-steps", "4"]);
    expect(prompts[3]).toContain("Some tests fail.");
    expect(prompts[3]).not.toContain("Cannot read properties");
  });
});

test("--resample asks one prompt until a reply passes, and resume keeps to it", async () => {
  const tree = makeShop();
  const replies = [CRASH, "ELSEWHERE half", WRONG, WRONG, WRONG];
  const first = await keyhole(tree, ["run", TASK, ...scriptedModel(replies), "--resample", "--max-steps", "5"]);
  expect(first).toMatchObject({ status: "failed", modelCalls: 5 });
  expect(new Set(promptsOf(tree, first.runId)).size).toBe(1);

  const resumed = await keyhole(tree, ["resume", ...scriptedModel([CRASH, RIGHT])]);
  expect(resumed).toMatchObject({ status: "verified", modelCalls: 7 });
  expect(new Set(promptsOf(tree, first.runId).slice(5)).size).toBe(1);
});

test("--max-tokens ends either lead, and holds again for a resumed run", async () => {
  const tree = makeShop();
  expect(await fix(tree, [WRONG, RIGHT], "--max-tokens", "50")).toMatchObject({ status: "failed", modelCalls: 1 });
  expect(await keyhole(tree, ["resume", ...scripted([WRONG, RIGHT])])).toMatchObject({ modelCalls: 2, exitCode: 1 });
  const led = await lead(makeShop(), QUESTION, ["open double", "open half"], ["--max-tokens", "50"]);
  expect(led).toMatchObject({ modelCalls: 1, exitCode: 1 });
});

test.each([
  [["--without", "graph,magic"], /--without is not valid.*"coverage"/],
  [["--resample", "--lead", "model"], /Leave out --lead model/],
  [["--resample", "--route", "explain"], /any other route/],
  [["--max-tokens", "0"], /--max-tokens is not valid/],
])("%j is refused", async (flags, expected) => {
  const { exitCode, stderr } = await keyhole(makeShop(), ["run", TASK, "--yes", ...flags]);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(expected);
});
