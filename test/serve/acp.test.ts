import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { fence, startResponder } from "../support/model.js";
import { doubleAs, makeShop, PRICES } from "../support/shop.js";
import { makeTree } from "../support/tree.js";
import { script, startEditor } from "./editor.js";

const SOUND = PRICES.replace("amount + 2", "amount * 2");
const PLAN = "plan\n1. Swap the factors in src/prices.js::double\n2. Look over src/prices.js::half";
const ANSWER = "done It halves, in src/prices.js::half";
const ofKind = (cards, wanted: string) => cards.filter(({ kind }) => kind === wanted);
const diff = (root: string, oldText: string, newText: string) => [
  { type: "diff", path: join(root, "src/prices.js"), oldText, newText },
];
const never = () => new Promise(() => {});
/** Tests that take no time, for a run whose proof is not the point. */
const QUICK = ["--test", "exit 0"];

test("a fix asks first, is taken back if cancelled at its diff, and goes on with the next message", async () => {
  const tree = makeShop();
  const editor = await startEditor(script([doubleAs("amount * 2")]), { KEYHOLE_LEAD: "harness" });
  const session = await editor.open(tree.root);

  const refused = await session.prompt("double is wrong", { choose: () => "reject_once" });
  expect(refused.message).toContain("not approved");

  const cancelled = await session.prompt("double is wrong", {
    choose: ({ kind }) => (kind === "edit" ? session.cancel().then(never) : "allow_always"),
  });
  expect(cancelled).toMatchObject({
    stopReason: "cancelled",
    asked: [{ title: expect.stringContaining("try edits") }, { content: diff(tree.root, PRICES, SOUND) }],
    thoughts: expect.stringContaining("amount * 2"),
  });
  expect(tree.read("src/prices.js")).toBe(PRICES);
  expect(ofKind(cancelled.cards, "edit")).toMatchObject([{ status: "failed" }]);
  expect(ofKind(cancelled.cards, "read")[0].locations).toEqual([{ path: join(tree.root, "src/prices.js"), line: 1 }]);
  expect(cancelled.cards[1]).toMatchObject({ title: "Run the whole suite", status: "failed" });
  expect(cancelled.usage).toMatchObject([{ size: 4096 }, { size: 4096 }]);
  expect(cancelled.usage[1].used).toBeGreaterThan(cancelled.usage[0].used);

  const fixed = await session.prompt("continue");
  expect(fixed).toMatchObject({ stopReason: "end_turn", asked: [{ kind: "edit" }] });
  expect(fixed.message).toContain("**verified**");
  expect(fixed.cards.filter(({ status }) => status !== "completed")).toEqual([]);
  expect(ofKind(fixed.cards, "edit")).toMatchObject([
    { status: "completed", content: diff(tree.root, PRICES, SOUND), locations: [{ line: 2 }] },
  ]);
  expect(tree.read("src/prices.js")).toBe(SOUND);
});

test("settings, plans, commands and edits are each asked about, and the plan is followed", async () => {
  const tree = makeShop({ "keyhole.json": JSON.stringify({ allow: ["echo trusted"] }) });
  const replies = [
    "plan\n1. Rewrite it all\n2. Hope",
    { when: "smaller steps", reply: PLAN },
    `edit double\n${doubleAs("0")}`,
    { when: "The user declined that edit", reply: "run echo trusted\nrun echo made > made.txt\nrun echo unwanted" },
    `edit double\n${doubleAs("2 * amount")}\ntick 1`,
    "tick 2\ndone Swapped them.",
    "done Swapped them.",
  ];
  const session = await (await startEditor([...script(replies), ...QUICK, "--no-sandbox"])).open(tree.root);
  const choose = (call) =>
    /Rewrite it all|return 0|unwanted/.test(JSON.stringify(call)) ? "reject_once" : "allow_once";

  const first = await session.prompt("Tidy the prices", { choose });
  expect(first.asked.map(({ kind }) => kind)).toEqual(["other", "think"]);
  expect(first).toMatchObject({ stopReason: "end_turn", message: expect.stringContaining("plan was not followed") });

  const { asked, cards, plans, message } = await session.prompt("Take smaller steps", { choose });
  expect(asked.map(({ title }) => title)).toEqual([
    "Follow this plan?",
    expect.stringContaining("try edits"),
    "Edit src/prices.js",
    "echo made > made.txt",
    expect.stringMatching(/^\w+ made.txt$/),
    "echo unwanted",
    "Edit src/prices.js",
  ]);
  expect(cards.filter(({ title }) => title.includes("echo")).map(({ status }) => status)).toEqual([
    "completed",
    "completed",
    "failed",
  ]);
  expect(ofKind(cards, "edit")).toMatchObject([
    { status: "failed" },
    { status: "completed", content: [{ path: join(tree.root, "made.txt"), oldText: null, newText: "made\n" }] },
    { status: "completed", content: diff(tree.root, PRICES, tree.read("src/prices.js")) },
  ]);
  expect(plans).toEqual([
    ["pending", "pending"],
    ["in_progress", "pending"],
    ["completed", "in_progress"],
    ["completed", "completed"],
  ]);
  expect(message).toContain("Swapped them.");
});

