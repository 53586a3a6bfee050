import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { commitAll, git } from "../support/git.js";
import { calling, FIX, nativeScript } from "../support/native.js";
import { doubleAs, makeShop, nodeTests, scripted } from "../support/shop.js";
import { jsonl, makeLab, SOUND, shopTask } from "./support.js";

test("a bench solves a task, resumes from its results, merges shards and exports what worked", async () => {
  const task = shopTask();
  const lab = makeLab([task, { ...task, id: "again" }]);
  const model = scripted([doubleAs("amount.twice()"), doubleAs("amount  *  2")]);
  const [first] = await Promise.all([
    lab.run("bench", ...model, "--shard", "1/2", "--keep"),
    lab.run("benchmark", ...model, "--shard", "2/2", "--out", "other"),
  ]);
  expect(first).toMatchObject({ exitCode: 0, judged: 1, solved: 1, restored: 1, disputed: 0, cached: 0 });
  expect(first.rows[0]).toMatchObject({ id: "double", status: "verified", modelCalls: 2, usefulActions: 1 });
  expect(first.tokensPerSolved).toBeGreaterThan(100);
  expect(lab.read(`out/${first.rows[0].folder}/tree/src/prices.js`)).toContain("amount  *  2");

  cpSync(join(lab.root, "other"), join(lab.root, "out"), { recursive: true });
  expect(await lab.run("bench", ...model)).toMatchObject({ solved: 2, cached: 2, interval: [0.342, 1] });
  expect(lab.rows("out/results.jsonl").map(({ id }) => id)).toEqual(["double", "again"]);

  const { runs, rows } = await keyhole(lab, ["export", "--from", "out"]);
  expect([runs, rows.length]).toEqual([2, 1]);
  expect(rows[0].messages.map(({ role }) => role)).toEqual(["system", "user", "assistant"]);
  expect(rows[0].messages[2].content).toBe(doubleAs("amount  *  2"));
});

test("a run is interrupted at the limit, and its tokens still count", async () => {
  const model = scripted([doubleAs("amount * 3"), { reply: "", delayMs: 600_000 }]);
  const { rows, exitCode } = await makeLab([shopTask()]).run("bench", ...model, "--seconds", "6");
  expect(exitCode).toBe(0);
  expect(rows).toMatchObject([{ solved: false, timedOut: true, status: "interrupted", cause: "wrong fix" }]);
  expect(rows[0].tokens).toBeGreaterThan(100);
});

test("a broken set-up and a lost model are reported, and are no results", async () => {
  const lab = makeLab([shopTask({ id: "broken", setup: ["exit 1"] }), shopTask()]);
  lab.write("replies.json", "[]");
  const { exitCode, judged, errors } = await lab.run("bench", "--model", "script/replies.json", "--yes");
  expect([exitCode, judged]).toEqual([3, 0]);
  expect(errors).toMatchObject([
    { id: "broken", lostModel: false, error: expect.stringContaining("`exit 1` failed") },
    { id: "double", lostModel: true },
  ]);
  expect((await keyhole(lab, ["export", "--from", "out"])).error).toContain("holds no results");
});

test("rows of SWE-bench are judged by hidden tests, or left unjudged, and all get a prediction", async () => {
  const clone = commitAll(makeShop());
  clone.write(
    "test/hidden.test.js",
    nodeTests('import { double } from "../src/prices.js";', { seven: "assert.equal(double(7), 14)" }),
  );
  git(clone, "add", ".");
  const issue = {
    ...{ repo: "a/shop", base_commit: git(clone, "rev-parse", "HEAD"), problem_statement: "double is wrong. Fix it." },
    ...{ test_patch: git(clone, "diff", "--cached"), FAIL_TO_PASS: '["test/hidden.test.js > seven"]' },
  };
  const lab = makeLab([
    { instance_id: "shop-1", ...issue },
    { instance_id: "shop-2", ...issue, test: "no-such-runner" },
  ]);
  cpSync(clone.root, join(lab.root, "clones/a+shop"), { recursive: true });
  const flags = ["--clones", "clones", "--predictions", "p.jsonl", "--parallel", "2"];
  const result = await lab.run("bench", ...scripted([doubleAs("amount > 2 ? 10 : 4")]), ...flags);
  expect(result).toMatchObject({ exitCode: 0, judged: 1, unjudged: 1, solved: 0, disputed: 0 });
  expect(result.rows).toMatchObject([
    { status: "verified", cause: "only fits the tests" },
    { solved: null, unjudged: expect.stringContaining("could not start") },
  ]);
  const prediction = {
    model_name_or_path: expect.any(String),
    model_patch: expect.stringContaining("+  return amount > 2"),
  };
  expect(lab.rows("p.jsonl")).toEqual(["shop-1", "shop-2"].map((id) => ({ instance_id: id, ...prediction })));
});

