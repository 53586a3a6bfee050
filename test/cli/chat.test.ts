import { expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { startResponder } from "../support/model.js";
import { startServer } from "../support/server.js";
import { doubleAs, eventsOf, makeShop, PRICES, scriptedModel } from "../support/shop.js";
import { inTerminal, KEYS } from "../support/terminal.js";

const { enter, tab, up, escape: esc, ctrlC, ctrlD } = KEYS;
const ANSWER = "done It adds two, in src/prices.js::double.";
const FIX = `edit double\n${doubleAs("amount * 2")}\ndone`;
const model = (replies) => [...scriptedModel(replies).filter((flag) => flag !== "--yes"), "--lead", "model"];

function chat(tree, flags: string[], options = {}) {
  const session = inTerminal(tree, flags, options);
  const ready = () => session.shows(/›$/);
  const say = async (text: string) => {
    await ready();
    session.type(text);
    await session.shows(new RegExp(`› ${text}$`.replaceAll("?", "\\?")));
    session.type(enter);
  };
  return { ...session, ready, say };
}

async function runsOf(tree) {
  const { runs } = await keyhole(tree, ["runs"]);
  return runs.toReversed().map((run) => ({
    ...run,
    prompts: eventsOf(tree, run.runId, "prompt").map(({ messages }) =>
      messages.map(({ content }) => content).join("\n"),
    ),
  }));
}

test("a question, a follow-up and an approved fix, then each command", async () => {
  const tree = makeShop();
  const session = chat(tree, model(["open double", ANSWER, ANSWER, "plan\n1. Multiply in double", `tick 1\n${FIX}`]));
  await session.say("How does double work?");
  await session.shows(/It adds two[\s\S]*answered[\s\S]*█░+ [\d,]+ \/ 4,096 +script/);
  expect(session.screen().match(/It adds two/g)).toHaveLength(1);
  await session.say("and is that right?");
  await session.say("Fix it");
  await session.answer("Follow this plan");
  await session.answer("try edits");
  await session.shows("+  return amount * 2;");
  await session.answer("Make this edit");
  await session.shows("verified");

  const followUp = (await runsOf(tree))[1];
  expect(followUp.status).toBe("answered");
  expect(followUp.prompts[0]).toMatch(
    /How does double work\?[\s\S]*return amount \+ 2[\s\S]*It adds two[\s\S]*is that right/,
  );

  const outputs = {
    "/plan": "✓ 1. Multiply in double",
    "/context": /instructions +\d+ █[\s\S]*in all/,
    "/memory": /finding[\s\S]*How does double work/,
    "/diff": /› \/diff[\s\S]*\+ {2}return amount \* 2/,
    "/undo": "restored src/prices.js",
    "/help": "interrupt, then steer",
    "/nope": "There is no command /nope",
  };
  for (const [command, output] of Object.entries(outputs)) {
    await session.say(command);
    await session.shows(output);
  }
  expect(tree.read("src/prices.js")).toBe(PRICES);
  await session.ready();
  session.type(ctrlD);
  expect(await session.exitCode).toBe(0);
});

test("Esc interrupts a reply as it streams, and the next message steers the same run", async () => {
  const tree = makeShop();
  const server = await startResponder((messages) =>
    messages.join().includes("Use multiplication") ? FIX : new Promise(() => {}),
  );
  const session = chat(tree, [...server.flags, "--lead", "model"]);
  await session.say("Make the tests pass");
  await session.shows("window █");
  session.type(esc);
  await session.shows("Say what to do differently");
  await session.say("Use multiplication");
  await session.shows("verified");
  expect(await runsOf(tree)).toMatchObject([{ status: "verified" }]);
});

test("Tab completes commands, files and symbols, and a mention puts its code in the prompt", async () => {
  const tree = makeShop();
  const session = chat(tree, model([ANSWER]));
  const completes = async (typed: string, line: RegExp) => {
    session.type(typed);
    await session.shows(new RegExp(`${typed}$`));
    session.type(tab);
    await session.shows(line);
  };
  await session.ready();
  await completes("/con", /› \/context$/);
  session.type(ctrlC);
  await session.ready();
  await completes("Is @sr", /› Is @src\/$/);
  await completes("p", /› Is @src\/prices\.js$/);
  await completes("::h", /prices\.js::half$/);
  await completes(" like @doub", /@double$/);
  session.type(`?${enter}`);
  await session.shows("answered");
  const [{ task, prompts }] = await runsOf(tree);
  expect(task).toBe("Is `src/prices.js::half` like `src/prices.js::double`?");
  expect(prompts[0]).toMatch(/amount \+ 2[\s\S]*amount \/ 2/);
});

test("a message can be typed or pasted on several lines, and recalled in a later chat", async () => {
  const tree = makeShop();
  const flags = model(["open double", ANSWER]);
  const first = chat(tree, flags);
  await first.say("Explain double");
  await first.shows("answered");
  first.type(ctrlD);

  const second = chat(tree, flags);
  await second.ready();
  second.type(`Explain\\${enter}this\x1b${enter}\x1b[200~code:\r\tdouble\r\x1b[201~`);
  await second.shows(/· +double\n·$/);
  second.type(`please${enter}`);
  await second.shows("answered");
  expect((await runsOf(tree))[1].task).toBe("Explain\nthis\ncode:\n\tdouble\nplease");

  await second.ready();
  second.type(up);
  await second.shows(/› Explain↵this↵code:↵.*please$/);
  second.type(up);
  await second.shows(/› Explain double$/);
});

test("with NO_COLOR in a narrow terminal, nothing is coloured and the gauges fit", async () => {
  const session = chat(makeShop(), model(["open double", ANSWER]), { cols: 40, env: { NO_COLOR: "1" } });
  await session.say("How does double work?");
  await session.say("/context");
  await session.shows("in all");
  const gauges = session
    .screen()
    .split("\n")
    .filter((line) => /[█░]/.test(line));
  expect(gauges.length).toBeGreaterThan(4);
  expect(gauges.filter((line) => line.length > 40)).toEqual([]);
  expect(
    session
      .raw()
      .split("\x1b")
      .filter((sequence) => /^\[[\d;]+m/.test(sequence)),
  ).toEqual([]);
});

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
  const first = chat(tree, [], { env });
  await first.shows(/● ollama\/qwen2.5-coder:7b[\s\S]*local\/[\s\S]*ollama\/llama3/);
  await first.answer("Which model");
  await first.answer("Window");
  await first.answer("Test command");
  await first.ready();
  expect(JSON.parse(tree.read(".keyhole/config/keyhole/keyhole.json"))).toEqual({
    model: "ollama/qwen2.5-coder:7b",
  });
  expect(tree.read("keyhole.json")).toBe('{\n  // Ours\n  "maxSteps": 50,\n  "test": "npm test"\n}\n');

  const second = chat(tree, [], { env });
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
