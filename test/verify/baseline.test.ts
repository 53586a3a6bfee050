import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { cachedBaseline, storeBaseline } from "../../src/verify/baseline-cache.js";
import { compareReports } from "../../src/verify/compare.js";
import { createTester } from "../../src/verify/tester.js";
import { keyhole } from "../support/cli.js";
import { fence, lead } from "../support/model.js";
import { makeTree } from "../support/tree.js";
import { makeProject, namesOf } from "./project.js";

const SUITE = { kind: "suite" } as const;
const WRONG = "function add(a, b) {\n  return a - b;\n}\nmodule.exports = { add };\n";
const RIGHT = "function add(a, b) {\n  return a + b;\n}";

/** A mocha project whose tests can depend on files outside the tree, where no key sees them. */
function setUp(tests: string) {
  const outside = makeTree();
  const project = makeProject({
    "package.json": JSON.stringify({ scripts: { test: "mocha" } }),
    ".gitignore": "node_modules",
    "calc.js": WRONG,
    "test/a.js": `const fs = require("node:fs"), assert = require("node:assert"), { add } = require("../calc.js");
      const outside = (name) => ${JSON.stringify(outside.root)} + "/" + name;
      const has = (name) => fs.existsSync(outside(name));
      const failOnce = (name) => { if (has(name)) { fs.rmSync(outside(name)); throw new Error("by chance"); } };
      fs.appendFileSync(outside("runs"), "x");
      ${tests}`,
  });
  const flaky: string[] = [];
  const tester = createTester(project, project.suite, {
    timeoutSeconds: 60,
    logFile: () => join(project.root, ".keyhole", "test.log"),
    onFlaky: (test) => flaky.push(test),
  });
  /** Stores a real result, as if the suite had been slow. */
  const remember = async () => storeBaseline(project, project.suite.command, { ...(await project.run()), seconds: 60 });
  return { project, outside, tester, flaky, remember, runs: () => outside.read("runs").length };
}
const named = (title: string) => `test/a.js > ${title}`;

afterEach(() => vi.unstubAllEnvs());

describe("flaky tests", () => {
  const TESTS = `it("adds", () => assert.equal(add(1, 2), 3)); it("wobbles", () => failOnce("wobble"));`;

  test("one that fails at the baseline and passes with no edit earns no credit", async () => {
    const { tester, outside, flaky } = setUp(TESTS);
    outside.write("wobble", "");
    const baseline = await tester.baseline({ mayBeCached: false });
    expect([namesOf(baseline), flaky]).toEqual([[named("adds")], [named("wobbles")]]);
    expect(compareReports(baseline, await tester.run(SUITE, { against: baseline })).fixed).toEqual([]);
  });

  test("one that newly fails and passes again does not block, and a candidate that fixes nothing is run once", async () => {
    const { project, tester, outside, flaky, runs } = setUp(TESTS);
    const against = await tester.run(SUITE);
    outside.write("wobble", "");
    await tester.run(SUITE, { against, onlyIfItFixes: true });
    expect([runs(), flaky]).toEqual([2, []]);

    outside.write("wobble", "");
    project.write("calc.js", WRONG.replace("-", "+"));
    const report = await tester.run(SUITE, { against, onlyIfItFixes: true });
    expect(compareReports(against, report)).toMatchObject({ fixed: [named("adds")], broken: [] });
    expect(flaky).toEqual([named("wobbles")]);
  });

  test("one that an edit breaks only in company still blocks", async () => {
    const { project, tester, flaky } = setUp(`it("first", () => add(1, 2)); it("second", () => assert(!global.leak));`);
    const against = await tester.run(SUITE);
    project.write("calc.js", WRONG.replace("return", "global.leak = true; return"));
    expect([compareReports(against, await tester.run(SUITE, { against })).broken, flaky]).toEqual([
      [named("second")],
      [],
    ]);
  });
});

describe("the baseline cache", () => {
  test("is used only for the same files, command and variables", async () => {
    const project = makeTree({ "a.js": "1", ".env": "A=1" });
    const report = { status: "passed", scope: "suite", failures: [], passed: ["a"], seconds: 60 };
    const lookUp = (command = "check") => cachedBaseline(project, command, vi.fn());
    storeBaseline(project, "quick", { ...report, seconds: 0.1 });
    expect(existsSync(join(project.root, ".keyhole", "baselines"))).toBe(false);

    storeBaseline(project, "check", report);
    expect(await lookUp("other")).toBeUndefined();
    project.write("a.js", "2");
    expect(await lookUp()).toBeUndefined();
    project.write("a.js", "1");
    expect(await lookUp()).toMatchObject({ ...report, cached: true });
    for (const change of [
      () => vi.stubEnv("DATABASE_URL", "other"),
      () => project.write(".env", "A=22"),
      () => project.write("node_modules/new/index.js", ""),
    ]) {
      storeBaseline(project, "check", report);
      change();
      expect(await lookUp()).toBeUndefined();
    }
  });

  test("is dropped when a failure has gone with no edit, and is never used by `verify`", async () => {
    const { project, tester, outside, remember, runs } = setUp(
      `it("needs", () => assert(has("dependency"))); it("passes", () => {});`,
    );
    await remember();
    expect(await tester.baseline({ mayBeCached: true })).toMatchObject({ cached: true, passed: [named("passes")] });
    outside.write("dependency", "");
    const baseline = await tester.baseline({ mayBeCached: true });
    expect([baseline.status, baseline.cached]).toEqual(["passed", undefined]);

    await remember();
    const before = runs();
    await keyhole(project, ["verify", "--no-sandbox"]);
    expect(runs()).toBe(before + 1);
  });

  test.each([
    ["harness", [fence(RIGHT)]],
    ["model", [`edit calc.js::add\n${fence(RIGHT)}`, "done fixed", "done fixed"]],
  ])("does not block a %s-led fix with a pass that no longer holds", async (who, replies) => {
    const tests = `it("adds", () => assert.equal(add(1, 2), 3)); it("connects", () => assert(!has("outage")));
      it("is slow", (done) => { setTimeout(done, has("slow") ? 2000 : 0); }).timeout(60000);`;
    const { project, outside } = setUp(tests);
    outside.write("slow", "");
    await keyhole(project, ["verify", "--no-sandbox"]);
    outside.remove("slow");
    outside.write("outage", "");
    const report = await lead(project, "Fix add in calc.js, so that its test passes", replies, [
      "--lead",
      who,
      "--no-sandbox",
    ]);
    expect(project.read(`.keyhole/runs/${report.runId}/events.jsonl`)).toContain("its passes are reused");
    expect(report).toMatchObject({ status: "verified", changedFiles: ["calc.js"] });
    expect(report.stillFailing).toContain(named("connects"));
  });
});
