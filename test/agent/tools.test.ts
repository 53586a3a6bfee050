import { expect, test } from "vitest";
import { resolveCall } from "../../src/tools/calls.js";
import { calling, converse, FIX, replacing } from "../support/native.js";
import { makeShop, PRICES } from "../support/shop.js";

const edits = [{ oldText: "a", newText: "b" }];
const PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** End Patch";

test.each([
  ["read_file", { file_path: "a.py", offset: 0, limit: 10 }, "read", { path: "a.py", offset: 1, limit: 10 }],
  ["Read", { filePath: "a.py", offset: "5", limit: null }, "read", { path: "a.py", offset: 5 }],
  ["repo_browser.open_file", { path: "a.py", line_start: 3, line_end: 9 }, "read", { offset: 3, limit: 7 }],
  [
    "str_replace_editor",
    { command: "view", path: "a.py", view_range: [3, -1] },
    "read",
    { offset: 3, limit: undefined },
  ],
  ["list_directory", { path: "src" }, "read", { path: "src" }],
  [
    "edit",
    { file_path: "a.py", old_string: "a", new_string: "b", replace_all: true },
    "edit",
    { edits: [{ ...edits[0], all: true }] },
  ],
  ["edit", { path: "a.py", edits: JSON.stringify(edits) }, "edit", { edits }],
  ["edit", { path: "a.py", symbol: "f", code: "x" }, "edit", { path: "a.py::f", code: "x" }],
  ["file_editor", { command: "str_replace", path: "a.py", old_str: "a", new_str: "b" }, "edit", { edits }],
  [
    "file_editor",
    { command: "insert", path: "a.py", insert_line: 2, new_str: "b" },
    "edit",
    { afterLine: 2, code: "b" },
  ],
  ["file_editor", { command: "create", path: "a.py", file_text: "b" }, "write", { content: "b" }],
  ["search_replace", { file_path: "a.py", content: "<<<<<<< SEARCH" }, "edit", { body: "<<<<<<< SEARCH" }],
  ["apply_patch", { patchText: PATCH }, "edit", { patch: PATCH }],
  ["apply_patch", PATCH, "edit", { patch: PATCH }],
  ["container.exec", { cmd: ["bash", "-lc", "ls | wc"], timeout: 10000 }, "bash", { command: "ls | wc", seconds: 10 }],
  ["shell", { command: ["grep", "a b", "c"] }, "bash", { command: "grep 'a b' c" }],
  ["execute_bash", { command: "ls", timeout: 30 }, "bash", { seconds: 30 }],
  ["run_shell_command", { command: "npm start", is_background: true }, "bash", { isBackground: true }],
  ["glob", { pattern: "**/*.py" }, "grep", { glob: "**/*.py" }],
  ["grep_search", { pattern: "x", glob: "*.py" }, "grep", { pattern: "x", glob: "*.py" }],
  [
    "todo_write",
    { todos: [{ content: "a", status: "completed" }, { content: "b" }] },
    "plan",
    { steps: ["b"], finished: ["a"] },
  ],
  ["more", { tool: "rename", args: { from: "a", to: "b" } }, "rename", { from: "a", to: "b" }],
  ["callers", { name: "f" }, "graph", { show: "callers", symbol: "f" }],
])("%s %j is a call of ours", (name, given, ours, expected) => {
  const { tool, args } = resolveCall({ name, arguments: typeof given === "string" ? given : JSON.stringify(given) });
  expect([tool.name, args]).toMatchObject([ours, expected]);
});

test("edit makes several replacements or none, rewrites a symbol, takes a patch, and shows the lines as they are", async () => {
  const tree = makeShop();
  const both = (second) => [
    "edit",
    { path: "src/prices.js", edits: [...FIX[1].edits, { oldText: second, newText: "amount * 0.5" }] },
  ];
  const rewrite = [
    "edit",
    { path: "src/prices.js::half", code: "export function half(amount) {\n  return amount >> 1;\n}" },
  ];
  const patch = ["apply_patch", { patch: "*** Begin Patch\n*** Add File: notes.txt\n+Hello\n*** End Patch" }];
  const run = await converse(
    tree,
    "Make the tests pass",
    [calling(both("half(amount) {\n  return amount / 22;"), ["diff"], both("amount / 2"), rewrite, patch), "Done."],
    ["--window", "16384"],
  );
  expect(run.results[0]).toContain("amount / 2");
  expect(run.results[1]).toBe("You have changed nothing for this task. `git diff` shows earlier work.");
  expect(run.results[2]).toMatch(/@@ 1-\d\n.*\n {2}return amount \* 2;[\s\S]*amount \* 0.5/);
  expect(tree.read("src/prices.js")).toBe(PRICES.replace("+ 2", "* 2").replace("/ 2", ">> 1"));
  expect(run).toMatchObject({ status: "verified", changedFiles: ["notes.txt", "src/prices.js"] });
});

