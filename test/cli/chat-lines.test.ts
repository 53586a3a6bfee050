import { expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { commitAll, git } from "../support/git.js";
import { startResponder } from "../support/model.js";
import { startServer } from "../support/server.js";
import { doubleAs, eventsOf, makeShop, PRICES, scriptedModel } from "../support/shop.js";
import { inChat } from "../support/terminal.js";

const ANSWER = "done It adds two, in src/prices.js::double.";
const FIX = `edit double\n${doubleAs("amount * 2")}\ndone`;
const model = (replies) => [...scriptedModel(replies).filter((flag) => flag !== "--yes"), "--lead", "model"];

test("through a pipe each line is a message, and a conversation goes on past the window", async () => {
  const tree = makeShop();
  const server = await startResponder(() => ANSWER + " That is all there is to it.".repeat(20), 2048);
  const input = Array.from({ length: 10 }, (_, at) => `What does double do in case ${at}?`).join("\n");
  const { turns, exitCode } = await keyhole(tree, server.flags, { input });
  expect(exitCode).toBe(0);
  expect(turns.map(({ status }) => status)).toEqual(Array(10).fill("answered"));
  expect(turns.filter(({ resets }) => resets > 0).length).toBeGreaterThan(0);
  expect(Math.max(...turns.map(({ peakPromptTokens }) => peakPromptTokens))).toBeLessThan(2048);

  const { stdout } = await start(tree, [...server.flags, "--continue"], { input: "Why?\n/context full\n" });
  expect(stdout).toMatch(/It adds two[\s\S]*What does double do in case 9/);
});

test("through a pipe, a change needs --yes, and /model changes the model", async () => {
  const tree = makeShop();
  const [, other] = model([ANSWER]);
  const { stdout, stderr, exitCode } = await start(tree, model([FIX]), {
    input: `Fix double\n/model ${other}\nWhat is double?`,
  });
  expect(stderr).toContain("pass --yes");
  expect(stdout).toContain("It adds two");
  expect(exitCode).toBe(2);
});

test("/model refuses what is no model, and what no server has, and takes a served one by its bare name", async () => {
  const server = await startResponder(() => ANSWER);
  const input = "/model nonsense\n/model openai/nonsense\n/model coder-7b\nWhat is double?";
  const { turns, stderr } = await keyhole(makeShop(), server.flags, { input });
  expect(stderr).not.toContain('"coder-7b" is not a model');
  expect(stderr).toMatch(/"nonsense" is not a model[\s\S]*No running server has openai\/nonsense/);
  expect(turns).toMatchObject([{ status: "answered", model: "openai/coder-7b" }]);
});

test("an answer is recalled after /compact in its own conversation, and never after /new", async () => {
  const prompts = [];
  const server = await startResponder((messages) => {
    prompts.push(messages);
    return prompts.length === 1 ? "done It is haunted, in src/prices.js::double." : "done Fine.";
  });
  const input = ["How does double work?", "/compact", "Is double right?", "/new", "Is double right?"].join("\n");
  const { stdout } = await start(makeShop(), server.flags, { input });
  expect(stdout).toContain("Compacted");
  expect(prompts[1]).toHaveLength(2);
  expect(prompts[1].join()).toMatch(/Earlier in this conversation[\s\S]*haunted/);
  expect(prompts[2].join()).not.toContain("haunted");
});

test("/diff shows the best attempt that a failed run points to", async () => {
  const flags = [...scriptedModel([doubleAs("amount + 5")]), "--lead", "harness", "--max-steps", "1"];
  const { stdout } = await start(makeShop(), flags, { input: "Make the tests pass\n/diff" });
  expect(stdout).toMatch(/\/diff shows the best attempt[\s\S]*It is not in the tree[\s\S]*\+ {2}return amount \+ 5/);
});

test("/init has an AGENTS.md written, and a skill is a command", async () => {
  const tree = makeShop({
    ".agents/skills/review/SKILL.md": "---\ndescription: Review code\n---\nLook for off-by-ones.",
  });
  const replies = [
    { when: "Write AGENTS.md", reply: "create AGENTS.md\n```\nRun npm test.\n```\ndone" },
    { when: "Look for off-by-ones", reply: "done None in half." },
  ];
  const { stdout } = await start(tree, [...model(replies), "--yes"], { input: "/init\n/help\n/review half" });
  expect(tree.read("AGENTS.md")).toBe("Run npm test.\n");
  expect(stdout).toMatch(/\/review +Review code[\s\S]*None in half/);
});

const startOllama = () =>
  startServer({
    "/api/tags": { models: [{ name: "llama3:8b" }, { name: "qwen2.5-coder:7b" }] },
    "/api/show": { model_info: { "general.architecture": "qwen2", "qwen2.context_length": 32768 } },
    "/api/ps": { models: [] },
    "*": { done: true, message: { content: "" } },
  });

test("the first start proposes a server's coding model, a window and the tests, and asks only once", async () => {
  const tree = makeShop({ "keyhole.json": '{\n  // Ours\n  "maxSteps": 50\n}\n' });
  const env = { KEYHOLE_SERVERS: (await startOllama()).url };
  const first = inChat(tree, [], { env });
  await first.shows(/● ollama\/qwen2.5-coder:7b[\s\S]*local\/[\s\S]*ollama\/llama3/);
  await first.answer("Which model");
  await first.answer("Window");
  await first.answer("Test command");
  await first.ready();
  expect(JSON.parse(tree.read(".keyhole/config/keyhole/keyhole.json"))).toEqual({
    model: "ollama/qwen2.5-coder:7b",
  });
  expect(tree.read("keyhole.json")).toBe('{\n  // Ours\n  "maxSteps": 50,\n  "test": "npm test"\n}\n');

  const second = inChat(tree, [], { env });
  await second.ready();
  expect(second.screen()).not.toContain("Which model");
});

test("init saves its proposals with --yes, and refuses to guess without", async () => {
  const tree = makeShop();
  expect((await keyhole(tree, ["init"])).exitCode).toBe(2);
  const { url } = await startOllama();
  expect(await keyhole(tree, ["init", "--yes", "--base-url", url])).toMatchObject({
    model: "ollama/qwen2.5-coder:7b",
    baseUrl: url,
    test: "npm test",
  });
  expect(tree.read(".keyhole/config/keyhole/keyhole.json")).toContain(url);
});

test("--continue goes back to the conversation that was left, with the model that was chosen", async () => {
  const tree = makeShop();
  const [flags, [, chosen]] = [model([ANSWER]), model(["done From the chosen one."])];
  const first = await keyhole(tree, flags, { input: "What is double?" });
  await keyhole(tree, flags, { input: "What is half?" });
  await keyhole(tree, flags, { input: `/resume ${first.conversation}\n/model ${chosen}\n/exit` });
  const { conversation, turns } = await keyhole(tree, ["--continue"], { input: "And then?" });
  expect([conversation, turns[0].answer]).toEqual([first.conversation, "From the chosen one."]);
});

test.each([
  ["ok fix that", "verified"],
  ["Logging out leaves the cookie behind", "unverified"],
])("after a question, a fix for %j is %s", async (message, status) => {
  const flags = [...model([ANSWER, FIX, "done"]), "--yes"];
  const { turns } = await keyhole(makeShop(), flags, { input: `Is anything wrong here?\n${message}` });
  expect(turns[1].status).toBe(status);
});

test("the model is told of an undo, also once the window has been cleared", async () => {
  const replies = [FIX, ANSWER, ANSWER];
  const server = await startResponder(() => replies.shift());
  const input = "Fix double\n/undo\nWhat now?\n/compact\nAnd now?";
  await keyhole(makeShop(), [...server.flags, "--lead", "model"], { input });
  const prompts = server.requests.filter(({ body }) => body?.stream).map(({ body }) => JSON.stringify(body.messages));
  expect(prompts.map((prompt) => prompt.includes('undone what you changed for \\"Fix double'))).toEqual([
    false,
    true,
    true,
  ]);
});

test("/commit takes all of the conversation's open changes, also on lines that it committed before, and none of the user's", async () => {
  const tree = commitAll(makeShop());
  git(tree, "config", "user.name", "A");
  git(tree, "config", "user.email", "a@example.com");
  tree.write("src/prices.js", `${PRICES}// mine\n`);
  const replies = ["amount * 2", "2 * amount", "amount + amount", "2 * amount"].flatMap((expression) => [
    `edit double\n${doubleAs(expression)}\ndone`,
    ...(expression === "amount * 2" ? [] : ["done"]),
  ]);
  const input = [
    "Fix double",
    "Turn it round",
    "/commit",
    "/commit Multiply",
    "/commit Twice",
    "Add",
    "/commit Add",
    "Back",
    "/commit Back",
    "/undo",
    "/redo",
  ];
  const { stdout } = await start(tree, [...model(replies), "--yes"], { input: input.join("\n") });
  expect(stdout).toMatch(
    /enter \/commit with a message[\s\S]*Committed \w+ on \w+: src\/prices.js\n.*no change that is not/,
  );
  expect(stdout).toContain("That change was committed");
  expect(git(tree, "log", "--format=%s").split("\n")).toEqual(["Back", "Add", "Multiply", "Start"]);
  const versions = ["HEAD~2", "HEAD~1", "HEAD"].map((commit) => `${git(tree, "show", `${commit}:src/prices.js`)}\n`);
  expect(versions).toEqual(
    ["2 * amount", "amount + amount", "2 * amount"].map((code) => PRICES.replace("amount + 2", code)),
  );
  expect(git(tree, "diff").match(/^[+-][^+-].*/gm)).toEqual(["+// mine"]);
});

test("the model is told that a command's output is from before an undo", async () => {
  const prompts = [];
  const server = await startResponder((messages) => (prompts.push(messages.at(-1)) === 1 ? FIX : "done Fine."));
  await start(makeShop(), [...server.flags, "--lead", "model"], { input: "Fix double\n!echo seen\n/undo\nWhat now?" });
  expect(prompts.at(-1)).toMatch(/echo seen[\s\S]*After that I entered \/undo/);
});

test("after --continue, `continue` goes on with the unfinished run", async () => {
  const tree = makeShop();
  const first = await keyhole(tree, [...model(["open double"]), "--yes", "--max-steps", "1"], { input: "Fix double" });
  const second = await keyhole(tree, [...model([FIX]), "--yes", "--continue", "--max-steps", "9"], {
    input: "continue",
  });
  expect([...first.turns, ...second.turns]).toMatchObject([
    { status: "stopped" },
    { status: "verified", runId: first.turns[0].runId },
  ]);
});

test("an objection that the model answers with no call is not tested again, and is told once", async () => {
  const tree = makeShop();
  const breaks = "edit half\n```js\nexport function half(amount) {\n  return amount / 3;\n}\n```\ndone";
  const { stdout } = await start(tree, [...model([breaks, "done As asked."]), "--yes"], { input: "Use thirds" });
  expect(stdout.match(/These fail now/g)).toHaveLength(1);
  const { runs } = await keyhole(tree, ["runs"]);
  const events = eventsOf(tree, runs[0].runId).map(({ type }) => type);
  expect(events.filter((type) => type === "reply" || type === "tests")).toEqual(["reply", "tests", "reply"]);
});
