import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { startResponder } from "../support/model.js";
import { calling, FIX as NATIVE_FIX, nativeScript } from "../support/native.js";
import { events, finished, startLlamaServer } from "../support/server.js";
import { doubleAs, eventsOf, makeShop, PRICES, scriptedModel } from "../support/shop.js";
import { inChat, KEYS } from "../support/terminal.js";

const { enter, tab, up, escape: esc, ctrlC, ctrlD } = KEYS;
const ANSWER = "done It adds two, in src/prices.js::double.";
const FIX = `edit double\n${doubleAs("amount * 2")}\ndone`;
const model = (replies) => [...scriptedModel(replies).filter((flag) => flag !== "--yes"), "--lead", "model"];
const native = (replies) => ["--model", nativeScript(replies), "--lead", "model"];
const never = () => new Promise(() => {});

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
  const session = inChat(tree, model(["open double", ANSWER, ANSWER, "plan\n1. Multiply in double", `tick 1\n${FIX}`]));
  await session.say("How does double work?");
  await session.shows(/It adds two[\s\S]*answered[\s\S]*█░+ [\d,]+ \/ 4,096/);
  expect(session.screen().match(/It adds two/g)).toHaveLength(1);
  await session.say("and is that right?");
  await session.say("Fix it");
  await session.answer("Follow this plan");
  await session.answer("try edits");
  await session.shows("+  return amount * 2;");
  await session.answer("Make this edit");
  await session.shows("verified");
  expect(session.screen().match(/return amount \* 2/g)).toHaveLength(1);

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
  await session.say("/redo");
  await expect.poll(() => tree.read("src/prices.js")).toContain("amount * 2");
  await session.say("/clear");
  await session.shows("A new conversation");
  expect(session.view()).not.toContain("restored");
  await session.say("/redo");
  await session.shows("nothing to put back");
  await session.say("/resume");
  await session.shows(/Which conversation[\s\S]*How does double work\?.*3 messages/);
  session.type(`dbl${enter}`);
  await session.shows(
    /› How does double work[\s\S]*open double[\s\S]*It adds two[\s\S]*\+ {2}return amount \* 2[\s\S]*verified/,
  );
  await session.ready();
  session.type(`/quit${enter}`);
  expect(await session.exitCode).toBe(0);
});

test("/resume offers the conversation that is open last", async () => {
  const session = inChat(makeShop(), model([ANSWER, ANSWER]));
  await session.say("What was asked before?");
  await session.say("/clear");
  await session.say("What is asked now?");
  await session.say("/resume");
  await session.shows(/Which conversation[\s\S]*asked before[\s\S]*asked now/);
});

test("what is typed during a run shows, and reaches the model at its next step", async () => {
  const tree = makeShop();
  const first = {};
  first.promise = new Promise((resolve) => Object.assign(first, { resolve }));
  const server = await startResponder((messages) =>
    messages.at(-1).includes("and half too") ? "done Both looked at." : first.promise,
  );
  const session = inChat(tree, [...server.flags, "Look at double"]);
  await session.shows(/Reading [\d,]+ tokens/);
  await session.enter("and half too");
  await session.shows("Queued: and half too");
  await session.enter("/context");
  await session.shows("in all");
  first.resolve("open double");
  await session.shows(/open double[\s\S]*› and half too[\s\S]*Both looked at/);
  expect(await runsOf(tree)).toHaveLength(1);
});

test("a wait says what it is for: reading, then thinking and its pace", async () => {
  let stream: (part: object) => void;
  const server = await startLlamaServer((_body, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    stream = (part) => response.write(`data: ${JSON.stringify(part)}\n\n`);
    stream({ choices: [], prompt_progress: { total: 3100, cache: 100, processed: 1300 } });
  });
  const session = inChat(makeShop(), [
    "--model",
    "openai/coder-7b",
    "--base-url",
    `${server.url}/v1`,
    "What is double?",
  ]);
  await session.shows("Reading 1,200 of 3,000 tokens");
  let count = 0;
  const thinker = setInterval(() => stream({ choices: [{ delta: { reasoning_content: `idea${++count} ` } }] }), 100);
  await session.shows(/idea1 [\s\S]*Thinking: \d+ tokens, [\d.]+ a second/).finally(() => clearInterval(thinker));
  session.type(esc);
  await session.shows("Interrupted");
});

