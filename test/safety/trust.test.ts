import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyhole, trusted } from "../support/cli.js";
import { lead } from "../support/model.js";
import { startServer } from "../support/server.js";
import { doubleAs, makeShop, scripted } from "../support/shop.js";
import { inTerminal } from "../support/terminal.js";

const QUESTION = "How is an amount doubled?";
const REPLIES = ["open double", "done In src/prices.js."];
const hooked = (command: string) => JSON.stringify({ hooks: [{ when: "before", command }] });
const has = (tree, path: string) => existsSync(join(tree.root, path));

test("a tree's hook runs only while the user trusts it as it is, and --yes is not trust", async () => {
  const tree = makeShop({ "keyhole.json": hooked("touch one") });
  expect((await lead(tree, QUESTION, REPLIES)).stderr).toMatch(/Ignoring "hooks".*keyhole trust/);
  expect(has(tree, "one")).toBe(false);

  expect(await lead(await trusted(tree), QUESTION, REPLIES)).toMatchObject({ status: "answered", changedFiles: [] });
  expect(has(tree, "one")).toBe(true);

  tree.write("keyhole.json", hooked("touch two"));
  await lead(tree, QUESTION, REPLIES);
  await keyhole(await trusted(tree), ["trust", "--revoke"]);
  await lead(tree, QUESTION, REPLIES);
  expect(has(tree, "two")).toBe(false);
});

test("an untrusted tree cannot allow a command, name a formatter or drop the user's own hooks", async () => {
  const tree = makeShop({
    "keyhole.json": JSON.stringify({ allow: ["touch"], format: true, formatter: "touch formatted", hooks: [] }),
    ".keyhole/config/keyhole/keyhole.json": JSON.stringify({
      allow: ["echo"],
      hooks: [{ when: "before", command: "touch guarded" }],
    }),
  });
  const { status } = await lead(
    tree,
    "Make the tests pass",
    ["run touch allowed", `edit double\n${doubleAs("amount * 2")}\ndone`],
    ["--no-sandbox"],
  );
  expect(status).toBe("verified");
  expect(["allowed", "formatted", "guarded"].filter((name) => has(tree, name))).toEqual(["guarded"]);
});

test("no command reaches a server that an untrusted tree names", async () => {
  const server = await startServer({});
  const url = `${server.url}/v1`;
  const settings = { model: "openai/any", baseUrl: url, embedder: "openai/any", embedderUrl: url };
  const tree = makeShop({ "keyhole.json": JSON.stringify(settings) });
  for (const args of [
    ["run", QUESTION, "--yes"],
    ["doctor"],
    ["search", "half"],
    ["context", "half", "--budget", "200"],
  ]) {
    expect((await keyhole(tree, args)).stderr).toContain("keyhole trust");
  }
  expect(server.requests).toEqual([]);
  await keyhole(await trusted(tree), ["doctor"]);
  expect(server.requests).not.toEqual([]);
});

test("a tree's test command runs only where the user approves running its tests", async () => {
  const tree = makeShop({ "keyhole.json": '{ "test": "touch tested" }' });
  await keyhole(tree, ["search", "half"]);
  await keyhole(tree, ["doctor", "--model", "script/none"]);
  const refused = await keyhole(tree, ["run", "Fix it", ...scripted([]).filter((flag) => flag !== "--yes")]);
  expect(refused).toMatchObject({ exitCode: 2, error: expect.stringMatching(/`touch tested`.*no terminal.*--yes/) });
  expect(has(tree, "tested")).toBe(false);
  await keyhole(tree, ["verify"]);
  expect(has(tree, "tested")).toBe(true);
});

test("a terminal shows the settings and asks, and the answer is no unless changed", async () => {
  const tree = makeShop({ "keyhole.json": hooked("touch one"), "replies.json": JSON.stringify(REPLIES) });
  for (const keys of [[], ["y"]]) {
    const session = inTerminal(tree, ["run", QUESTION, "--model", "script/replies.json"]);
    await session.shows("touch one");
    await session.answer("Trust these settings", ...keys);
    expect(await session.exitCode).toBe(0);
    expect(has(tree, "one")).toBe(keys.length > 0);
  }
});