test("--check names the tasks that cannot tell a fix from none", async () => {
  const shop = commitAll(makeShop());
  shop.write("src/prices.js", SOUND);
  const solution = git(shop, "diff");
  git(shop, "checkout", ".");
  const lab = makeLab([
    shopTask({ id: "patched", source: { folder: shop.root }, faults: [], solution }),
    shopTask({ id: "passes", faults: [] }),
    shopTask({ id: "hopeless", source: { folder: shop.root } }),
  ]);
  const { exitCode, checks } = await lab.run("bench", "--check", "--yes", "--parallel", "2");
  expect(exitCode).toBe(1);
  expect(checks.map(({ problem }) => problem)).toEqual([
    undefined,
    "Its tests pass at the start.",
    expect.stringMatching(/^Without its faults it still fails/),
  ]);
});

test("nothing is run without approval, or with a bad flag", async () => {
  const lab = makeLab([]);
  lab.write("tasks.jsonl", jsonl([shopTask({ setup: ["echo hello"] })]));
  const refusals = await Promise.all([
    lab.run("bench"),
    lab.run("bench", "--shard", "3/2"),
    lab.run("ablate", "--without", "graph,luck", "--yes"),
  ]);
  expect(refusals.map(({ exitCode, error }) => [exitCode, error])).toEqual(
    [/echo hello[\s\S]*--yes/, /I from 1 to N/, /--without is not valid/].map((text) => [
      2,
      expect.stringMatching(text),
    ]),
  );
});

test("an ablation can vary the handoff and the protocol", async () => {
  const lab = makeLab([shopTask()]);
  const model = nativeScript([calling(FIX), "Fixed."]);
  const flags = ["--model", model, "--yes", "--lead", "model", "--handoff", "model", "--protocol", "native,text"];
  const { cells } = await lab.run("ablate", ...flags);
  expect(cells).toMatchObject(
    ["native", "text"].map((protocol) => ({
      label: `protocol ${protocol}`,
      settings: { protocol, handoff: "model" },
      solved: 1,
    })),
  );
  const sentTools = ({ folder }) => lab.read(`out/${folder}/events.jsonl`).includes('"tools":');
  expect(lab.rows("out/ablation.jsonl").map(sentTools)).toEqual([true, false]);
});

test("an ablation runs each cell, then the control with the first cell's tokens", async () => {
  const lab = makeLab([shopTask()]);
  const model = scripted([doubleAs("2 * amount")]);
  const { exitCode, cells } = await lab.run("ablate", ...model, "--without", "graph", "--control");
  expect(exitCode).toBe(0);
  expect(cells).toMatchObject([
    { label: "baseline", solved: 1, restored: 0, cached: 0 },
    { label: "without graph", settings: { without: ["graph"] }, cached: 0 },
    { isControl: true, settings: { resample: true, maxTokens: cells[0].tokens }, judged: 1, cached: 0 },
  ]);
  expect(lab.rows("out/ablation.jsonl").map(({ cell }) => cell)).toEqual(cells.map(({ label }) => label));
  expect(lab.read("out/ablation.md")).toMatch(/\| without graph +\| +1\/1 \| 100% \(21%–100%\)/);
  expect(lab.read("out/solve-rate.svg")).toContain(">without graph<");
  expect((await lab.run("bench", ...model)).cached).toBe(1);
});
