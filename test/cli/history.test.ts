import { appendFileSync, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { commitAll, git } from "../support/git.js";
import { doubleAs, makeShop, PRICES, scripted } from "../support/shop.js";
import { makeTree } from "../support/tree.js";
import { startViewer } from "../support/viewer.js";

const FILE = "src/prices.js";
/** No repair of one token gets there, so the model's candidate is the only one that has this text. */
const FIX = "Math.abs(amount) * 2";
const FIXED = PRICES.replace("amount + 2", FIX);

const apply = (tree) => keyhole(tree, ["apply", "--target", "double"], { input: doubleAs(FIX) });

/** The flags for tests that first run a command, but only while the file holds the model's candidate. */
const whileOnTrial = (command: string) => ["--test", `if grep -q abs ${FILE}; then ${command}; fi; node --test`];

/** Kills a run while its fix is being tested. */
async function killOnTrial(tree) {
  const child = start(tree, ["run", "Fix double", ...scripted([doubleAs(FIX)]), ...whileOnTrial("sleep 60")]);
  await expect.poll(() => tree.read(FILE), { timeout: 100_000 }).toBe(FIXED);
  child.kill("SIGKILL");
  await child;
}

test("undo and redo move only Keyhole's lines, and diff tells whether they are in the tree", async () => {
  const tree = makeShop();
  const { runId } = await apply(tree);
  expect(statSync(join(tree.root, ".keyhole")).mode & 0o777).toBe(0o700);
  tree.write(FILE, `// Mine.\n${FIXED}`);
  expect(await keyhole(tree, ["undo"])).toMatchObject({ exitCode: 0, runId, restored: [FILE] });
  expect(tree.read(FILE)).toBe(`// Mine.\n${PRICES}`);
  expect(await keyhole(tree, ["redo"])).toMatchObject({ exitCode: 0, runId, restored: [FILE] });
  expect(tree.read(FILE)).toBe(`// Mine.\n${FIXED}`);

  expect(await keyhole(tree, ["diff"])).toMatchObject({ applied: true, changedFiles: [FILE] });
  tree.write(FILE, PRICES);
  expect(await keyhole(tree, ["diff"])).toMatchObject({ applied: false, changedFiles: [FILE] });
});

test("a damaged byte of a journalled file never reaches the tree", async () => {
  const tree = makeShop({ [FILE]: `// Pay 1200\n${PRICES}` });
  await apply(tree);
  const bytes = readFileSync(join(tree.root, ".keyhole/memory.db"));
  bytes.write("Pay 7", bytes.indexOf("Pay 1200"));
  tree.write(".keyhole/memory.db", bytes);

  expect(await keyhole(tree, ["undo"])).toMatchObject({ exitCode: 1, restored: [], left: [FILE], damaged: [FILE] });
  expect(tree.read(FILE)).toBe(`// Pay 1200\n${FIXED}`);
  expect(await keyhole(tree, ["diff"])).toMatchObject({ error: expect.stringContaining("damaged") });
  expect(await keyhole(tree, ["runs"])).toMatchObject({ runs: [{ status: "applied", changedFiles: [FILE] }] });
});

test("a wrong edit goes although a formatter ran over it and the user appended a line", async () => {
  const tree = makeShop();
  const format = `sed 's/)\\*7/) * 7/' ${FILE} > .new; mv .new ${FILE}; until grep -q Mine ${FILE}; do sleep 0.1; done`;
  const flags = [...scripted([doubleAs("Math.abs(amount)*7")]), ...whileOnTrial(format), "--max-steps", "2"];
  const report = keyhole(tree, ["run", "Fix double", ...flags]);
  await expect.poll(() => tree.read(FILE), { timeout: 100_000 }).toContain("Math.abs(amount) * 7");
  appendFileSync(join(tree.root, FILE), "// Mine.\n");
  expect(await report).toMatchObject({ exitCode: 1, changedFiles: [] });
  expect(tree.read(FILE)).toBe(`${PRICES}// Mine.\n`);
});

test("a killed run outlasts the viewer, and its fix stays once the user has committed it", async () => {
  const tree = commitAll(makeShop());
  await apply(tree);
  await keyhole(tree, ["undo"]);
  const viewer = await startViewer(tree);
  await viewer.ask("findings");
  // The last process to close a database deletes its log, unless the viewer's lock is still there.
  await keyhole(tree, ["search", "double"]);
  expect(existsSync(join(tree.root, ".keyhole/memory.db-wal"))).toBe(true);
  await killOnTrial(tree);
  expect((await viewer.ask("state")).runs).toMatchObject([{ status: "killed" }, { status: "undone" }]);
  viewer.child.kill("SIGINT");
  await viewer.child;
  const { runs } = await keyhole(tree, ["runs"]);
  expect(runs).toMatchObject([{ task: "Fix double" }, { kind: "apply" }]);

  git(tree, "commit", "-am", "Fix double");
  const { stderr } = await keyhole(tree, ["undo", runs[1].runId]);
  expect(stderr).toContain(`${FILE}, since you have staged or committed it`);
  expect(tree.read(FILE)).toBe(FIXED);
});

test("resume runs a stored command only for the user who made the run, or after trust", async () => {
  // What a test run writes is taken back, unless it is ignored.
  const tree = makeShop({ ".gitignore": "ran\n" });
  const flags = [...scripted([]), "--max-steps", "1"];
  await keyhole(tree, ["run", "Fix double", ...flags, "--test", "touch ran; node --test"]);
  const resume = async (options) => {
    rmSync(join(tree.root, "ran"), { force: true });
    return { ...(await keyhole(tree, ["resume", ...flags], options)), ran: existsSync(join(tree.root, "ran")) };
  };
  expect(await resume({})).toMatchObject({ ran: true });

  const other = { env: { XDG_CONFIG_HOME: makeTree().root } };
  await keyhole(tree, ["trust"], other);
  await keyhole(tree, ["trust", "--revoke"], other);
  const error = expect.stringContaining('"test": "touch ran; node --test"');
  expect(await resume(other)).toMatchObject({ ran: false, exitCode: 2, error });
  await keyhole(tree, ["trust"], other);
  expect(await resume(other)).toMatchObject({ ran: true });
});
