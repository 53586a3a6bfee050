import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { KeyholeError } from "../errors.js";
import { redact } from "../secrets.js";
import { MOST_FILE_MB, readLines } from "./files.js";
import { listFiles, listingFlags } from "./listing.js";
import { isNotebook } from "./notebook.js";
import { fileHoldsKey } from "./secrets.js";
import type { Tree } from "./tree.js";

export interface Match {
  path: string;
  line: number;
  text: string;
}

/** Output past this is cut off; it is far more than any caller shows. */
const MOST_BYTES = 16 * 2 ** 20;
const LONGEST_PATTERN = 2000;
const COLUMNS = 200;
/** What ripgrep puts in place of the rest of a long line. */
const CUT = " [... omitted end of long line]";
const FLAGS = ["--line-number", "--smart-case", `--max-columns=${COLUMNS}`, "--max-columns-preview"];

/** The lines that match, in the files that Keyhole may read. A pattern that finds none is tried as plain text. */
export function grep(tree: Tree, pattern: string, within = ""): Match[] {
  if (/[\0\n]/.test(pattern) || pattern.length > LONGEST_PATTERN) {
    throw new KeyholeError("input", `A pattern must be one line of text, of at most ${LONGEST_PATTERN} characters.`);
  }
  const files = listFiles(tree).files.filter((path) => isWithin(path, within));
  const find = (...flags: string[]) => {
    const search = [...FLAGS, ...flags, `--regexp=${pattern}`];
    return [...inFiles(tree, new Set(files), search), ...inNotebooks(tree, files.filter(isNotebook), search)];
  };
  const found = find();
  const matches = found.length > 0 ? found : find("--fixed-strings");
  const paths = [...new Set(matches.map(({ path }) => path))];
  const keys = new Set(paths.filter((path) => mayHoldKey(join(tree.root, path))));
  return asShown(
    tree,
    matches.filter(({ path }) => !keys.has(path)),
  );
}

/** Masks secrets. It takes the whole file to read a line that was cut, is not UTF-8, or may be part of a private key. */
function asShown(tree: Tree, matches: readonly Match[]): Match[] {
  let file: { path: string; lines: string[] } | undefined;
  return matches.map(({ path, line, text }) => {
    if (!text.endsWith(CUT) && !/\uFFFD|[A-Za-z\d+/]{40}|[A-Za-z\d+/]=\W*$/.test(text))
      return { path, line, text: redact(text) };
    if (file?.path !== path) file = { path, lines: readLines(tree, path) };
    const whole = file.lines[line - 1] ?? "";
    return { path, line, text: whole.length > COLUMNS ? whole.slice(0, COLUMNS) + CUT : whole };
  });
}

function inFiles(tree: Tree, allowed: ReadonlySet<string>, search: string[]): Match[] {
  // Naming the folder to ripgrep would make it read that folder even if it is ignored.
  const walk = [...listingFlags(tree), "--sort=path", "--iglob=!*.ipynb", `--max-filesize=${MOST_FILE_MB}M`];
  return ripgrep(tree, [...walk, ...search]).filter(({ path }) => allowed.has(path));
}

/** Notebooks are searched as they are read, as scripts. One run of ripgrep takes them all, end to end. */
function inNotebooks(tree: Tree, paths: string[], search: string[]): Match[] {
  if (paths.length === 0) return [];
  const lines = paths.flatMap((path) => readLines(tree, path).map((text, at) => ({ path, line: at + 1, text })));
  const input = lines.map(({ text }) => text).join("\n");
  return ripgrep(tree, ["--null", "--no-config", "--with-filename", "--text", ...search, "-"], input).flatMap(
    ({ line, text }) => {
      const place = lines[line - 1];
      return place ? [{ ...place, text }] : [];
    },
  );
}

function ripgrep(tree: Tree, flags: string[], input?: string): Match[] {
  const { stdout } = spawnSync(rgPath, flags, {
    cwd: tree.root,
    encoding: "utf8",
    maxBuffer: MOST_BYTES,
    input,
    stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
  });
  return Array.from(stdout.matchAll(/^([^\0\n]+)\0(\d+):(.*)/gm), ([, path = "", line, text = ""]) => ({
    path,
    line: Number(line),
    text,
  }));
}

/** A file that has gone since, or whose name is not UTF-8, cannot be checked. */
function mayHoldKey(file: string): boolean {
  try {
    return fileHoldsKey(file);
  } catch {
    return true;
  }
}

/** Whether a path is this file or lies in this folder. The root is "". */
export function isWithin(path: string, place: string): boolean {
  return place === "" || `${path}/`.startsWith(`${place}/`);
}
