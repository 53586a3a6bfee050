import { chmodSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { formatCommands } from "../../src/verify/formatters.js";
import { keyhole, start, trusted } from "../support/cli.js";
import { fence, lead } from "../support/model.js";
import { doubleAs, makeShop, PRICES, scripted, scriptedModel } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const TASK = "Make the tests pass";
const FIXED = PRICES.replace("amount + 2", "amount * 2");
const FIX = `edit double\n${doubleAs("amount * 2")}`;
const fix = (tree, ...flags: string[]) => keyhole(tree, ["run", TASK, ...scripted([doubleAs("amount * 2")]), ...flags]);

function inGit(tree) {
  const git = (...args: string[]) => execaSync("git", args, { cwd: tree.root }).stdout;
  git("init", "--quiet");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  git("add", ".");
  git("commit", "--quiet", "--message", "Start");
  return git;
}

test("a dry run prints a patch that git applies, and leaves nothing to undo or to remember", async () => {
  const tree = makeShop();
  const replies = [`${FIX}\ncreate lib/new.js\n${fence("export const one = 1;")}\ndone`];
  const { stdout, exitCode } = await start(tree, [
    "run",
    TASK,
    ...scriptedModel(replies),
    "--lead",
    "model",
    "--dry-run",
  ]);
  expect(exitCode).toBe(0);
  expect(tree.read("src/prices.js")).toBe(PRICES);
  expect(existsSync(join(tree.root, "lib"))).toBe(false);
  expect((await keyhole(tree, ["undo"])).exitCode).toBe(2);
  expect((await keyhole(tree, ["memory", "list", "--kind", "fix"])).entries).toEqual([]);
  expect(await keyhole(tree, ["diff"])).toMatchObject({ applied: false, diff: `${stdout}\n` });

  execaSync("git", ["apply"], { cwd: tree.root, input: `${stdout}\n` });
  expect(tree.read("src/prices.js")).toBe(FIXED);
});

test.each(["SIGINT", "SIGKILL"])("a dry run that meets %s is taken back too", async (signal) => {
  const tree = makeShop();
  const replies = [`create lib/new.js\n${fence("export const one = 1;")}`, { reply: "done", delayMs: 60_000 }];
  const child = start(tree, ["run", "Add one", ...scriptedModel(replies), "--dry-run"]);
  await expect.poll(async () => (await keyhole(tree, ["diff"])).applied, { timeout: 60_000 }).toBe(true);
  child.kill(signal);
  await child;
  if (signal === "SIGKILL") expect((await keyhole(tree, ["resume", "--yes"])).error).toContain("previewed");
  expect(existsSync(join(tree.root, "lib"))).toBe(false);
});

test("--commit leaves the user's staged and unstaged work as it was, even in the same file", async () => {
  const tree = makeShop({ "notes.txt": "old\n" });
  const git = inGit(tree);
  tree.write("notes.txt", "staged\n");
  tree.write("src/prices.js", `${PRICES}// staged\n`);
  git("add", ".");
  tree.write("src/prices.js", `${PRICES}// staged\n// unstaged\n`);
  tree.write("draft.txt", "untracked\n");

  const { commit } = await fix(tree, "--commit");
  const changedLines = (...args: string[]) => git("diff", ...args).match(/^[+-](?![+-]).*/gm);
  expect(git("log", "-1", "--format=%H %s")).toBe(`${commit} ${TASK}`);
  expect(changedLines("HEAD~", "HEAD")).toEqual(["-  return amount + 2;", "+  return amount * 2;"]);
  expect(changedLines("--cached")).toEqual(["-old", "+staged", "+// staged"]);
  expect(changedLines()).toEqual(["+// unstaged"]);
  expect(git("status", "--short")).toContain("?? draft.txt");
});

test("--commit makes no commit, and warns, once the user has switched branches", async () => {
  const tree = makeShop();
  const git = inGit(tree);
  const report = await fix(tree, "--commit", "--no-sandbox", "--test", "git switch --quiet -C spike; node --test");
  expect(report).toMatchObject({ status: "verified", stderr: expect.stringContaining("is now on spike") });
  expect([report.commit, git("rev-list", "--count", "--all"), tree.read("src/prices.js")]).toEqual([
    undefined,
    "1",
    FIXED,
  ]);
});

test("--commit takes new and deleted files from a tree inside the repository, and converts line ends as git would", async () => {
  const outer = makeTree({
    ".gitattributes": "* text=auto\n",
    "app/a.js": "export const a = 1;\r\n",
    "app/old.js": "export {};\n",
  });
  const git = inGit(outer);
  const edit = `edit a.js\n<<<<<<< SEARCH\nexport const a = 1;\n=======\nexport const a = 2;\n>>>>>>> REPLACE`;
  const replies = [
    `${edit}\ncreate new é.js\n${fence("export const b = 1;")}\ndelete old.js\ndone`.replace("new é", "./new é"),
  ];
  const { status } = await lead(
    { root: join(outer.root, "app") },
    "Add b",
    [...replies, "done"],
    ["--commit", "--repo", "."],
  );
  expect(status).toBe("unverified");
  expect(git("-c", "core.quotePath=false", "show", "--name-status", "--no-renames", "--format=")).toBe(
    "M\tapp/a.js\nA\tapp/new é.js\nD\tapp/old.js",
  );
  expect(git("show", "HEAD:app/a.js")).toBe("export const a = 2;");
  expect(git("status", "--short")).toBe("");
});

test("--commit makes no commit of a fix to lines that the user has not committed, and needs a repository", async () => {
  const tree = makeShop({ "src/prices.js": PRICES.replace("+ 2", "+ 1") });
  expect(await fix(tree, "--commit")).toMatchObject({ exitCode: 2, error: expect.stringContaining("cannot commit") });
  const git = inGit(tree);
  tree.write("src/prices.js", PRICES);
  const report = await fix(tree, "--commit");
  expect(report).toMatchObject({ status: "verified", stderr: expect.stringContaining("your uncommitted work") });
  expect(report.commit).toBeUndefined();
  expect(git("rev-list", "--count", "HEAD")).toBe("1");
});

const formatting = (from: string, to: string) =>
  trusted(
    makeShop({
      "keyhole.json": '{ "formatter": "node format.cjs" }',
      "format.cjs": `const fs = require("fs");
        for (const file of process.argv.slice(2)) fs.writeFileSync(file, fs.readFileSync(file, "utf8").replaceAll("${from}", "${to}"));`,
    }),
  );

test("--format runs the formatter on the changed files, and undo takes that back too", async () => {
  const tree = await formatting("  ", "\\t");
  expect(await fix(tree, "--format")).toMatchObject({ status: "verified", changedFiles: ["src/prices.js"] });
  expect(tree.read("src/prices.js")).toBe(FIXED.replaceAll("  ", "\t"));
  await keyhole(tree, ["undo"]);
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("formatting that breaks a test is taken back", async () => {
  const tree = await formatting("/ 2", "/ 3");
  expect((await fix(tree, "--format")).stderr).toMatch(/taken back.*half of six/);
  expect(tree.read("src/prices.js")).toBe(FIXED);
});

test("each file goes to the formatter that the project uses for its kind", () => {
  const tree = makeTree({ "package.json": '{ "devDependencies": { "prettier": "3" } }', "ruff.toml": "" });
  expect(formatCommands(tree, ["-a b.ts", "a.py", "a.go", "a.rb"])).toEqual([
    expect.stringMatching(/prettier --write .* ['"]\.\/-a b\.ts['"]$/),
    expect.stringMatching(/ruff format .* \.\/a\.py$/),
    "gofmt -w ./a.go",
  ]);
});

test("undo takes back what a command deleted, made and changed", async () => {
  const tree = makeShop({
    "tool.sh": "rm tool.sh; echo 1 > new.txt; echo 2 >> notes.txt",
    "notes.txt": "mine\n",
  });
  chmodSync(join(tree.root, "tool.sh"), 0o755);
  const { changedFiles } = await lead(tree, TASK, ["run sh tool.sh", `${FIX}\ndone`]);
  expect(changedFiles).toEqual(["new.txt", "notes.txt", "src/prices.js", "tool.sh"]);
  await keyhole(tree, ["undo"]);
  expect(tree.read("notes.txt")).toBe("mine\n");
  expect(statSync(join(tree.root, "tool.sh")).mode & 0o777).toBe(0o755);
  expect(existsSync(join(tree.root, "new.txt"))).toBe(false);
});

test("in a fix, a command that changes a test is taken back", async () => {
  const tree = makeShop();
  const { prompts } = await lead(tree, TASK, ["run rm test/prices.test.js", `${FIX}\ndone`]);
  expect(prompts[1]).toContain("What the command changed was taken back");
  expect(tree.read("test/prices.test.js")).toContain("double of five");
});