test("with --yes nothing is asked, and reads and edits show, and a limit is the reason to stop", async () => {
  const tree = makeShop({ "src/prices.js": SOUND });
  const cwd = join(makeTree().root, "link");
  symlinkSync(tree.root, cwd);
  const replies = ["grep amount / 2\nopen half\nopen nothing", `edit double\n${doubleAs("0")}`];
  const editor = await startEditor([...script(replies), "--yes"], { KEYHOLE_MAX_STEPS: "2" });
  const { asked, cards, message, stopReason } = await (await editor.open(cwd)).prompt("Tidy the prices");

  const [path, broken] = [join(cwd, "src/prices.js"), SOUND.replace("amount * 2", "0")];
  expect(asked).toEqual([]);
  expect(cards.filter(({ kind }) => kind !== "execute")).toMatchObject([
    { kind: "search", status: "completed", locations: [{ path, line: 6 }] },
    { kind: "read", status: "completed", locations: [{ path, line: 5 }] },
    { kind: "read", status: "failed" },
    { kind: "edit", status: "completed", content: diff(cwd, SOUND, broken) },
  ]);
  expect([stopReason, message]).toEqual(["max_turn_requests", expect.stringContaining("**stopped**")]);

  const frugal = await startEditor(script(replies), { KEYHOLE_MAX_TOKENS: "10" });
  expect((await (await frugal.open(cwd)).prompt("Look around")).stopReason).toBe("max_tokens");
});

test("the model's question is a form where the editor has them, and otherwise ends the turn", async () => {
  const flags = script([{ when: "Cents, always", reply: "done Cents it is." }, "ask_user Cents or euros?"]);
  const forms = [];
  const editor = await startEditor(
    flags,
    {},
    { fillIn: (form) => forms.push(form) && { action: "accept", content: { answer: "Cents, always" } } },
  );
  expect((await (await editor.open(makeShop().root)).prompt("Which unit?")).message).toContain("Cents it is.");
  expect(forms).toMatchObject([{ mode: "form", message: "Cents or euros?" }]);

  const plain = await (await startEditor(flags)).open(makeShop().root);
  expect(await plain.prompt("Which unit?")).toMatchObject({ stopReason: "end_turn", message: "Cents or euros?\n\n" });
  expect((await plain.prompt("Cents, always")).message).toContain("Cents it is.");
});

test("mentions and attachments reach the model, secrets do not, and a later process loads the session", async () => {
  const tree = makeShop({ ".env": "PASSWORD=hunter2\n" });
  const prompts = [];
  const { flags } = await startResponder((messages) => prompts.push(messages.join("\n")) && ANSWER);
  const uri = (path: string) => pathToFileURL(join(tree.root, path)).href;
  const editor = await startEditor(flags);
  expect(editor.greeting.agentCapabilities).toMatchObject({ promptCapabilities: { embeddedContext: true } });
  const session = await editor.open(tree.root);

  const { message } = await session.prompt([
    "This one halves?",
    { type: "resource_link", name: "prices.js", uri: uri("src/prices.js") },
    { type: "resource", resource: { uri: "untitled:1", text: "@half\nscratch" } },
    { type: "resource", resource: { uri: uri(".env"), text: tree.read(".env") } },
    { type: "image", data: "", mimeType: "image/png" },
  ]);
  expect(message).toMatch(/\.env may hold secrets[\s\S]*reads only text[\s\S]*It halves/);
  expect(prompts[0]).toContain("return amount / 2;");
  expect(prompts[0]).toContain(fence("@half\nscratch", ""));
  expect(prompts[0]).not.toContain("hunter2");
  expect(await editor.quit()).toBe(0);

  const later = await startEditor(flags);
  const again = later.sessionNamed(session.id);
  expect(await again.load(tree.root)).toMatchObject({
    user: expect.stringContaining("This one halves? `src/prices.js`"),
    message: expect.stringContaining("It halves"),
  });
  await again.prompt("And why is that?");
  expect(prompts.at(-1)).toContain("It halves");
  await expect(later.sessionNamed("unknown").load(tree.root)).rejects.toThrow("not found");
  await expect(later.open("relative")).rejects.toThrow("absolute path");
});

test("sessions are apart, and outlive a bad setting, a cancelled reply and a lost model", async () => {
  const [one, other] = [makeShop({ "keyhole.json": '{"windw": 1}' }), makeShop()];
  const slow = { when: "slowly", reply: "", delayMs: 600_000 };
  const editor = await startEditor(script([slow, { when: "What does half", reply: ANSWER }]));
  const [first, second] = [await editor.open(one.root), await editor.open(other.root)];

  let waiting: Promise<object>;
  await new Promise((onUpdate) => {
    waiting = second.prompt("What does double do, slowly?", { onUpdate });
  });
  expect((await first.prompt("What does half do?")).message).toContain('Did you mean "window"?');
  one.remove("keyhole.json");
  expect((await first.prompt("What does half do?")).message).toContain("It halves");
  await second.cancel();
  expect(await waiting).toMatchObject({ stopReason: "cancelled" });

  const lost = await first.prompt("What does half do with zero?");
  expect(lost).toMatchObject({
    stopReason: "end_turn",
    message: expect.stringMatching(/no reply left[\s\S]*continue/),
  });
  expect((await first.prompt("continue")).message).toContain("It halves");
  await editor.agent.request("session/close", { sessionId: first.id });
  await expect(first.prompt("What now?")).rejects.toThrow("not found");
});

test("when the editor goes away mid-step, that step is taken back and the process ends", async () => {
  const tree = makeShop();
  const editor = await startEditor([...script(["run echo 'throw 0;' >> src/prices.js"]), ...QUICK]);
  const session = await editor.open(tree.root);
  let onTrial = "";
  const choose = ({ kind }) => {
    if (kind !== "edit") return "allow_once";
    onTrial = tree.read("src/prices.js");
    return editor.quit().then(never);
  };
  await session.prompt("Tidy the prices", { choose }).catch(() => {});
  expect(await editor.quit()).toBe(0);
  expect(onTrial).toContain("throw 0;");
  expect(tree.read("src/prices.js")).toBe(PRICES);
});
