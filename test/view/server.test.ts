import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { lead } from "../support/model.js";
import { doubleAs, makeShop, scripted } from "../support/shop.js";
import { makeTree } from "../support/tree.js";
import { recordTries, startViewer } from "../support/viewer.js";

const logOf = (tree, id: string) => join(tree.root, ".keyhole", "runs", id, "events.jsonl");

test("only a GET with a loopback host and the printed token is answered, and only with the page's own files", async () => {
  const tree = makeTree({ "notes.txt": "private" });
  const { url, port, base, child, get, ask } = await startViewer(tree);
  const statusOf = async (path: string, options = {}) => (await get(path, options)).status;
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);

  const page = await get(base, { headers: { origin: "http://other.test" } });
  expect(page.status).toBe(200);
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(page.headers).not.toHaveProperty("access-control-allow-origin");
  expect(await statusOf(base, { headers: { host: `localhost:${port}` } })).toBe(200);

  for (const host of [`other.test:${port}`, `127.0.0.1.other.test:${port}`, `other.test#127.0.0.1`]) {
    expect(await statusOf(`${base}api/state`, { headers: { host } }), host).toBe(403);
  }
  for (const method of ["POST", "PUT", "DELETE", "OPTIONS"]) expect(await statusOf(base, { method }), method).toBe(405);
  for (const path of ["/", "/api/state", `/${"0".repeat(32)}/api/state`]) expect(await statusOf(path), path).toBe(403);
  const outside = ["../server.js", "..%2f..%2fpackage.json", "%2e%2e/%2e%2e/package.json", `/${tree.root}/notes.txt`];
  for (const path of [...outside, "api/constructor", "api/step?run=../..&row=0"]) {
    expect(await statusOf(base + path), path).toBe(404);
  }

  expect(await ask("state")).toMatchObject({ runs: [] });
  expect(existsSync(join(tree.root, ".keyhole", "memory.db"))).toBe(false);
  expect(await keyhole(tree, ["view", "--port", port])).toMatchObject({
    exitCode: 2,
    error: expect.stringContaining("is in use"),
  });
  child.kill("SIGINT");
  expect(await child).toMatchObject({ exitCode: 0, stdout: JSON.stringify({ url }) });
});

test("a bad port or an unknown run is refused", async () => {
  const tree = makeTree();
  await recordTries(tree, []);
  const [port, run] = await Promise.all([keyhole(tree, ["view", "--port", "70000"]), keyhole(tree, ["view", "nope"])]);
  expect([port.exitCode, run.exitCode]).toEqual([2, 2]);
  expect(port.error).toContain("--port must be");
  expect(run.error).toContain('no run "nope"');
});

test("a run that was killed in mid-line shows as killed, and its resumption follows on", async () => {
  const tree = makeShop();
  const { ask } = await startViewer(tree);
  const running = start(tree, ["run", "Fix double", ...scripted([{ reply: "", delayMs: 100_000 }])]);
  await expect.poll(async () => (await ask("state")).run?.rows.at(-1)?.prompts.length, { timeout: 60_000 }).toBe(1);
  expect((await ask("state")).run.status).toBe("running");
  running.kill("SIGKILL");
  await running;

  const { id } = (await ask("state")).run;
  appendFileSync(logOf(tree, id), '{"at":"2026-01-01T00:00:00.000Z","type":"reply","te');
  const killed = (await ask("state")).run;
  expect(killed.status).toBe("killed");
  expect(killed.rows.at(-1)).toMatchObject({ move: "propose", state: "cut" });

  const replies = [doubleAs("amount + 3"), doubleAs("amount * 2")];
  const report = await keyhole(tree, ["resume", ...scripted(replies), "--window", "2048"]);
  const { run } = await ask("state");
  expect(run).toMatchObject({ status: "verified", setup: { window: 2048 } });
  const { steps, modelCalls, resets, promptTokens } = report;
  expect(run.totals).toMatchObject({ steps, modelCalls, resets, promptTokens });
  expect(run.rows.filter(({ state }) => state === "done")).toHaveLength(steps);

  const tries = run.rows.filter(({ move }) => move === "try");
  expect(tries.map(({ tone }) => tone)).toEqual(["bad", "good"]);
  const reverted = await ask(`step?run=${id}&row=${tries[0].index}`);
  expect(reverted.patch).toContain("-  return amount + 2;\n+  return amount + 3;");
  expect((await ask(`tests?run=${id}`)).goal).toMatchObject([{ passes: true }]);
});

test("a stopped run shows whole steps, its working set, why it ended, and the tests that fail with its change", async () => {
  const tree = makeShop();
  const replies = ["open half", `edit double\n${doubleAs("10")}\ntest`];
  const { runId, steps } = await lead(tree, "Make the tests pass", replies, ["--max-steps", "2", "--reset", "step"]);
  const { ask } = await startViewer(tree);
  const { run } = await ask("state");
  expect(run).toMatchObject({ status: "stopped", setup: { route: "fix" } });
  expect(run.ending).toMatch(/^It reached its limit of steps\./);
  expect(run.rows.map(({ move }) => move).join(" ")).toBe("baseline reset reply call reset reply call call judge");
  expect(run.rows.filter(({ state }) => state === "done")).toHaveLength(steps);
  expect(run.rows[0].tests).toMatchObject([{ passed: 2, failed: 1 }]);
  expect((await ask(`step?run=${runId}&row=4`)).passages).toContainEqual({
    title: "Working set",
    text: expect.stringContaining("src/prices.js::double"),
  });
  expect(await ask(`tests?run=${runId}`)).toMatchObject({
    goal: [{ passes: true }],
    failures: [{ test: expect.stringContaining("double of two"), message: expect.stringContaining("10") }],
  });
});

test("a call of repair, and the baseline that it takes, are not shown as cut short", async () => {
  const tree = makeShop();
  const { steps } = await lead(tree, "Fix double", ["repair", doubleAs("amount * 2"), "done"]);
  const { run } = await (await startViewer(tree)).ask("state");
  expect(run.rows.map(({ move }) => move).join(" ")).toBe("reset reply baseline rank propose try call reply judge");
  expect(run.rows.filter(({ state }) => state === "done")).toHaveLength(steps);
  expect(run.proof[0]).toContain("double of five is ten");
});

test("source comes only through the access policy, even from an index that is out of date", async () => {
  const tree = makeShop({ ".env": "KEY=private", "src/local.js": "export const key = 'private';\n" });
  await keyhole(tree, ["index"]);
  const id = await recordTries(tree, []);
  tree.write(".gitignore", "local.js\n");
  const { base, get, ask } = await startViewer(tree, [id.slice(0, 4)]);

  expect((await ask(`graph?run=${id}&place=half`)).centre.lines).toContain("  return amount / 2;");
  expect(await get(`${base}api/graph?run=${id}&place=src/local.js`)).toMatchObject({ status: 403 });
  for (const place of [".env", "../notes.txt", ".keyhole/memory.db"]) {
    expect(await ask(`graph?run=${id}&place=${place}`), place).not.toHaveProperty("centre");
  }
});
