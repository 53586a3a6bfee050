import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { doubleAs, makeShop, PRICES, scriptedModel } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

test("index parses a file only when its content has changed", async () => {
  const tree = makeShop({ ".env": "KEY=1" });
  expect(await keyhole(tree, ["index"])).toMatchObject({ files: 3, parsed: 3, skipped: [{ path: ".env" }] });
  tree.write("src/prices.js", PRICES);
  expect(await keyhole(tree, ["ingest"])).toMatchObject({ files: 3, parsed: 0 });
});

test("search --test finds a wrong answer that the task says nothing about", async () => {
  const { results } = await keyhole(makeShop(), ["search", "Something is off", "--test", "node --test", "--top", "1"]);
  expect(results).toEqual([
    { path: "src/prices.js", name: "double", kind: "function", startLine: 1, endLine: 3, score: expect.any(Number) },
  ]);
});

test("context lists the lines that it shows", async () => {
  const pack = await keyhole(makeShop(), ["context", "half", "--budget", "40"]);
  expect(pack.text).toContain("return amount / 2;");
  expect(pack.items[0]).toEqual({ path: "src/prices.js", startLine: 5, endLine: 7 });
});

test("verify reports failures with their frames, and apply mends them", async () => {
  const tree = makeShop();
  expect(await keyhole(tree, ["verify"])).toMatchObject({
    exitCode: 1,
    status: "failed",
    scope: "suite",
    failures: [{ test: expect.stringContaining("double of five"), frames: [{ path: "test/prices.test.js", line: 5 }] }],
  });

  const prose = await keyhole(tree, ["apply", "--target", "double"], { input: "Looks fine to me." });
  expect(prose).toMatchObject({ exitCode: 1, applied: false, changedFiles: [], error: expect.any(String) });
  const applied = await keyhole(tree, ["apply", "--target", "double"], { input: doubleAs("amount * 2") });
  expect(applied).toMatchObject({ exitCode: 0, applied: true, changedFiles: ["src/prices.js"] });
  expect(await keyhole(tree, ["verify"])).toMatchObject({ exitCode: 0, status: "passed", failures: [] });

  await keyhole(tree, ["undo"]);
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("apply takes a route's handler as its target, and makes no file of that name", async () => {
  const route = (reply) => `app.get("/users/:id", (req, res) => {\n  res.json(${reply});\n});\n`;
  const head = 'import express from "express";\nconst app = express();\n';
  const tree = makeTree({ "api.js": head + route("null") });
  const result = await keyhole(tree, ["apply", "--target", "GET /users/:id"], {
    input: `\`\`\`js\n${route("req.params")}\`\`\``,
  });
  expect(result.changedFiles).toEqual(["api.js"]);
  expect(tree.read("api.js")).toBe(head + route("req.params"));
});

test("verify with no tests is an error, not a pass", async () => {
  expect(await keyhole(makeTree(), ["verify"])).toMatchObject({ exitCode: 1, status: "error" });
});

test("the scripted demo fixes its bug offline and says that it is a replay", async () => {
  const report = await keyhole(makeTree(), ["demo", "--scripted"]);
  rmSync(report.folder, { recursive: true });
  expect(report).toMatchObject({ exitCode: 0, status: "verified", scripted: true, changedFiles: ["src/cart.js"] });
  expect(report.stderr).toContain("replay");
});

test("doctor names each problem with its fix", async () => {
  const tree = makeTree({ "a.py": "x = 1\n" });
  const { checks, exitCode } = await keyhole(tree, ["doctor", "--model", "script/missing.json"]);
  expect(exitCode).toBe(3);
  expect(checks).toContainEqual(
    expect.objectContaining({ name: "tests", state: "warning", detail: expect.stringContaining("--test") }),
  );
  expect(checks).toContainEqual(
    expect.objectContaining({ name: "model", state: "problem", detail: expect.stringContaining("missing.json") }),
  );
  expect(await keyhole(tree, ["doctor", "--smoke-test", ...scriptedModel(["ready"])])).toMatchObject({
    exitCode: 0,
    ok: true,
  });
});

test.each([
  [["frobnicate"], "unknown command"],
  [["search"], "no task"],
  [["search", "x", "--top", "0"], "whole number"],
  [["search", "x", "--repo", "nowhere"], "not a folder"],
  [["search", "--task-file", "missing.md"], "does not exist"],
  [["context", "x"], "--budget"],
  [["run", "x", "--yes", "--window", "many"], "--window"],
  [["run", "x", "--yes", "--window", "200"], "least that works is 1024"],
  [["run", "x", "--yes", "--model", "gpt"], "KIND/NAME"],
  [["run", "x", "--yes", "--policy", "all"], "verifier"],
  [["run", "x", "--yes", "--file", "../elsewhere.js"], "working tree"],
  [["run", "x", "--route", "fix"], "--yes"],
  [["resume"], "no such run"],
  [["diff", "abc"], 'no run "abc"'],
])("%j gets one sentence and exit 2", async (args, expected) => {
  const { exitCode, stdout, stderr } = await start(makeShop(), args);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
  expect(stderr).toContain(expected);
  expect(stderr).not.toContain("\n");
});
