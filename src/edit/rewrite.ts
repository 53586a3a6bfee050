import type { ParsedSymbol } from "../graph/symbol.js";
import { additionSplice, wantedAdditions } from "./additions.js";
import { conflictsIn, sidesOf, splitsConflict } from "./conflicts.js";
import {
  commentStart,
  contains,
  type Definition,
  type Fence,
  isCallable,
  lastName,
  localsOf,
  parentName,
  symbolsOf,
} from "./definitions.js";
import { type Draft, staleRefusal, syntaxRefusal } from "./draft.js";
import { addImport } from "./imports.js";
import { indentLike, indentOf, moveBlock } from "./indent.js";
import { checkNothingLost, isStub, withOmitted } from "./omissions.js";
import { type FileView, named, type Pair, pairDefinitions } from "./pairing.js";
import { clip, Refusal, type Target } from "./proposal.js";
import { commentLines } from "./scan.js";
import { groupBy, linesOf, type Splice, sameLines, splicedAll, trimBlankLines } from "./source.js";
import { isNewVersion, isRestated } from "./versions.js";

type Rewrite = Pair & { symbol: ParsedSymbol };

const DOC_COMMENT = /^\s*(\/\*\*|\/\/\/)/;
const BODY_STATEMENT = /^(return|yield|raise|throw|else|elif|except|finally|catch|break|continue)\b/;

/** The draft's symbols, with the target among them. Earlier edits may have moved it. */
export async function viewOf(draft: Draft, target?: Target): Promise<FileView> {
  const { path, source } = draft;
  const symbols = await symbolsOf(path, source.lines);
  const distance = (symbol: ParsedSymbol) => Math.abs(symbol.startLine - (target?.startLine ?? 0));
  const [found] = symbols
    .filter(({ name }) => name === target?.name)
    .sort((one, other) => distance(one) - distance(other));
  if (target && !found) throw staleRefusal(path);
  return {
    path,
    lines: source.lines,
    symbols,
    target: found,
    isTargetLoose: target?.isLoose === true,
    opened: draft.opened,
    byLastName: groupBy(symbols, ({ name }) => lastName(name)),
    byParentName: groupBy(symbols, ({ name }) => parentName(name)),
    locals: localsOf(symbols),
  };
}

/** The definitions of a fence that rewrite the target or its members, or with no target, any symbol of the file. */
export function rewritesIn(file: FileView, pairs: readonly Pair[]): Rewrite[] {
  const { target } = file;
  return pairs.filter((pair): pair is Rewrite => {
    const { symbol, definition } = pair;
    if (!symbol || symbol === target || (symbol.name === target?.name && file.isTargetLoose))
      return symbol !== undefined;
    const isOutline = isCallable(definition) && isStub(file.path, definition.lines);
    return !isOutline && (!target || (!isCallable(target) && contains(target, symbol)));
  });
}

/** Splices in each rewritten symbol, and puts the fence's new definitions and imports where they belong. */
export async function rewriteSymbols(draft: Draft, file: FileView, fence: Fence): Promise<void> {
  const pairs = pairDefinitions(file, fence.definitions);
  const rewrites = rewritesIn(file, pairs);
  const additions = wantedAdditions(file, pairs, rewrites);
  const anchor = rewrites[0]?.symbol ?? file.target ?? file.symbols.at(-1);
  checkLoose(file, fence, rewrites);

  const replaced = new Map<ParsedSymbol, Splice[]>();
  const conflicts = conflictsIn(file.lines);
  for (const { definition, symbol } of rewrites) {
    if (splitsConflict(conflicts, symbol)) {
      throw new Refusal(
        "ambiguous",
        `A merge conflict reaches beyond ${symbol.name}. Quote all of it as the old text.`,
      );
    }
    const all = linesOf(file.lines, symbol);
    const near = trimBlankLines(sidesOf(all)[0]);
    const indented = indentLike(definition.lines, { path: file.path, near, file: file.lines });
    const lines = withOmitted(file.path, near, indented);
    const overloads = named(file, symbol.name);
    const name = overloads.length > 1 ? `${symbol.name} (${overloads.indexOf(symbol) + 1})` : symbol.name;
    if (!isNewVersion(draft, name, near, lines)) continue;
    const body = isRestated(all, lines) ? [] : [{ start: symbol.startLine - 1, count: all.length, lines }];
    replaced.set(symbol, [...commentSplices(file, definition, symbol), ...body]);
  }
  const users = rewrites.flatMap(({ definition }) => definition.lines).join("\n");
  const isFirst = (pair: Pair) => rewrites[0] !== undefined && pairs.indexOf(pair) < pairs.indexOf(rewrites[0]);
  const added = additions.flatMap((pair) =>
    anchor ? [additionSplice(file, pair, anchor, isFirst(pair) || pair.definition.kind === "constant", users)] : [],
  );
  draft.source = splicedAll(draft.source, withoutOverlaps([...[...replaced.values()].flat(), ...added]));

  const defined = new Set([...file.symbols, ...additions.map((pair) => pair.definition)].map(({ name }) => name));
  for (const lines of fence.imports) await addImport(draft, lines, defined);
  const used = new Set([...rewrites, ...additions]);
  noteLeftOut(
    draft,
    file,
    fence,
    pairs.filter((pair) => !used.has(pair)),
  );
  await checkNothingLost(draft, file.lines, file.symbols);
}

