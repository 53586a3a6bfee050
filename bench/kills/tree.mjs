import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { EXECUTABLES, UNCOMMITTED, VAT } from "./scenarios.mjs";

export const LINKED = "src/fees.js";
export const isStaging = (path) => path.endsWith(".keyhole-tmp");

/** A git repository with work that is staged, unstaged and untracked. */
export function plant(root, files) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
      cwd: root,
      env: { PATH: process.env.PATH },
      stdio: "ignore",
    });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  git("init", "--template=");
  git("add", ".");
  git("commit", "--message=Start");
  for (const [path, change] of Object.entries(UNCOMMITTED)) writeFileSync(join(root, path), change(files[path]));
  for (const path of EXECUTABLES) chmodSync(join(root, path), 0o755);
  git("add", "src/fees.js");
}

/** The mode and bytes of each file and folder, git's own included. */
export function snapshot(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => !path.startsWith(".keyhole"));
  return Object.fromEntries(
    paths.sort().map((path) => {
      const stats = lstatSync(join(root, path));
      const content = stats.isFile() ? readFileSync(join(root, path), "latin1") : "";
      return [path, `${stats.mode.toString(8)} ${content}`];
    }),
  );
}

/** The user saves a new line in a file that the run edits. `theirs` is the tree as they would have it without Keyhole. */
export function save(root, theirs, random, { isLive }) {
  const line = `// Saved ${Math.floor(random() * 1e9)}.`;
  const [path, added] = random() < 0.5 ? ["src/prices.js", `${line}\r\n`] : ["src/fees.js", `\n${line}`];
  const file = join(root, path);
  // Rewriting a file under a live run could overwrite its edit, which would be the user's own doing.
  if (!isLive && path === "src/prices.js" && random() < 0.5) {
    writeFileSync(file, added + readFileSync(file, "latin1"), "latin1");
    theirs[path] = theirs[path].replace(" ", ` ${added}`);
  } else {
    appendFileSync(file, added);
    theirs[path] += added;
  }
}

export const withoutSaves = (tree) =>
  Object.fromEntries(
    Object.entries(tree).map(([path, version]) => [path, version.replace(/\/\/ Saved \d+\.|\s/g, "")]),
  );

/** A file with everything blanked out that a scenario may change. */
const frameOf = (version) =>
  version
    .replace(/(\(amount\) \{\r?\n)(?: {2}.*\r?\n)*/g, "$1")
    .replaceAll("nearest", "whole")
    .replace("maths/", "");

/** Every file is whole and has all of the user's lines, and none is gone that no scenario removes. */
export function requireWhole(root, theirs) {
  const now = snapshot(root);
  for (const [path, version] of Object.entries(now)) {
    if (isStaging(path) || version.startsWith("40") || mayBeTorn(root, path)) continue;
    if (path.endsWith("vat.js")) assert.equal(version.replace(/^\d+ /, ""), `${VAT}\n`);
    else assert.equal(frameOf(version), frameOf(theirs[path.replace("maths/", "")]), `${path} is not whole`);
  }
  const gone = Object.keys(theirs).filter((path) => !(path in now) && !/old tool|round/.test(path));
  assert.deepEqual(gone, []);
}

/** A hard-linked file is written in place, so a kill can tear it until the next start mends it. */
export const mayBeTorn = (root, path) => path === LINKED && existsSync(join(root, "src/.fees.js.keyhole-tmp"));

export function changedFiles(root, theirs) {
  const now = snapshot(root);
  const differs = (path) => now[path] !== theirs[path] && !(now[path] ?? theirs[path]).startsWith("40");
  return Object.keys({ ...theirs, ...now })
    .filter(differs)
    .sort();
}

export function processesIn(root) {
  const all = execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" });
  return all.split("\n").filter((line) => line.includes(root));
}
