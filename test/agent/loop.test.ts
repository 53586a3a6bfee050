import { expect, test } from "vitest";
import { startConversation, startRun } from "../../src/index.js";
import { lockTree } from "../../src/memory/memory.js";
import { estimateTokens } from "../../src/model/estimate.js";
import { keyhole } from "../support/cli.js";
import { calling, converse, FIX, nativeScript, replacing } from "../support/native.js";
import { events, finished, startLlamaServer } from "../support/server.js";
import { makeShop, PRICES } from "../support/shop.js";

const READ = ["read", { path: "src/prices.js" }];
const GOAL = "Make the tests pass";

test.each([
  ["Look over my uncommitted changes and give feedback", "`double` adds two, where its name says that it multiplies."],
  ["Où est défini le délai ?", "Il n'y a aucun délai dans ce dépôt."],
  ["What is the difference between re.match and re.search?", "match is anchored at the start, and search is not."],
])("%j is answered at once, and no test runs", async (task, answer) => {
  const run = await converse(makeShop(), task, [answer]);
  expect(run).toMatchObject({ exitCode: 0, status: "answered", route: "explain", answer, modelCalls: 1, testRuns: [] });
});

test("a task that reads like a question can still lead to an edit", async () => {
  const tree = makeShop();
  const edit = replacing("src/prices.js", "  return amount / 2;", "  return amount === undefined ? 404 : amount / 2;");
  const run = await converse(tree, "List endpoint should return 404 for unknown ids", [
    calling(edit),
    "Done.",
    "No test can show it.",
  ]);
  expect(run).toMatchObject({ exitCode: 0, status: "unverified", changedFiles: ["src/prices.js"] });
  expect(run.log.findIndex(({ type }) => type === "baseline")).not.toBe(0);
});

test("after a declined edit, the model's question is its answer", async () => {
  const tree = makeShop({ "README.md": "A shop.\n" });
  const replies = [calling(replacing("README.md", "shop", "store")), "Which wording do you want?"];
  const report = await startRun(tree, "Reword the README", {
    settings: { model: nativeScript(replies) },
    confirm: async () => true,
    approveEdit: async () => ({ declined: "not that word" }),
  });
  expect(report).toMatchObject({ status: "answered", answer: "Which wording do you want?", changedFiles: [] });
});

test("one word of the README changes with no test run, and nobody asks for a test", async () => {
  const tree = makeShop({ "README.md": "A shop.\n" });
  const run = await converse(tree, "Say store in the README", [
    calling(replacing("README.md", "shop", "store")),
    "Done.",
  ]);
  expect(run).toMatchObject({ exitCode: 0, status: "unverified", modelCalls: 2, testRuns: [] });
  expect(run.results[0]).toContain("A store.");
});

test("a chat stays whole in the window, and each request extends the one before", async () => {
  const first = `${"Doubling is done in one place. ".repeat(30)}The end.`;
  const model = nativeScript([first, calling(READ), "It halves.", "No."]);
  const conversation = startConversation(makeShop());
  const requests = [];
  const onEvent = (event) => event.type === "prompt" && requests.push(event.messages);
  for (const message of ["Where is doubling?", "And half?", "Anything else?"]) {
    await conversation.say(message, { settings: { model, window: 32768 }, confirm: async () => false, onEvent });
  }
  await conversation.close();
  expect(requests).toHaveLength(4);
  expect(requests[3]).toContainEqual({ role: "assistant", content: first });
  for (const [at, request] of requests.slice(1).entries())
    expect(request.slice(0, requests[at].length)).toEqual(requests[at]);
});

test("the calls of a reply are performed in their order", async () => {
  const run = await converse(makeShop(), GOAL, [
    calling(["bash", { command: "grep amount src/prices.js" }], ["test"], FIX, ["test"]),
    "Fixed.",
  ]);
  expect(run.results[0]).toContain("amount + 2");
  expect(run.results[1]).toContain("double of five is ten");
  expect(run.results[3]).toContain("none is broken");
  expect(run).toMatchObject({ status: "verified", route: "fix", answer: "Fixed." });
});

test("a model that repeats a refused call gets a hint, is then stopped, and keeps its fix", async () => {
  const tree = makeShop();
  const refused = calling(["read", { path: ".git/config" }]);
  const run = await converse(tree, GOAL, [calling(FIX), ...Array(12).fill(refused)]);
  expect(run).toMatchObject({ exitCode: 1, status: "stopped", changedFiles: ["src/prices.js"], modelCalls: 7 });
  expect(run.requests[5].messages.at(-1)).toMatchObject({
    role: "tool",
    content: expect.stringContaining("You are repeating"),
  });
  expect(tree.read("src/prices.js")).toContain("amount * 2");
  expect(await keyhole(tree, ["resume", "--model", nativeScript(["Fixed."]), "--yes"])).toMatchObject({
    status: "verified",
  });
});

test("long exploring is no stall", async () => {
  const reads = Array.from({ length: 20 }, (_, at) => calling(["grep", { pattern: `word${at}` }]));
  expect(await converse(makeShop(), "Is there a word?", [...reads, "No."])).toMatchObject({
    status: "answered",
    modelCalls: 21,
  });
});

