import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { openProject } from "../../src/index.js";
import { CLI, environment, keyhole, start } from "../support/cli.js";
import { calling, converse, nativeScript } from "../support/native.js";
import { eventsOf, makeShop } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const model = (...replies) => ["--model", nativeScript(replies)];
const firstPrompt = (tree, { runId }) => JSON.stringify(eventsOf(tree, runId, "prompt")[0].messages);

test("piped input joins the task, and a pipe that stays silent is not waited for", async () => {
  const tree = makeShop();
  const input = "-old\n+@new/thing\n";
  const flags = model({ when: "this diff?\n\n```\n-old\n+@new/thing\n```", reply: "Nothing is wrong." });
  expect(await keyhole(tree, ["run", "What is wrong with this diff?", ...flags], { input })).toMatchObject({
    answer: "Nothing is wrong.",
  });

  const options = { cwd: tree.root, env: environment(tree), stdin: "pipe" };
  const { stdout, stderr } = await execa(process.execPath, [CLI, "-p", "Hello", ...model("Hi.")], options);
  expect(stdout).toBe("Hi.");
  expect(stderr).toContain("Nothing came on standard input");
});

test("a bare message is a task, a bare word is not, and --continue goes on from the last run", async () => {
  const tree = makeShop();
  expect(await keyhole(tree, ["What is half?", ...model("A divider.")])).toMatchObject({ answer: "A divider." });
  const next = await keyhole(tree, ["run", "--continue", "Sure?", ...model("Yes.")]);
  expect(firstPrompt(tree, next)).toMatch(/What is half\?.*A divider.*Sure\?/);
  expect((await keyhole(tree, ["serach"])).error).toContain("Did you mean search");
  expect((await keyhole(tree, ["--yes", "undo"])).error).toContain("before its flags");
});

test("the help starts with examples, and groups the commands", async () => {
  const { stdout } = await start(makeTree(), ["--help"]);
  expect(stdout).toMatch(/^Examples:[\s\S]*\nWork:\n +chat[\s\S]*\nSet up:\n +init[\s\S]*\nMeasure and train:\n +seed/);
});

const PACKAGES = {
  "keyhole.json": "{}",
  "AGENTS.md": "Root rule.",
  "src/index.js": "export const top = 1;\n",
  "packages/api/AGENTS.md": "Api rule.",
  "packages/api/src/index.js": "export const inner = 2;\n",
  "packages/web/CLAUDE.md": "Web rule.",
  "packages/web/page.js": "export const page = 3;\n",
};

test("paths count from the current folder first, and then from the root", async () => {
  const tree = makeTree(PACKAGES);
  const there = { cwd: join(tree.root, "packages/api") };
  const named = await keyhole(tree, ["run", "Explain", "--file", "src/index.js", ...model("Done.")], there);
  expect(firstPrompt(tree, named)).toContain("inner = 2");
  await keyhole(tree, ["run", "Compare @src/index.js and @packages/web/page.js", ...model("Done.")], there);
  expect((await keyhole(tree, ["runs"])).runs[0].task).toBe(
    "Compare `packages/api/src/index.js` and `packages/web/page.js`",
  );
  expect(JSON.stringify(await keyhole(tree, ["graph", "outline", "src/index.js"], there))).toContain("inner");
});

test("all the rules that apply hold: the user's, the root's, and those of each package as it is entered", async () => {
  const tree = makeTree({
    ...PACKAGES,
    ".keyhole/config/keyhole/AGENTS.md": "Own rule.",
    "docs/rules.md": "Linked rule.",
  });
  symlinkSync("../docs/rules.md", join(tree.root, "src/AGENTS.md"));
  const reading = (path) => calling(["read", { path }]);
  const replies = [reading("packages/web/page.js"), reading("src/index.js"), reading("packages/web/page.js"), "Done."];
  const { requests } = await converse(tree, "Explain inner", replies, ["--file", "packages/api/src/index.js"]);
  expect(JSON.stringify(requests[0].messages)).toMatch(/Own rule.*Root rule.*Api rule/);
  const rules = JSON.stringify(requests.at(-1).messages).match(/[A-Z]\w+ rule\./g);
  expect(rules.sort()).toEqual(["Api rule.", "Linked rule.", "Own rule.", "Root rule.", "Web rule."]);
});

test.each([
  [undefined, 'needs the option "confirm"'],
  [{ confirm: () => true, settings: { windw: 1 } }, '"windw" is not a setting. Did you mean "window"?'],
  [{ confirm: () => true, window: 1 }, 'Put it in "settings"'],
  [{ confirm: () => true, dryRun: "yes" }, 'The option "dryRun" is not valid'],
])("the library refuses the options %j", async (options, message) => {
  const running = openProject(makeTree().root).run("Fix it", options);
  await expect(running).rejects.toMatchObject({ name: "KeyholeError", message: expect.stringContaining(message) });
});
