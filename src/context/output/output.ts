import { statSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Sight } from "../../memory/log.js";
import { estimateTokens } from "../../model/estimate.js";
import { type Tree, treePath } from "../../workspace/tree.js";
import { type Reader, type View, viewLines, viewSymbol } from "../file-view.js";
import { joinSights, openSource, passagesOf, type Range, type Source, sightOf } from "../source.js";
import { showListing } from "./listings.js";
import { type Match, matchesIn, showMatches } from "./matches.js";
import { bothEnds } from "./pages.js";
import { printedRanges } from "./printed-source.js";
import { withoutAlike, withoutShown } from "./repetition.js";
import { isSummary, isTestOutput, withoutPasses } from "./test-output.js";
import { framesIn, withoutDeprecations, withShortStacks } from "./tracebacks.js";

export interface OutputReader extends Reader {
  tree: Tree;
  /** The files that the model has lately worked on. Source that is printed without a name is most likely theirs. */
  recent: readonly string[];
  /** Whether a file's content may be shown and kept in the working set. */
  isOpen(path: string): boolean;
  /** Stores the whole text, and returns its id. */
  store(text: string): string;
}

/** Shorter output is shown exactly as it was printed. */
const SHORT_CHARACTERS = 400;
/** Of the budget. Whoever prints source wants to read it; of a log, the ends usually say enough. */
const SHARES = { log: 0.25, matches: 0.25, tests: 0.28, code: 0.45, source: 1 };
/** In a small window a result still needs this much to be of any use. */
const LEAST_TOKENS = 420;

const roomFor = (kind: keyof typeof SHARES, { budget }: Reader) =>
  Math.max(budget * SHARES[kind], Math.min(budget, LEAST_TOKENS));

const MOSTLY = 0.6;
const MOST_FILES = 8;
const MOST_LINES_READ = 4000;
const PATH = /[\w@./\\-]*[\w-]\.[A-Za-z]\w{0,7}\b/g;

/** What a command printed, made small by its kind, with the code of the tree that it shows or points at. */
export async function viewOutput(command: string, printed: string, reader: OutputReader): Promise<View> {
  const output = stripVTControlCharacters(printed).replace(/\r\n/g, "\n").replace(/^.*\r/gm, "").trimEnd();
  const lines = output.split("\n");
  const sample =
    lines.length > MOST_LINES_READ
      ? [...lines.slice(0, MOST_LINES_READ / 2), ...lines.slice(-MOST_LINES_READ / 2)]
      : lines;
  const sources = await sourcesNamed([...(command.match(PATH) ?? []), ...reader.recent], reader);
  const { view, isWhole = false } =
    (await asMatches(sample, sources, reader)) ??
    asSource(lines, sources, reader) ??
    (await asLog(lines, sample, sources, reader));

  if (output.length <= SHORT_CHARACTERS) return { ...view, text: output };
  if (isWhole || view.text === output) return view;
  // Where little would be saved, the model is better off with what it expects.
  const tokens = output.length < 8 * reader.budget ? estimateTokens(output) : Infinity;
  if (tokens <= reader.budget && tokens < estimateTokens(view.text) + 25) return { ...view, text: output };
  return { ...view, text: `${view.text}\n[Shortened. All ${lines.length} lines: read @${reader.store(output)}]` };
}

/** `isWhole`: the view leaves nothing out, or says itself how to get the rest. */
type Shown = { view: View; isWhole?: boolean };

async function asMatches(lines: string[], named: Source[], reader: OutputReader): Promise<Shown | undefined> {
  const printed = matchesIn(lines);
  if (!printed) return undefined;
  const holds = (source: Source, { line, text }: Match) => source.lines[line - 1]?.trim() === text.trim();
  const only = named.find((source) => printed.every((match) => match.path === "" && holds(source, match)));
  if (!only && printed.some(({ path }) => path === "")) return undefined;
  const matches = printed.map((match) => ({
    ...match,
    path: only?.path ?? pathInTree(reader.tree, match.path) ?? match.path,
  }));
  const view = await viewMatches(matches, reader);
  return { view, isWhole: view.isWhole && lines.length < MOST_LINES_READ };
}