test("an answer is rendered once, as Markdown; output, failing tests and reasoning expand with a key", async () => {
  const answer = `First line.\n\n**Bold** words ${"that wrap ".repeat(12)}\n\n\`\`\`js\nconst found = 1;\n\`\`\``;
  const replies = [
    { reasoning: "A private thought.", ...calling(["bash", { command: "seq 101 120" }], ["test"]) },
    calling(NATIVE_FIX),
    answer,
  ];
  const session = inChat(makeShop(), [...native(replies), "--yes", "Make the tests pass"], { cols: 60 });
  await session.shows("verified");
  const screen = session.screen();
  expect(screen.match(/First line/g)).toHaveLength(1);
  expect(screen).toMatch(/\nBold words that wrap/);
  expect(screen.match(/\bthat\s+wrap\b/g)).toHaveLength(12);
  expect(session.raw()).toContain("\x1b[35mconst");
  expect(screen).toMatch(/run seq 101 120\n.*15 more lines.*\n +116\n[\s\S]* 120\n/);
  expect(screen).toContain("✗ test/prices.test.js > double of five is ten");
  expect(screen.match(/\+ {2}return amount \* 2/g)).toHaveLength(1);
  expect(screen).not.toContain("A private thought");
  session.type(KEYS.ctrlO);
  await session.shows(/A private thought[\s\S]* 102\n[\s\S]*7 !== 10/);
});

