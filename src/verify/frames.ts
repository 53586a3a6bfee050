import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Tree, treePath } from "../workspace/tree.js";
import type { Frame } from "./report.js";

/** Each gives a path and a line. The first format that finds a frame in the tree is the one that is used. */
const FORMATS = [
  { pattern: /^[ |E]*File "(.+)", line (\d+)/gm, innermostFirst: false },
  { pattern: /^[ \t]*(?:at|❯) (?:async )?(?:[^(\n]*\()?(.+?):(\d+):\d+\)?(?: \{)?$/gm, innermostFirst: true },
  { pattern: /^[ \t]*(?:at )?(?:\S+ \()?([^\s(][^(\n]*?):(\d+):\d+\)?$/gm, innermostFirst: true },
  { pattern: /^\t(.+\.go):(\d+)(?: \+0x\w+)?$/gm, innermostFirst: true },
  { pattern: /(?:^|[\s('"])((?:file:|[A-Z]:)?[^\s:()'"]+\.\w+)[:(](\d+)/gm, innermostFirst: false },
];
/** Node puts the place of a syntax error or an uncaught throw on a line of its own, above the stack. */
const THROWN_AT = /^(?:file:)?\/.+\.[cm]?[jt]sx?:\d+$/m;
const INSTALLED = /(^|\/)(node_modules|site-packages|dist-packages|\.keyhole)\//;
const MOST_FRAMES = 30;

/** The path of a file of the project's own, or undefined for anything else. */
export function ownFile(tree: Tree, cwd: string, written: string): string | undefined {
  try {
    const file = realpathSync.native(resolve(cwd, written.startsWith("file:") ? fileURLToPath(written) : written));
    const path = treePath(tree, file);
    return path && !INSTALLED.test(path) && statSync(file).isFile() ? path : undefined;
  } catch {
    return undefined;
  }
}

/** Makes a function that reads the frames out of a stack or any other text, given the test's own file. */
export function frameReader(tree: Tree, cwd: string): (text: string, testFile: string) => Frame[] {
  const known = new Map<string, string | undefined>();
  const frameAt = (written: string, line: string): Frame[] => {
    if (!known.has(written)) known.set(written, ownFile(tree, cwd, written));
    const path = known.get(written);
    return path === undefined ? [] : [{ path, line: Math.max(1, Number(line)) }];
  };
  const read = (text: string): Frame[] => {
    for (const { pattern, innermostFirst } of FORMATS) {
      const frames = [...text.matchAll(pattern)].flatMap(([, path = "", line = ""]) => frameAt(path, line));
      // Python's report of a hang or a crash is the other way up from its tracebacks.
      if (frames.length > 0)
        return innermostFirst || text.includes("(most recent call first)") ? frames.reverse() : frames;
    }
    return [];
  };
  return (text, testFile) => {
    const [, thrownIn = "", line = ""] = /^(.+):(\d+)$/.exec(THROWN_AT.exec(text)?.[0] ?? "") ?? [];
    const frames = fold([...read(text), ...frameAt(thrownIn, line)]);
    const own = frameAt(testFile, "1");
    return frames.some(({ path }) => path === own[0]?.path) ? frames : [...own, ...frames];
  };
}

/** Keeps the last visit to each line, which folds recursion of any period and leaves the innermost frame last. */
function fold(frames: Frame[]): Frame[] {
  const visits = new Map<string, Frame>();
  for (const frame of frames) {
    const key = `${frame.line} ${frame.path}`;
    visits.delete(key);
    visits.set(key, frame);
  }
  const folded = [...visits.values()];
  return folded.length > MOST_FRAMES ? [...folded.slice(0, 5), ...folded.slice(5 - MOST_FRAMES)] : folded;
}