/** Matches by file and symbol, as many as fit. */
export async function viewMatches(matches: Match[], reader: OutputReader): Promise<View & { isWhole: boolean }> {
  const found = await sourcesNamed(
    matches.map(({ path }) => path),
    reader,
  );
  const all = showMatches(matches, new Map(found.map((source) => [source.path, source])));
  const shown = bothEnds(all, roomFor("matches", reader), 0.85);
  const passages = found.flatMap((source) => {
    const ranges = matches.flatMap(({ path, line }): Range[] =>
      path === source.path && line > 0 ? [[line, line]] : [],
    );
    return passagesOf(source, ranges.slice(0, shown.length), "match");
  });
  return { text: shown.join("\n"), passages, isWhole: shown.join("\n") === all.join("\n") };
}

/** Output that is just some lines of one file is shown as if they had been read. */
function asSource(lines: string[], sources: Source[], reader: OutputReader): Shown | undefined {
  for (const source of sources) {
    const start = lines.length > 3 ? source.lines.join("\n").indexOf(lines.join("\n")) : -1;
    if (start < 0) continue;
    const from = source.lines.join("\n").slice(0, start).split("\n").length;
    const [module] = source.symbols;
    const isAll = module && lines.length >= source.lines.length - 1;
    const view = isAll
      ? viewSymbol(source, module, reader)
      : viewLines(source, [from, from + lines.length - 1], reader);
    return { view, isWhole: true };
  }
  return undefined;
}

async function asLog(lines: string[], sample: string[], sources: Source[], reader: OutputReader): Promise<Shown> {
  const isTests = isTestOutput(sample);
  const printed = sources
    .map((source) => ({ source, ranges: printedRanges(source, sample) }))
    .filter(({ ranges }) => ranges.length > 0);
  const isCode = !isTests && printed.length > 0;
  const printedLines = printed.flatMap(({ ranges }) => ranges).reduce((sum, [from, to]) => sum + to - from + 1, 0);
  // Several files that were printed to be read get the room that reading them would have had.
  const kind = isCode
    ? printedLines > MOSTLY * lines.length && !/^@@ /m.test(sample.join("\n"))
      ? "source"
      : "code"
    : isTests
      ? "tests"
      : "log";
  const telling = isCode
    ? lines
    : (showListing(lines) ??
      withoutAlike(withShortStacks(withoutDeprecations(isTests ? withoutPasses(lines) : lines))));
  // How a run came out is news even if it came out the same before.
  const fresh = withoutShown(
    telling,
    reader.inView ?? "",
    (line) => isSummary(line) || /^(OK|FAIL|ERROR|E )|^\S*(Error|Exception)\b/.test(line),
  );
  const shown = bothEnds(fresh, roomFor(kind, reader), isTests ? 0.45 : 0.6);

  const frames = framesIn(sample).map(({ path, line }) => ({ path: pathInTree(reader.tree, path), line }));
  const crashed = await sourcesNamed(frames.flatMap(({ path }) => path ?? []).reverse(), reader);
  const sights: Sight[] = [
    ...printed.map(({ source, ranges }) =>
      isTests ? { passages: passagesOf(source, ranges, "frame") } : sightOf(source, ranges, "read"),
    ),
    ...crashed.map((source) => {
      const numbers = new Set(frames.flatMap(({ path, line }) => (path === source.path ? line : [])));
      return {
        passages: passagesOf(
          source,
          [...numbers].map((line) => [line, line]),
          "frame",
        ),
      };
    }),
  ];
  return { view: { text: shown.join("\n"), ...joinSights(sights) } };
}

async function sourcesNamed(names: readonly string[], { tree, isOpen }: OutputReader): Promise<Source[]> {
  const paths = new Set([...new Set(names)].slice(0, 20 * MOST_FILES).flatMap((name) => pathInTree(tree, name) ?? []));
  const sources = await Promise.all(
    [...paths]
      .filter(isOpen)
      .slice(0, MOST_FILES)
      .map((path) => openSource(tree, path)),
  );
  return sources.filter((source) => source !== undefined);
}

/** The file of the tree that a printed path ends with: a container or a build may know the tree by another name. */
function pathInTree(tree: Tree, printed: string): string | undefined {
  const parts = (treePath(tree, printed.replace(/^file:\/\//, "")) ?? printed)
    .split(/[\\/]/)
    .filter((part) => part && part !== "..");
  const isFile = (path: string) => {
    try {
      return statSync(join(tree.root, path)).isFile();
    } catch {
      return false;
    }
  };
  // A bare name at the end of a longer path could be any file's.
  return parts
    .map((_, at) => parts.slice(at).join("/"))
    .find((path, at) => (at === 0 || path.includes("/")) && isFile(path));
}