test("a long reply scrolls by once and leaves the terminal's history alone, and Esc keeps it for both sides", async () => {
  const rows = Array.from({ length: 60 }, (_, at) => `| step${at}. | ${"x".repeat(at)} |\n`);
  const server = await startLlamaServer(async (body, response) => {
    if (body.messages.length > 2) return events(["done Skipped.", finished()])(body, response);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const content of ["Edit __init__.py:\n\n| a | b |\n|-|-|\n", ...rows]) {
      response.write(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`);
      await sleep(30);
    }
  });
  const session = inChat(makeShop(), ["--model", "openai/coder-7b", "--base-url", `${server.url}/v1`, "Plan it out"]);
  await session.shows("step59.");
  session.type(esc);
  await session.say("Skip the second");
  await session.shows("Skipped.");
  expect(session.screen()).toContain("Edit __init__.py");
  expect(session.screen().match(/step\d+\./g)).toEqual(rows.map((_, at) => `step${at}.`));
  expect(session.raw()).not.toContain("\x1b[2J");
  expect(server.bodies("/v1/chat/completions").at(-1).messages[2].content).toContain("step59.");
});

test("after Esc a message steers the run, but not a question, nor any message once the task is dropped", async () => {
  const tree = makeShop();
  const server = await startResponder((messages) => {
    const last = messages.at(-1);
    return /Use multiplication$/.test(last) ? FIX : /half.{0,5}$/s.test(last) ? "done It halves." : never();
  });
  const session = inChat(tree, [...server.flags, "--lead", "model"]);
  const interrupt = async (task: string) => {
    await session.say(task);
    await session.shows(/Reading [\d,]+ tokens/);
    session.type(esc);
    await session.shows("Your next message steers");
  };
  await interrupt("Tidy the prices");
  await session.say("What about half?");
  await interrupt("Tidy them again");
  session.type(esc);
  await expect.poll(session.screen).not.toContain("Your next message steers");
  await session.say("Describe half");
  await interrupt("Make the tests pass");
  await session.say("Use multiplication");
  await session.shows("verified");
  const statuses = (await runsOf(tree)).map(({ status }) => status);
  expect(statuses).toEqual(["interrupted", "answered", "interrupted", "answered", "verified"]);
});

test("files and symbols are completed fuzzily as one types, from the user's folder", async () => {
  const tree = makeShop({ "keyhole.json": "{}" });
  const session = inChat(tree, model([ANSWER]), { cwd: join(tree.root, "src") });
  const completes = async (typed: string, offer: string, line: string) => {
    session.type(typed);
    await session.shows(`→ ${offer}`);
    session.type(tab);
    await session.shows(`› ${line}\n`);
  };
  await session.ready();
  await completes("/con", "/context", "/context");
  session.type(ctrlC);
  await session.ready();
  await completes("Is @prcs", "prices.js", "Is @prices.js");
  await completes("::hf", "prices.js::half", "Is @prices.js::half");
  await completes(" like @doub", "double", "Is @prices.js::half like @double");
  session.type(`?${enter}`);
  await session.shows("answered");
  const [{ task, prompts }] = await runsOf(tree);
  expect(task).toBe("Is `src/prices.js::half` like `src/prices.js::double`?");
  expect(prompts[0]).toMatch(/amount \+ 2[\s\S]*amount \/ 2/);
});

test.skipIf(process.platform === "win32")(
  "a paste keeps its tabs and can be edited, here or in $EDITOR, and history is searched",
  async () => {
    const tree = makeShop({ "edit.sh": 'printf " please" >> "$1"' });
    const flags = model([ANSWER, ANSWER]);
    const earlier = inChat(tree, flags);
    await earlier.say("!echo attached");
    await earlier.say("Explain double");
    await earlier.shows("answered");
    earlier.type(ctrlD);
    await earlier.exitCode;

    const session = inChat(tree, flags, { env: { EDITOR: "sh edit.sh", VISUAL: undefined } });
    await session.ready();
    const rows = Array.from({ length: 12 }, (_, at) => `row${at}`);
    session.type(`Explain\\${enter}this\x1b${enter}\x1b[200~${rows.join("\r")}\rname\tage\rend\x1b[201~`);
    await session.shows(/name⇥age\n +end/);
    session.type(`${up}\x05!`);
    await session.shows("name⇥age!");
    session.type(KEYS.ctrlG);
    await session.shows("end please");
    session.type(enter);
    await session.shows("answered");
    expect((await runsOf(tree))[1].task).toBe(["Explain", "this", ...rows, "name\tage!", "end please"].join("\n"));

    await session.ready();
    session.type(`${KEYS.ctrlR}`);
    await session.shows("Which earlier message");
    session.type(`expl doubl${enter}`);
    await session.shows("─\n› Explain double\n");
    session.type(ctrlC);
    await session.ready();
    session.type(up);
    await session.shows(/end please\n─/);
  },
);

test("!command runs as the user's own, and its output goes with the next message", async () => {
  const tree = makeShop();
  const session = inChat(tree, model([{ when: "$ echo $((6 * 7))\n42", reply: "done You saw the answer." }]));
  await session.say("!echo $((6 * 7))");
  await session.shows("\n42\n");
  expect(await runsOf(tree)).toEqual([]);
  await session.say("What was that?");
  await session.shows("You saw the answer");
});

test("a command's lines show while it runs, be it the user's or the model's", async () => {
  const command = "seq 101 120; sleep 60";
  const session = inChat(makeShop(), [...native([calling(["bash", { command }])]), "--yes"]);
  for (const message of [`!${command}`, "Count for me"]) {
    await session.say(message);
    await session.shows(/\n\n +116\n[\s\d]+120\n.*seq 101.*Esc interrupts/);
    session.type(esc);
  }
  await session.shows("Say what to do differently");
});

test("a resize neither repeats nor loses what has scrolled away", async () => {
  const session = inChat(makeShop(), model([]));
  await session.say("!seq 1001 1200");
  await session.shows("1200");
  for (const [columns, rows] of [
    [80, 40],
    [110, 45],
  ]) {
    await session.ready();
    session.resize(columns, rows);
    await session.shows(new RegExp(`\n─{${columns}}\n›\n─{${columns}}\n.*$`));
  }
  const numbers = session.screen().match(/^1\d{3}$/gm);
  expect(new Set(numbers).size).toBe(200);
  expect(numbers.length).toBeLessThan(240);
});

test("Shift-Tab switches to accepting edits, and to reading only", async () => {
  const tree = makeShop({ ".gitignore": "data\n", "data/books.csv": "mine" });
  const harm = calling(NATIVE_FIX, ["bash", { command: "rm -r data" }]);
  const session = inChat(tree, native([harm, "I may not.", calling(NATIVE_FIX), "Done."]));
  await session.shows("Ask before edits");
  session.type(KEYS.shiftTab + KEYS.shiftTab);
  await session.shows("Read only");
  await session.say("Fix double");
  await session.shows("I may not.");
  if (process.env.KEYHOLE_TEST_SANDBOX) expect(tree.read("data/books.csv")).toBe("mine");
  expect(tree.read("src/prices.js")).toBe(PRICES);

  await session.ready();
  session.type(KEYS.shiftTab + KEYS.shiftTab);
  await session.shows("Accept edits");
  await session.say("Fix double");
  await session.answer("try edits");
  await session.shows("verified");
  expect(session.screen()).not.toContain("Make this edit");
});

test("with NO_COLOR in a narrow terminal, nothing is coloured and the gauges fit", async () => {
  const session = inChat(makeShop(), model(["open double", ANSWER]), { cols: 40, env: { NO_COLOR: "1" } });
  await session.say("How does double work?");
  await session.say("/context");
  await session.shows("in all");
  const lines = session.screen().split("\n");
  expect(lines.filter((line) => /[█░]/.test(line)).length).toBeGreaterThan(4);
  expect(lines.filter((line) => line.length > 40)).toEqual([]);
  const sequences = session.raw().split("\x1b");
  expect(sequences.filter((sequence) => /^\[[349]\d[;m]/.test(sequence))).toEqual([]);
  await session.ready();
  session.type(ctrlD);
  expect(await session.exitCode).toBe(0);
});

test("a command's failing test is named, and it takes Ctrl-C twice to leave", async () => {
  const session = inChat(makeShop(), [...model(["run npm test", ANSWER]), "--yes"]);
  await session.say("What does the suite say?");
  await session.shows(/run npm test\n +✗ double of five is ten\n[\s\S]*answered/);
  await session.ready();
  session.type(ctrlC);
  await session.shows("again to leave");
  session.type(ctrlC);
  expect(await session.exitCode).toBe(0);
});
