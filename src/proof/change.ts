import { posix } from "node:path";
import { diffArrays } from "diff";
import type { Graph } from "../graph/graph.js";
import { languageOf, parseSymbols } from "../graph/parse.js";
import { isTestFile, isTestPath } from "../graph/test-paths.js";
import { hasSameTokens } from "../graph/tokens.js";
import { testFilesReaching } from "../graph/walk.js";
import type { FileChange } from "../memory/journal.js";
import { shortTestName } from "../search/failing-tests.js";
import { fileOf } from "../verify/names.js";
import type { Failure } from "../verify/report.js";
import { roleOf, testPartOf } from "../verify/test-inputs.js";
import { decode } from "../workspace/encoding.js";
import { readText } from "../workspace/files.js";
import type { Tree } from "../workspace/tree.js";

export type ChangedFile = Awaited<ReturnType<typeof readChange>>;

const IMPORT = /^\s*(import|from|use|using|#include)\b|require\(|^\s*("[\w./-]+"|[\w$]+,|[()])?\s*$|\bfrom ["']/;
const LONGEST_DIFF = 4000;

export function textsOf({ before, after }: FileChange) {
  const [old = "", text = ""] = [before, after].map((bytes) => bytes && decode(bytes)?.text.replaceAll("\r\n", "\n"));
  return { old, text };
}

/** A changed file, and what it is to the tests that this command runs. */
export async function readChange(tree: Tree, change: FileChange, command = "") {
  const { path, before } = change;
  const { old, text } = textsOf(change);
  const [oldLines, lines] = [old.split("\n"), text.split("\n")];
  const parts = diffArrays(oldLines, lines, { maxEditLength: LONGEST_DIFF });
  const isNew = parts?.flatMap((part) => (part.removed ? [] : part.value.map(() => part.added)));
  const added = lines.flatMap((_, at) => (isNew?.[at] === false ? [] : at + 1));
  const removed = parts?.flatMap((part) => (part.removed ? part.value : [])) ?? oldLines;
  const role = roleOf(tree, { path, old: before && old, text }, command);
  const holdsTests = isTestFile(path) || testPartOf(path, old).join() !== testPartOf(path, text).join();
  const changesCode = role === "source" && !(languageOf(path) && hasSameTokens(path, old, text));

  // Adding a test alters nothing. Where the tests cannot be told apart, the file stands for them.
  const [was, now] = role === "test" ? await Promise.all([leavesOf(path, old), leavesOf(path, text)]) : [[], []];
  const lost = was.filter((leaf) => !now.some(({ code }) => code === leaf.code)).map(({ name }) => `${path}::${name}`);
  const isAltered =
    role === "test"
      ? before
        ? !was[0] || removed.some((line) => !IMPORT.test(line))
        : !isTestPath(path) || /conftest|main_test/.test(path)
      : testPartOf(path, old).some((part) => removed.some((line) => line.trim().length > 1 && part.includes(line)));
  const altered = lost.length === 0 && isAltered ? [path] : lost;
  return { ...change, old, text, added, removed, role, holdsTests, changesCode, altered };
}

/** The innermost symbols of a text, each with its code. */
async function leavesOf(path: string, text: string) {
  const lines = text.split("\n");
  const symbols = (await parseSymbols(path, text)).slice(1).filter(({ kind }) => kind !== "section");
  return symbols
    .filter(({ endLine }, at) => (symbols[at + 1]?.startLine ?? Infinity) > endLine)
    .map(({ name, startLine, endLine }) => ({ name, code: lines.slice(startLine - 1, endLine).join("\n") }));
}

/** Whether a change alters this very test, or a file that the test reads. */
export function altersTest(
  tree: Tree,
  { path, old, before, altered }: ChangedFile,
  { test, frames }: Failure,
): boolean {
  const homes = [fileOf(test), ...frames.map((frame) => frame.path)];
  const reads = (home: string) => isTestPath(home) && readText(tree, home)?.includes(posix.basename(path));
  if (!homes.includes(path)) return before !== undefined && altered.includes(path) && homes.some(reads);
  const [title = ""] = shortTestName(test).split("/", 1);
  return altered.some(
    (name) => name.endsWith(title) || test === fileOf(test) || (name === path && !old.includes(title)),
  );
}

/** The files with only the change to their source, only that to their tests, or neither. Rust keeps both in one file. */
export function versionWith(kept: "source" | "tests" | "nothing", files: ChangedFile[]) {
  return files.map(({ path, role, before, after, old, text, holdsTests }) => {
    // If prose, or data that no code names, decides a test, it can only be what that test expects.
    const bytes = kept === (role === "source" || role === "scratch" ? "source" : "tests") ? after : before;
    if (kept === "nothing" || role === "test" || !holdsTests || !path.endsWith(".rs")) return { path, bytes };
    const [source, tests] = kept === "source" ? [text, old] : [old, text];
    const [[own = ""], [wanted = ""]] = [testPartOf(path, source), testPartOf(path, tests)];
    return { path, bytes: Buffer.from(source.slice(0, source.length - own.length) + wanted) };
  });
}

/** The test files that the graph says can reach the changed lines, or that hold them. */
export function testFilesNear(graph: Graph, files: ChangedFile[], surely = false): string[] {
  const symbolsOf = ({ path, added }: ChangedFile) =>
    added[0] ? added.flatMap((line) => graph.symbolAt(path, line) ?? []) : graph.symbolsIn(path);
  return testFilesReaching(graph, new Set(files.flatMap(symbolsOf).map(({ id }) => id)), { surely });
}
