import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyhole, trusted } from "../support/cli.js";
import { fence, lead, startResponder } from "../support/model.js";
import { calling, converse } from "../support/native.js";
import { doubleAs, makeShop, PRICES } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const QUESTION = "How is an amount doubled?";
const ANSWER = "done See src/prices.js::double";
const CART = 'import { double } from "./prices.js";\n\nexport function total(amount) {\n  return double(amount);\n}\n';

test("the model starts from the task, a map and the best code, and each request extends the one before", async () => {
  const tree = makeShop({ "src/cart.js": CART });
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...words], { cwd: tree.root });
  for (const words of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Price things"],
  ])
    git(...words);
  const { prompts, requests, ...report } = await lead(tree, QUESTION, [
    "search double\ngrep amount / 2",
    "open double\nopen src/cart.js:3-4\nopen src",
    "callers double\ncallees total\npath total double\nhistory double",
    ANSWER,
  ]);

  expect(report).toMatchObject({
    exitCode: 0,
    status: "answered",
    answer: "See src/prices.js::double",
    changedFiles: [],
  });
  expect(prompts[0]).toContain("amount + 2");
  expect(prompts[1]).toMatch(/src\/prices.js::double - [\s\S]*## src\/prices.js\n6 in half: return amount \/ 2/);
  expect(prompts[2]).toMatch(/amount \+ 2[\s\S]*## src\/cart.js\n@@ 3-4\n[\s\S]*cart.js\nprices.js/);
  expect(prompts[3]).toMatch(
    /callers double\nsrc\/cart.js::total[\s\S]*total\n-> src\/prices.js::double[\s\S]*Price things/,
  );
  expect(requests[3].messages.slice(0, 6)).toEqual(requests[2].messages);
  expect(report.telemetry).toMatchObject({
    actions: 9,
    resets: 0,
    sections: { map: expect.any(Number), results: expect.any(Number) },
  });
});

test("an installed dependency can be searched and opened, and not edited", async () => {
  const source = "export function padLeft(text) {\n  return text.padStart(8);\n}\n";
  const tree = makeShop({ "node_modules/pad/index.js": source, "node_modules/pad/README.md": "# Widths\nEight wide." });
  const { prompts } = await lead(
    tree,
    "Add padding",
    [
      "search padLeft in pad",
      "open pad/index.js::padLeft\nopen pad/README.md",
      `edit node_modules/pad/index.js\n${fence("export const a = 1;")}`,
    ],
    ["--max-steps", "4"],
    { env: { KEYHOLE_CACHE: makeTree().root } },
  );
  expect(prompts[1]).toContain("pad/index.js::padLeft");
  expect(prompts[2]).toMatch(/padStart\(8\)[\s\S]*Eight wide/);
  expect(prompts[3]).toContain("does not touch it");
  expect(tree.read("node_modules/pad/index.js")).toBe(source);
});

test("a wide query is refused with a hint, and a long output is paged", async () => {
  const many = (count) =>
    Array.from(
      { length: count },
      (_, n) => `export const price${n} = ${n}; // what the thing costs, before tax and with no discount at all`,
    ).join("\n");
  const tree = makeShop({ "data/a.js": many(300), "lib/b.js": many(100) });
  const server = await startResponder((messages) => {
    const last = messages.at(-1);
    if (last.includes("too wide")) return "grep price\\d in lib";
    return last.match(/: (read @\S+)\]/)?.[1] ?? (last.includes("lib/b.js:100: ") ? ANSWER : "grep price\\d");
  });
  expect(await keyhole(tree, ["run", QUESTION, ...server.flags])).toMatchObject({ status: "answered" });
  const prompts = server.bodies("/v1/chat/completions").map(({ messages }) => messages.at(-1).content);
  expect(prompts[1]).toContain(
    "too wide: 400 lines match. Use a longer pattern, or add one of `in data` (300), `in lib` (100)",
  );
  expect(prompts[1]).not.toContain("price0");
  expect(prompts[2]).toContain("price0");
  expect(prompts[2]).not.toContain("price60");
});