test("an edit's result names the callers that a new signature leaves behind", async () => {
  const cart = 'import { half } from "./prices.js";\n\nexport function share(amount) {\n  return half(amount);\n}\n';
  const edit = (parameters) =>
    converse(
      makeShop({ "src/cart.js": cart }),
      "Change half",
      [calling(replacing("src/prices.js", "half(amount)", `half(${parameters})`))],
      ["--max-steps", "1"],
    );
  expect((await edit("amount, rounding")).results[0]).toContain("src/cart.js::share");
  expect((await edit("amount, rounding = 0")).results[0]).not.toContain("src/cart.js");
});

test("rename lists the places that still hold the old name", async () => {
  const tree = makeShop({ "jobs.yml": "nightly: half\n" });
  const run = await converse(
    tree,
    "Rename half",
    [calling(["rename", { from: "half", to: "halve" }])],
    ["--max-steps", "1"],
  );
  expect(run.results[0]).toMatch(/The old name is still at:\n.*jobs.yml:1 `nightly: half`/);
  // The test file imports the name, and the rename has just updated it.
  expect(tree.read("test/prices.test.js")).toContain("halve(6)");
  expect(run.results[0]).not.toContain("a signature that has changed");
});

test("a root that the model made up is dropped from a path, but a real folder elsewhere is not taken for the tree", async () => {
  const [tree, other] = [makeShop(), makeShop()];
  const calls = [
    ["read", { path: "/no/such/root/src/prices.js::double" }],
    replacing("/no-such-testbed/src/prices.js", "amount + 2", "amount * 2"),
    replacing(`${other.root}/src/prices.js`, "amount / 2", "0"),
    ["read", { path: "/etc/package.json" }],
  ];
  const run = await converse(tree, "Fix double", [calling(...calls), "Done."]);
  expect(run.results[0]).toContain("amount + 2");
  expect(run.log.filter(({ type }) => type === "result").map(({ isError }) => isError === true)).toEqual([
    false,
    false,
    true,
    true,
  ]);
  expect([tree.read("src/prices.js"), other.read("src/prices.js")]).toEqual([
    PRICES.replace("amount + 2", "amount * 2"),
    PRICES,
  ]);
});

test("a script in /tmp can be written, edited, read and run, and is no change to the tree", async () => {
  const path = `/tmp/keyhole-test-${process.pid}.js`;
  const calls = [
    ["write", { path, content: "console.log(6 * 6)\n" }],
    replacing(path, "6 * 6", "6 * 7"),
    ["read", { path }],
    ["bash", { command: `node ${path}` }],
  ];
  const run = await converse(makeShop(), "What is six times seven?", [calling(...calls), "42"]);
  expect(run.results.slice(2)).toEqual([expect.stringContaining("6 * 7"), "42"]);
  expect(run).toMatchObject({ status: "answered", changedFiles: [] });
});

test("a plan is shown, its next item starts a fresh episode in a small window, and it does not hold the turn open", async () => {
  const replies = [
    calling(["plan", { steps: ["Read double", "Read half"] }]),
    calling(["plan", { done: 1 }]),
    "Enough.",
  ];
  const small = await converse(makeShop(), "Look around", replies, ["--window", "4096"]);
  expect(small).toMatchObject({
    status: "answered",
    resets: 1,
    plan: [{ done: true }, { text: "Read half", done: false }],
  });
  expect(small.requests[2].messages[1].content).toContain("Still to do:\n2. Read half");
  expect(await converse(makeShop(), "Look around", replies, ["--window", "32768"])).toMatchObject({ resets: 0 });
});
