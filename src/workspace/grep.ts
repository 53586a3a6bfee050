import { spawnSync } from "node:child_process";
import { rgPath } from "@vscode/ripgrep";
import { KeyholeError } from "../errors.js";
import { LISTING_FLAGS, listFiles } from "./listing.js";
import type { Tree } from "./tree.js";

export interface Match {
  path: string;
  line: number;
  text: string;
}

/** Output past this is cut off; it is far more than any caller shows. */
const MOST_BYTES = 16 * 2 ** 20;
const FLAGS = ["--line-number", "--smart-case", "--max-columns=200", "--max-columns-preview", "--sort=path"];

/** The lines that match, in the files that Keyhole may read. A pattern that is no regular expression is plain text. */
export function grep(tree: Tree, pattern: string, within = ""): Match[] {
  if (/[\0\n]/.test(pattern)) throw new KeyholeError("input", "A pattern must be one line of text.");
  // Naming the folder to ripgrep would make it read that folder even if it is ignored.
  const find = (...flags: string[]) =>
    spawnSync(rgPath, [...LISTING_FLAGS, ...FLAGS, ...flags, `--regexp=${pattern}`], {
      cwd: tree.root,
      encoding: "utf8",
      maxBuffer: MOST_BYTES,
      stdio: ["ignore", "pipe", "pipe"],
    });
  const asPattern = find();
  const { stdout } = /regex parse error/.test(asPattern.stderr) ? find("--fixed-strings") : asPattern;
  const allowed = new Set(listFiles(tree).files.filter((path) => isWithin(path, within)));
  return [...stdout.matchAll(/^([^\0\n]+)\0(\d+):(.*)/gm)].flatMap(([, path = "", line, text = ""]) =>
    allowed.has(path) ? [{ path, line: Number(line), text }] : [],
  );
}

/** Whether a path is this file or lies in this folder. The root is "". */
export function isWithin(path: string, place: string): boolean {
  return place === "" || `${path}/`.startsWith(`${place}/`);
}