test("a user's hooks refuse one action and rewrite another's output, and get the model's words as text", async () => {
  const hooks = [
    { when: "before", actions: ["grep"], command: 'echo "not for $KEYHOLE_ARGUMENT"; exit 1' },
    { when: "after", actions: ["open"], command: 'sed s/amount/SUM/g "$KEYHOLE_OUTPUT_FILE"', replace: true },
  ];
  const tree = await trusted(makeShop({ "keyhole.json": JSON.stringify({ hooks }) }));
  const { prompts } = await lead(tree, QUESTION, ["grep $(touch owned)\nopen double", ANSWER]);
  expect(prompts[1]).toMatch(/not for \$\(touch owned\)[\s\S]*return SUM \+ 2/);
  expect(existsSync(join(tree.root, "owned"))).toBe(false);
});

test("a hook reads the whole of a long output, and can refuse the end of a turn", async () => {
  const hooks = [
    { when: "after", actions: ["run"], command: 'echo "found $(grep -x 2500 "$KEYHOLE_OUTPUT_FILE")"' },
    { when: "before", actions: ["done"], command: 'echo "Name the file."; echo "$KEYHOLE_ARGUMENT" | grep -q prices' },
  ];
  const tree = await trusted(makeShop({ "keyhole.json": JSON.stringify({ hooks }) }));
  const { prompts, ...report } = await lead(tree, QUESTION, ["run seq 5000", "done Somewhere.", ANSWER]);
  expect(prompts[1]).toMatch(/found 2500$/);
  expect(prompts[1]).not.toContain("\n2500\n");
  expect(prompts[2]).toBe("Name the file.");
  expect(report).toMatchObject({ status: "answered", answer: "See src/prices.js::double" });
});

test("a hook for an action that does not exist is an error", async () => {
  const tree = makeShop({
    "keyhole.json": JSON.stringify({ hooks: [{ when: "before", actions: ["eidt"], command: "false" }] }),
  });
  expect(await lead(await trusted(tree), QUESTION, [])).toMatchObject({
    exitCode: 2,
    error: expect.stringContaining('"eidt"'),
  });
});

test("a guess at a name in a real file gets the file's names", async () => {
  const { prompts } = await lead(makeShop(), QUESTION, ["open src/prices.js::twice", ANSWER]);
  expect(prompts[1]).toContain("src/prices.js has no twice. It has: double, half.");
});

test("a skill is named at first, sent only when asked for, and kept across a reset; so are the rules", async () => {
  const home = makeTree({ ".agents/skills/style/SKILL.md": "---\ndescription: House style\n---\nUse tabs." });
  const tree = makeShop({
    ".agents/skills/money/SKILL.md": "---\nname: money\ndescription: How to treat money\n---\nRound half to even.",
    "AGENTS.md": "The rule of the root.",
    "src/AGENTS.md": "The rule of the source.",
  });
  const { prompts } = await lead(
    tree,
    "What does `double` do?",
    ["skill money", "open double", ANSWER],
    ["--reset", "step"],
    { env: { HOME: home.root } },
  );
  expect(prompts[0]).toMatch(
    /rule of the root[\s\S]*rule of the source[\s\S]*skill money - How to treat money\nskill style - House style/,
  );
  expect(prompts[0]).not.toContain("Round half");
  for (const later of prompts.slice(1)) expect(later).toContain("Round half to even.");
  expect(prompts.join()).not.toContain("Use tabs");
});

