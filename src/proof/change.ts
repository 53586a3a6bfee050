import { posix } from "node:path";
import { diffArrays } from "diff";
import { languageOf, parseSymbols } from "../graph/parse.js";
import { isTestPath } from "../graph/test-paths.js";
import type { FileChange } from "../memory/journal.js";
import { anyOf } from "../verify/names.js";
import { isTestInput, testPartOf } from "../verify/test-inputs.js";
import { decode } from "../workspace/encoding.js";
import { grep } from "../workspace/grep.js";
import type { Tree } from "../workspace/tree.js";

/** A changed file, and what it is to the tests. */
export interface ChangedFile extends FileChange {
  /** `test` is all that decides what a test expects. `scratch` is a new script that nothing else names. */
  role: "source" | "test" | "prose" | "scratch";
  old: string;
  text: string;
  /** The numbers of the lines that are new, and the text of those that are gone. */
  added: number[];
  removed: string[];
}

const PROSE = /\.(md|mdx|markdown|rst|adoc|txt)$|(^|\/)(README|LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|CHANGES)[^./]*$/i;
const NOT_PROSE = /(^|\/)(requirements|constraints|CMakeLists)[^/]*(\/.+)?\.txt$/;
const MANIFEST = /(^|\/)(package(-lock)?\.json|pyproject\.toml|setup\.(py|cfg)|Cargo\.toml|go\.mod|tsconfig\.json)$/;
const IMPORT = /^\s*(import|from|use|using|#include)\b|require\(|^\s*("[\w./-]+"|[\w$]+,|[()])?\s*$|\bfrom ["']/;
const LONGEST_DIFF = 4000;

export function readChanges(tree: Tree, changes: readonly FileChange[], command = ""): ChangedFile[] {
  const hasMove = changes.some(({ after }) => !after);
  return changes.map((change) => {
    const [old = "", text = ""] = [change.before, change.after].map(
      (bytes) => (bytes && decode(bytes)?.text.replaceAll("\r\n", "\n")) ?? "",
    );
    const [oldLines, lines] = [old.split("\n"), text.split("\n")];
    const parts = diffArrays(oldLines, lines, { maxEditLength: LONGEST_DIFF }) ?? [
      { value: oldLines, removed: true, added: false },
      { value: lines, removed: false, added: true },
    ];
    const added = parts
      .flatMap((part) => (part.removed ? [] : part.value.map(() => part.added)))
      .flatMap((isNew, at) => (isNew ? at + 1 : []));
    const removed = parts.flatMap((part) => (part.removed ? part.value : []));
    const file = { ...change, old, text, added, removed };
    const role = roleOf(tree, file, command);
    return { ...file, role: role === "scratch" && hasMove ? "source" : role };
  });
}

function roleOf(
  tree: Tree,
  { path, before, old, text }: Omit<ChangedFile, "role">,
  command: string,
): ChangedFile["role"] {
  const isProse = PROSE.test(path) && !NOT_PROSE.test(path);
  if (isTestInput(tree, path, old || text, command)) return "test";
  const [oldPart, part] = [testPartOf(path, old), testPartOf(path, text)];
  // A source file may gain examples of its own, as long as it keeps those that it had.
  const isCode = languageOf(path) !== undefined && !isProse;
  if (isCode ? oldPart.some((one) => !part.includes(one)) && !path.endsWith(".rs") : oldPart.join() !== part.join())
    return "test";

  const { dir, base, name } = posix.parse(path);
  const namers = (...words: string[]) =>
    [...new Set(grep(tree, anyOf(words)).map((match) => match.path))].filter((other) => other !== path);
  if (isCode) return !before && /\.(py|[cm]?[jt]s)$/.test(path) && namers(name).length === 0 ? "scratch" : "source";
  if (MANIFEST.test(path)) return "source";
  const folder = posix.basename(dir);
  const readers = namers(
    base,
    ...(folder
      ? [`"${folder}"`, `'${folder}'`, `${folder}/$`, `${folder}/{`, `${folder}/"`, `${folder}/'`, `${folder}/*`]
      : []),
  ).filter((other) => languageOf(other) && !MANIFEST.test(other));
  const isTest = (other: string) => isTestInput(tree, other, "assert", command);
  if (readers.length > 0 && readers.every(isTest)) return "test";
  return isProse && (readers.length === 0 || /^(README|CHANGELOG)/i.test(base)) ? "prose" : "source";
}

/** A file's bytes with only the change to its source, or only that to its tests. Rust keeps both in one file. */
export function withOnly(
  kept: "source" | "tests",
  { path, role, before, after, old, text }: ChangedFile,
): Buffer | undefined {
  if (role === "test") return kept === "tests" ? after : before;
  const [source, tests] = kept === "source" ? [text, old] : [old, text];
  const [[own = ""], [wanted = ""]] = [testPartOf(path, source), testPartOf(path, tests)];
  if (!path.endsWith(".rs") || own === wanted) return kept === "source" ? after : before;
  return Buffer.from(source.slice(0, source.length - own.length) + wanted);
}

/** The innermost symbols of a text, each with its code. */
export async function leavesOf(path: string, text: string) {
  const lines = text.split("\n");
  const symbols = (await parseSymbols(path, text)).slice(1).filter(({ kind }) => kind !== "section");
  return symbols
    .filter(({ endLine }, at) => (symbols[at + 1]?.startLine ?? Infinity) > endLine)
    .map((symbol) => ({ ...symbol, code: lines.slice(symbol.startLine - 1, symbol.endLine).join("\n") }));
}

/** The existing tests in a file that are no longer as they were, or else the file. Adding a test alters nothing. */
export async function alteredIn(file: ChangedFile): Promise<string[]> {
  const { path, role, before, old, text, removed } = file;
  if (role !== "test")
    return testPartOf(path, old)
      .join()
      .split("\n")
      .every((line) => text.includes(line))
      ? []
      : [path];
  if (!before) return isTestPath(path) && !path.endsWith("conftest.py") ? [] : [path];
  const [was, now] = await Promise.all([leavesOf(path, old), leavesOf(path, text)]);
  const lost = was.filter((leaf) => !now.some(({ code }) => code === leaf.code));
  if (lost.length > 0) return lost.map(({ name }) => `${path}::${name}`);
  return was.length === 0 || removed.some((line) => !IMPORT.test(line)) ? [path] : [];
}