test("a question needs neither the tree's lock nor an approval, and an edit needs both", async () => {
  const tree = makeShop();
  const release = lockTree(tree);
  const ask = (replies) => keyhole(tree, ["run", "What about double?", "--model", nativeScript(replies)]);
  expect(await ask([calling(READ), "It adds two."])).toMatchObject({ exitCode: 0, status: "answered" });
  expect(await ask([calling(FIX)])).toMatchObject({ exitCode: 2, error: expect.stringContaining("Another Keyhole") });
  release();
  expect(await ask([calling(FIX)])).toMatchObject({ exitCode: 2, error: expect.stringContaining("--yes") });
  expect(await ask([calling(["bash", { command: "echo > src/prices.js" }])])).toMatchObject({ exitCode: 2 });
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("under --route explain nothing can be changed, by a tool or by a command", async () => {
  const tree = makeShop();
  const run = await converse(
    tree,
    GOAL,
    [calling(FIX, ["bash", { command: "rm src/prices.js" }]), "It adds."],
    ["--route", "explain"],
  );
  expect(run.requests[0].tools.map(({ name }) => name)).not.toContain("edit");
  expect(run).toMatchObject({ status: "answered", changedFiles: [] });
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("a call that cannot be read gets the reason as its result, and a reply that is cut off does nothing", async () => {
  const tree = makeShop();
  const slips = calling(["frobnicate"], ["read", { limit: 3 }], ["read", '{"path": '], ["more", { tool: "graph" }]);
  const run = await converse(
    tree,
    "Look around",
    [slips, { ...calling(FIX), finish: "length" }, "Nothing."],
    ["--window", "8192"],
  );
  expect(run.results.join("\n")).toMatch(/no tool frobnicate[\s\S]*not valid JSON[\s\S]*"enum":\["callers"/);
  expect(run.requests[2].messages.at(-1).content).toContain("cut off");
  expect(run).toMatchObject({ status: "answered", changedFiles: [] });
});

test("action lines are read until the model has made a native call, and are prose after it", async () => {
  const tree = makeShop();
  const run = await converse(tree, "Look around", ["open src/prices.js::half", calling(READ), "delete src/prices.js"]);
  expect(run.results[0]).toContain("amount / 2");
  expect(run).toMatchObject({ status: "answered", answer: "delete src/prices.js" });
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("--protocol text sends no tools, and so does a run whose server refuses them", async () => {
  const { requests } = await converse(makeShop(), "Look around", ["done Nothing."], ["--protocol", "text"]);
  expect(requests[0].tools).toBeUndefined();
  expect(requests[0].messages[0].content).toContain("open SYMBOL");

  const server = await startLlamaServer((body, response) => {
    if (!body.tools) return events(["done Nothing.", finished()])(body, response);
    response.writeHead(500, { "content-type": "application/json" });
    response.end(JSON.stringify({ error: { code: 500, message: "tools param requires --jinja flag" } }));
  });
  const flags = ["--model", "openai/coder-7b", "--base-url", `${server.url}/v1`];
  expect(await keyhole(makeShop(), ["run", "Look around", ...flags])).toMatchObject({
    status: "answered",
    answer: "Nothing.",
  });
});

test.each([
  [4096, 450],
  [8192, 700],
])("at a window of %i the fixed prompt and its tools take at most %i tokens", async (window, most) => {
  let request = { messages: [], tools: [] };
  await startRun(makeShop(), "Hello", {
    settings: { model: nativeScript(["Hello."]), window },
    confirm: async () => true,
    askUser: async () => "",
    onEvent(event) {
      if (event.type === "prompt") request = event;
    },
  });
  const fixed =
    request.messages[0].content + JSON.stringify(request.tools.map((tool) => ({ type: "function", function: tool })));
  expect(request.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["read", "edit", "write", "bash", "search", "more"]),
  );
  expect(estimateTokens(fixed)).toBeLessThanOrEqual(most);
  expect(fixed.length / 3.5).toBeLessThanOrEqual(most);
});

test("ask_user reaches the user, and their answer the model", async () => {
  const asked = [];
  const replies = [
    calling(["ask_user", { question: "Cents or euros?" }]),
    { when: "Cents, always", reply: "Cents it is." },
  ];
  const report = await startRun(makeShop(), "Which unit?", {
    settings: { model: nativeScript(replies) },
    confirm: async () => true,
    askUser: async (question) => asked.push(question) && "Cents, always",
  });
  expect([asked, report.answer]).toEqual([["Cents or euros?"], "Cents it is."]);
});

test("reasoning is kept in the log, and sent back to a family that was trained to see it", async () => {
  const call = {
    index: 0,
    id: "a",
    type: "function",
    function: { name: "read", arguments: '{"path":"src/prices.js"}' },
  };
  const thinksAndCalls = {
    choices: [{ index: 0, delta: { reasoning_content: "Read it first.", tool_calls: [call] } }],
  };
  const chat = (body, response) =>
    events([body.messages.length === 2 ? thinksAndCalls : "It adds.", finished()])(body, response);
  for (const [name, sent] of [
    ["qwen3.6-35b-a3b", "Read it first."],
    ["devstral-small-2", undefined],
  ]) {
    const server = await startLlamaServer(chat, 4096, { "/v1/models": { data: [{ id: name, owned_by: "llamacpp" }] } });
    const flags = ["--model", `openai/${name}`, "--base-url", `${server.url}/v1`];
    expect(await keyhole(makeShop(), ["run", "What about double?", ...flags])).toMatchObject({ status: "answered" });
    expect(server.bodies("/v1/chat/completions").at(-1).messages[2].reasoning_content).toBe(sent);
  }
});