test("ask returns an answer with locations and none of what it read, and its helper cannot edit", async () => {
  const tree = makeShop();
  const { requests, prompts, modelCalls } = await lead(tree, QUESTION, [
    "ask What does double return?",
    `open double\nedit double\n${doubleAs("0")}`,
    "open half",
    "done Two more than it is given: src/prices.js::double",
    ANSWER,
  ]);
  expect(requests.map(({ subAgent }) => subAgent !== undefined)).toEqual([false, true, true, true, false]);
  expect(prompts[2]).toMatch(/amount \+ 2[\s\S]*edit is not available/);
  expect(prompts[4]).toContain(
    "Answer: Two more than it is given: src/prices.js::double\nLocations: src/prices.js::double",
  );
  expect(JSON.stringify(requests[4].messages.slice(2))).not.toContain("amount + 2");
  expect(modelCalls).toBe(5);
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("--parallel has sub-agents ask the server at once", async () => {
  const waiting = [];
  const server = await startResponder(async (messages) => {
    if (messages[1].startsWith(`Task: ${QUESTION}`))
      return messages.length === 2 ? "ask What is one?\nask What is two?" : ANSWER;
    // Neither helper is answered until both have asked.
    await new Promise((release) => waiting.push(release) === 2 && waiting.map((one) => one()));
    return ANSWER;
  });
  expect(await keyhole(makeShop(), ["run", QUESTION, "--parallel", "2", ...server.flags])).toMatchObject({
    status: "answered",
    modelCalls: 4,
  });
});

test("--reset step starts each step clean, with the last result and the code in play", async () => {
  const { requests, prompts, resets } = await lead(
    makeShop(),
    QUESTION,
    ["open double", "callers half", ANSWER],
    ["--reset", "step"],
  );
  expect(requests.map(({ messages }) => messages.length)).toEqual([2, 2, 2]);
  expect(prompts[2]).toMatch(/How is an amount doubled\?[\s\S]*amount \+ 2[\s\S]*> callers half/);
  expect(resets).toBe(2);
});

test("with no sandbox, allow rules limit the commands that --yes lets run", async () => {
  const tree = await trusted(makeShop({ "keyhole.json": '{ "allow": ["echo"] }' }));
  const { prompts } = await lead(
    tree,
    "Add a thing",
    ["run echo hello\nrun touch a\nrun echo; touch b\nrun echo $(touch c)"],
    ["--max-steps", "2", "--no-sandbox"],
  );
  expect(prompts[1]).toContain("> run echo hello\nhello");
  expect(prompts[1].match(/not allowed/g)).toHaveLength(3);
  expect(["a", "b", "c"].filter((name) => existsSync(join(tree.root, name)))).toEqual([]);
});

test("a refused edit leaves the others of its reply, and its `done` does not end the turn", async () => {
  const tree = makeShop();
  const { prompts, status } = await lead(tree, "Tidy the prices", [
    `edit double\n${doubleAs("amount * 2")}\nedit half\n${fence("export function half( {")}\ndone`,
  ]);
  expect([prompts[1], status]).toEqual([expect.stringContaining("syntax error"), "interrupted"]);
  expect(tree.read("src/prices.js")).toBe(PRICES.replace("+ 2", "* 2"));
});

test("a file that changed after the model read it is not overwritten", async () => {
  const tree = makeShop();
  const theirs = `// The user's own line\n${PRICES}`;
  const server = await startResponder((messages) => {
    if (messages.length === 2) return "open double";
    tree.write("src/prices.js", theirs);
    return `edit double\n${doubleAs("amount * 2")}`;
  });
  await keyhole(tree, ["run", "Tidy double", "--max-steps", "3", ...server.flags]);
  expect(server.bodies("/v1/chat/completions")[2].messages.at(-1).content).toContain("has changed since you read it");
  expect(tree.read("src/prices.js")).toBe(theirs);
});

test("lines can be edited by number only once they have been shown", async () => {
  const tree = makeShop({ "rates.txt": Array.from({ length: 900 }, (_, at) => `row ${at + 1}\n`).join("") });
  const edit = `edit rates.txt:800-800\n${fence("row 8000", "")}`;
  const { prompts } = await lead(tree, "Tidy double", [edit, "open rates.txt:800-800", edit]);
  expect(prompts[1]).toContain("First read rates.txt:800-800");
  expect(tree.read("rates.txt")).toContain("row 799\nrow 8000\nrow 801");
});

test("no argument of a call ends the run", async () => {
  const odd = ["a\0b", "x".repeat(300), "src/prices.js/a", "("];
  const calls = odd.map((text) =>
    calling(
      ["read", { path: text }],
      ["grep", { pattern: text, glob: text }],
      ["grep", { path: text }],
      ["search", { query: "half", path: text }],
      ["bash", { command: text }],
      ["graph", { show: "history", symbol: text }],
      ["edit", { path: text, edits: [{ oldText: "a", newText: "b" }] }],
      ["delete", { path: text }],
    ),
  );
  const run = await converse(makeShop(), QUESTION, [...calls, "Nothing."], ["--window", "32768"]);
  expect([run.error, run.status]).toEqual([undefined, "answered"]);
});

test("delete says how to remove a folder, and leaves it", async () => {
  const tree = makeShop();
  const run = await converse(tree, QUESTION, [calling(["delete", { path: "src" }]), "Nothing."]);
  expect(run.results[0]).toContain("src is a folder");
  expect(tree.read("src/prices.js")).toContain("double");
});
