import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { lockTree } from "../../src/memory/memory.js";
import { CLI, keyhole } from "../support/cli.js";
import { doubleAs, makeShop, PRICES, scripted } from "../support/shop.js";

const MEMORY = ".keyhole/memory.db";
const PAGE = 4096;
const DATABASE = JSON.stringify(new URL("../../dist/store/database.js", import.meta.url).href);

/** Runs SQL in a process that is then killed, which leaves what it wrote in the write-ahead log. */
function runAndDie(tree, sql: string) {
  const program = `import { Database } from ${DATABASE};
    new Database(${JSON.stringify(MEMORY)}).exec(${JSON.stringify(sql)});
    process.kill(process.pid, "SIGKILL");`;
  return execa(process.execPath, ["--input-type=module", "--eval", program], { cwd: tree.root, reject: false });
}

function filesLike(tree, pattern: RegExp) {
  const folder = join(tree.root, ".keyhole");
  const names = readdirSync(folder).filter((name) => pattern.test(name));
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(folder, name), "base64")]));
}

const applyFix = (tree) => keyhole(tree, ["apply", "--target", "double"], { input: doubleAs("amount * 2") });

/** Applies an edit, then spoils the stored bytes around the first copy of a text. Returns the damaged file. */
async function applyAndSpoil(tree, text: string, spoil: (bytes: Buffer, at: number) => void) {
  tree.write("src/prices.js", PRICES);
  await applyFix(tree);
  await runAndDie(tree, "PRAGMA wal_checkpoint(TRUNCATE)");
  const bytes = readFileSync(join(tree.root, MEMORY));
  spoil(bytes, bytes.indexOf(text));
  tree.write(MEMORY, bytes);
  return bytes.toString("base64");
}

const wipePage = (bytes: Buffer, at: number) => bytes.fill(0xaa, at - (at % PAGE), at - (at % PAGE) + PAGE);
const setAside = (tree) => Object.values(filesLike(tree, /corrupt-\d+$/));

test("every command refuses a newer memory.db and leaves it and its log byte for byte", async () => {
  const tree = makeShop();
  await applyFix(tree);
  await runAndDie(tree, "PRAGMA user_version = 99");
  const before = filesLike(tree, /^memory.db(-wal)?$/);
  expect(before["memory.db-wal"]).not.toBe("");

  const commands = [["runs"], ["undo"], ["index"], ["memory", "add", "x"], ["run", "Fix it", ...scripted([])]];
  for (const command of commands) {
    expect(await keyhole(tree, command)).toMatchObject({
      exitCode: 2,
      error: expect.stringContaining("newer Keyhole"),
    });
  }
  expect(filesLike(tree, /^memory.db(-wal)?$/)).toEqual(before);
});

test("damage to the header, to a page or to a text sets the file aside as it is, each time under a new name", async () => {
  const tree = makeShop();
  const damaged = [];
  for (const [text, spoil] of [
    ["SQLite format", wipePage],
    ["return amount * 2", wipePage],
    ["applied", (bytes, at) => bytes.fill(0xff, at, at + 2)],
  ]) {
    damaged.push(await applyAndSpoil(tree, text, spoil));
    expect(await keyhole(tree, ["runs"])).toMatchObject({ runs: [], stderr: expect.stringContaining("is damaged") });
  }
  expect(setAside(tree)).toEqual(damaged);
});

test("a writer finds damage before it edits, and a reader does not take the file from under a writer", async () => {
  const tree = makeShop();
  const damaged = await applyAndSpoil(tree, "return amount * 2", wipePage);
  const release = lockTree(tree);
  expect(await keyhole(tree, ["diff"])).toMatchObject({ exitCode: 2, error: expect.stringContaining("is damaged") });
  expect(setAside(tree)).toEqual([]);
  release();

  tree.write("src/prices.js", PRICES);
  expect(await applyFix(tree)).toMatchObject({ applied: true, stderr: expect.stringContaining("is damaged") });
  expect(setAside(tree)).toEqual([damaged]);
});

test("a damaged step ends resume, and leaves undo", async () => {
  const tree = makeShop();
  await keyhole(tree, ["run", "Fix double", ...scripted([doubleAs("amount * 2")])]);
  await runAndDie(tree, "UPDATE steps SET result = CAST(x'7bff' AS TEXT)");
  expect(await keyhole(tree, ["resume", "--yes"])).toMatchObject({ error: expect.stringMatching(/step .* damaged/) });
  expect(await keyhole(tree, ["undo"])).toMatchObject({ restored: ["src/prices.js"] });
});

test("with no room to write, an edit changes nothing and says why, and the next start goes on", async () => {
  const padded = PRICES + "// Padding.\n".repeat(20_000);
  const tree = makeShop({ "src/prices.js": padded });
  await keyhole(tree, ["index"]);
  const limited = ["-c", 'ulimit -f 400; exec node "$@"', "sh", CLI, "apply", "--target", "double"];
  const { exitCode, stderr } = await execa("sh", limited, { cwd: tree.root, input: doubleAs("7"), reject: false });
  expect({ exitCode, stderr }).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("The disk is full") });
  expect(tree.read("src/prices.js")).toBe(padded);
  expect(await applyFix(tree)).toMatchObject({ applied: true, stderr: "" });
});