/** Symbols that share a line, or a class and its own member, cannot both be replaced. */
function withoutOverlaps(splices: readonly Splice[]): Splice[] {
  const kept: Splice[] = [];
  let last: Splice | undefined;
  for (const splice of splices.toSorted((one, other) => one.start - other.start || one.count - other.count)) {
    const outer = last && splice.start < last.start + last.count ? last : undefined;
    if (outer && !sameLines(outer.lines, splice.lines)) {
      throw new Refusal("ambiguous", "The reply rewrites the same lines twice. Give each definition once.");
    }
    if (outer) continue;
    kept.push(splice);
    last = splice;
  }
  return kept;
}

/** A line of the body that slipped out of its function must not be dropped as if it were an example. */
function checkLoose({ path, lines }: FileView, fence: Fence, rewrites: readonly Rewrite[]): void {
  const symbol = rewrites.at(-1)?.symbol;
  if (!symbol) return;
  const old = new Set(linesOf(lines, symbol).map((line) => line.trim()));
  const stray = fence.loose.find(
    (line, index) => (index === 0 && BODY_STATEMENT.test(line)) || (/\w.*\W/.test(line) && old.has(line)),
  );
  if (stray)
    throw syntaxRefusal(path, symbol.startLine + fence.lines.findIndex((line) => line.trim() === stray), stray);
}

/** A doc comment above a rewrite replaces the old one. A plain comment there is mostly talk, as in "Fixed version". */
function commentSplices({ path, lines }: FileView, { comment }: Definition, symbol: ParsedSymbol): Splice[] {
  const isDoc = (line: string) => DOC_COMMENT.test(line) || line.startsWith(`// ${lastName(symbol.name)} `);
  const docOf = (block: readonly string[]) => block.slice(block.some(isDoc) ? block.findIndex(isDoc) : block.length);
  const end = symbol.startLine - 1;
  const near = docOf(lines.slice(commentStart(commentLines(path, lines), end), end));
  const doc = docOf(comment);
  if (doc.length === 0) return [];
  const moved = moveBlock(doc, indentOf(doc[0]), indentOf(lines[end]), { path, near, file: lines });
  const trimmed = (block: readonly string[]) => block.map((line) => line.trim());
  return sameLines(trimmed(near), trimmed(doc)) ? [] : [{ start: end - near.length, count: near.length, lines: moved }];
}

function noteLeftOut(draft: Draft, file: FileView, fence: Fence, unused: readonly Pair[]): void {
  const known = new Set(file.lines.map((line) => line.trim()));
  const isNew = (line: string) => !known.has(line.trim()) && /\w/.test(line);
  for (const { definition, symbol } of unused) {
    if (!definition.lines.some(isNew) || (isCallable(definition) && isStub(file.path, definition.lines))) continue;
    draft.notes.push(`The reply's ${symbol?.name ?? definition.name} was left out: it is not what was being edited.`);
  }
  const loose = fence.loose.find(isNew);
  if (loose) draft.notes.push(`Code outside any definition was left out, from \`${clip(loose)}\`.`);
}
