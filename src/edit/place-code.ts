import { posix } from "node:path";
import type { Graph } from "../graph/graph.js";
import { findSymbols } from "../graph/lookup.js";
import { languageOf } from "../graph/parse.js";
import { type CodeSymbol, symbolLabel } from "../graph/symbol.js";
import { CELL_MARKER } from "../workspace/notebook.js";
import { conflictsIn } from "./conflicts.js";
import { type Definition, type Fence, parentsOf, readFence } from "./definitions.js";
import { type Draft, exists } from "./draft.js";
import type { Drafts } from "./drafts.js";
import { leftOutOf } from "./fragments.js";
import { type Label, looksLikeSpacedPath } from "./labels.js";
import { type FileView, isWrittenAsMember, pairDefinitions } from "./pairing.js";
import { placeInCells } from "./place-cells.js";
import { placeAtTarget } from "./place-target.js";
import { Refusal, type Target } from "./proposal.js";
import type { CodeEdit, Edit } from "./reply.js";
import { rewriteSymbols, rewritesIn, viewOf } from "./rewrite.js";
import { scanLines } from "./scan.js";
import { wordsOf } from "./source.js";
import { rewriteFile } from "./whole-file.js";

/** How many of the names that a fence seems to define are looked up in the graph. */
const NAMES_TRIED = 20;
/** A fence that repeats this share of a file's lines is the whole file, whatever the parser makes of either. */
const WHOLE_SHARE = 0.7;
const DEFINED_NAME =
  /\b(?:def|function\*?|fn|class|interface|struct|enum|trait|type|const|let)\s+([\w$]+)|([\w$]+)\s*\([^;]*$/;

/** Whether a fence is meant for the target: it names no other place, or only a file that the model made up. */
export function isForTarget(drafts: Drafts, edit: CodeEdit, edits: readonly Edit[]): boolean {
  const { target } = drafts.options;
  const { label } = edit;
  if (!target || label?.by === "create") return false;
  if (!label || label.by === "mention") return true;
  const [name = "", symbol] = label.name.split("::");
  const isTargetName = (written: string) => `.${target.name}`.endsWith(`.${written}`);
  if (symbol !== undefined) return isTargetName(symbol) && posix.basename(name) === posix.basename(target.path);
  if (!drafts.isFile(name) && !looksLikeSpacedPath(name)) return isTargetName(name);
  if (drafts.pathOf(name, true) === target.path) return label.by === "heading" || target.kind === "module";
  const isImported = edits.some(
    (other) => other !== edit && other.kind === "code" && wordsOf(other.lines).has(posix.parse(name).name),
  );
  return label.by === "heading" && !drafts.isFile(name) && !isImported;
}

/** Puts a fence where its label says, or with none, at the symbols that it defines. False if it is no edit. */
export async function placeCode(graph: Graph, drafts: Drafts, edit: CodeEdit): Promise<boolean> {
  const { label } = edit;
  if (!label || label.by === "mention") return placeByDefinitions(graph, drafts, edit);
  const symbol = symbolOf(graph, drafts, label);
  if (symbol) await placeAtTarget(drafts.open(symbol.path), symbol, [edit]);
  else await placeInFile(drafts.open(label.by === "create" ? label.name : drafts.pathOf(label.name)), edit);
  return true;
}

/** The symbol that a label names, or undefined if it names a file. */
export function symbolOf(graph: Graph, drafts: Drafts, { name, by }: Label): Target | undefined {
  if (by === "create" || drafts.isFile(name)) return undefined;
  const [file = "", inFile] = name.split("::");
  if (inFile === undefined && (by === "heading" || looksLikeSpacedPath(name))) return undefined;
  const isQualified = inFile !== undefined && looksLikeSpacedPath(file);
  const found = findSymbols(graph, isQualified ? `${drafts.pathOf(file, true)}::${inFile}` : name);
  const [symbol, ...others] = preferSeen(drafts, found);
  if (!symbol && isQualified && drafts.isFile(file)) {
    // A merge conflict may have hidden it from the index. It is looked for again in each side.
    const { path, source } = drafts.open(drafts.pathOf(file));
    if (conflictsIn(source.lines).length > 0) return { path, name: inFile, startLine: 1, endLine: 1 };
  }
  if (!symbol)
    throw new Refusal("no-match", `There is no symbol or file ${name}. For a new file, write \`create PATH\`.`);
  if (others.some((other) => symbolLabel(other) !== symbolLabel(symbol))) throw whichRefusal(name, [symbol, ...others]);
  return { ...symbol, isLoose: others.length > 0 };
}

function preferSeen(drafts: Drafts, symbols: readonly CodeSymbol[]): readonly CodeSymbol[] {
  const seen = symbols.filter((symbol) => drafts.seen.includes(symbol.path));
  return seen.length > 0 ? seen : symbols;
}

function whichRefusal(name: string, symbols: readonly CodeSymbol[]): Refusal {
  const labels = [...new Set(symbols.map(symbolLabel))].slice(0, 4).join(" or ");
  return new Refusal("ambiguous", `${name} could be ${labels}. Write \`edit\` and one of these before the fence.`);
}

async function placeInFile(draft: Draft, edit: CodeEdit): Promise<void> {
  const { path } = draft;
  if (edit.label?.by === "edit" && !exists(draft)) {
    throw new Refusal("no-match", `There is no file ${path}. For a new file, write \`create ${path}\`.`);
  }
  const isJson = draft.json && /^\s*\{/.test(edit.lines[0] ?? "");
  if (edit.label?.by === "create" || !exists(draft) || isJson) return rewriteFile(draft, edit);
  const file = await viewOf(draft);
  const fence = await readFence(path, edit.lines);
  if (draft.json) {
    const isCell = fence.loose.length > 0 || edit.lines.some((line) => CELL_MARKER.test(line));
    const hasCode = fence.definitions.some(({ kind }) => kind !== "constant");
    return isCell || !hasCode ? placeInCells(draft, edit.lines) : rewriteSymbols(draft, file, fence);
  }
  if (isWholeFile(file, fence, edit.label)) await rewriteFile(draft, edit);
  else await rewriteSymbols(draft, file, fence);
}

/** A fence that starts as the file does, or has most of its definitions, stands for all of it. */
function isWholeFile(file: FileView, fence: Fence, label: Label | undefined): boolean {
  const top = [...parentsOf(file.symbols)].flatMap(([symbol, parent]) => (parent ? [] : [symbol]));
  if (top.every(({ kind }) => kind === "section") || fence.definitions.length === 0) return true;
  const isPart = leftOutOf(file.lines, fence.lines) !== undefined;
  const hasOnlyDefinitions = fence.loose.length + fence.imports.length === 0;
  if (!isPart && !hasOnlyDefinitions && sharesMostLines(file.lines, fence.lines)) return true;

  const names = new Set(fence.definitions.map(({ name }) => name));
  const written = top.filter(({ name }) => names.has(name));
  const pairs = pairDefinitions(file, fence.definitions);
  if (pairs.some(({ owner }) => owner) && fence.imports.length === 0) return false;
  if (pairs.every(({ symbol }) => !symbol)) return label?.by !== "edit";
  // All of a script's functions are not all of the script.
  if (isPart && hasOnlyDefinitions && written.length === top.length) return false;
  const firstCode = (lines: readonly string[]) => scanLines(file.path, lines).find(({ code }) => code)?.code;
  const startsAlike = firstCode(fence.lines) === firstCode(file.lines) && written[0] === top[0];
  return (startsAlike && (label?.by !== "edit" || written.length > 1)) || written.length > top.length / 2;
}

function sharesMostLines(old: readonly string[], now: readonly string[]): boolean {
  const written = new Set(now);
  const filled = old.filter((line) => /\w/.test(line));
  return filled.filter((line) => written.has(line)).length > filled.length * WHOLE_SHARE;
}

/** With no place named, a fence goes to the one file that has all the known symbols that it defines. */
async function placeByDefinitions(graph: Graph, drafts: Drafts, edit: CodeEdit): Promise<boolean> {
  const mentioned = edit.label && drafts.pathOf(edit.label.name);
  const matches = (await symbolsDefinedBy(graph, edit)).map((found) => {
    const inMentioned = found.filter((symbol) => symbol.path === mentioned);
    return inMentioned.length > 0 ? inMentioned : preferSeen(drafts, found);
  });
  if (matches.length === 0) return false;
  const paths = new Set(matches.flat().map((symbol) => symbol.path));
  const [path, other] = [...paths].filter((one) => matches.every((found) => found.some(({ path }) => path === one)));
  if (path === undefined || other !== undefined) throw whichRefusal("The code", matches.flat());

  const draft = drafts.open(path);
  const file = await viewOf(draft);
  const fence = await readFence(path, edit.lines);
  if (rewritesIn(file, pairDefinitions(file, fence.definitions)).length === 0) return false;
  await rewriteSymbols(draft, file, fence);
  return true;
}

/** For each known name, the symbols that the fence may be rewriting. Its language is unknown until one is found. */
async function symbolsDefinedBy(graph: Graph, { lines, unfenced }: CodeEdit): Promise<CodeSymbol[][]> {
  const names = new Set(
    lines.flatMap(
      (line) =>
        DEFINED_NAME.exec(line)
          ?.slice(1)
          .find((name) => name) ?? [],
    ),
  );
  const fences = new Map<string, Fence>();
  const matches: CodeSymbol[][] = [];
  for (const name of [...names].slice(0, NAMES_TRIED)) {
    const found: CodeSymbol[] = [];
    for (const symbol of graph.symbolsNamed(name).filter(({ path }) => languageOf(path))) {
      const extension = posix.extname(symbol.path);
      const fence = fences.get(extension) ?? (await readFence(symbol.path, lines));
      fences.set(extension, fence);
      const isProse = unfenced && fence.errorLine !== undefined;
      if (!isProse && fence.definitions.some((definition) => mayRewrite(definition, symbol))) found.push(symbol);
    }
    if (found.length > 0) matches.push(found);
  }
  return matches;
}

/** A variable in an example is no rewrite of a function or field that happens to share its name. */
function mayRewrite(definition: Definition, symbol: CodeSymbol): boolean {
  if (definition.kind === "constant" || symbol.kind === "constant") {
    return definition.kind === symbol.kind && definition.name === symbol.name;
  }
  return (
    `.${symbol.name}`.endsWith(`.${definition.name}`) && (symbol.kind === "method" || !isWrittenAsMember(definition))
  );
}
