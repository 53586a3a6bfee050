import type { Node } from "web-tree-sitter";
import { withSyntaxTree } from "../graph/facts/syntax.js";
import type { Graph } from "../graph/graph.js";
import { entryFor } from "../graph/languages/table.js";
import type { CodeSymbol } from "../graph/symbol.js";
import { readText } from "../workspace/files.js";
import { grep } from "../workspace/grep.js";
import { lastName } from "./definitions.js";
import { type Draft, propose } from "./draft.js";
import { createDrafts } from "./drafts.js";
import { clip, type EditOptions, type Place, type Proposal, Refusal } from "./proposal.js";
import { withoutQuoted } from "./scan.js";
import { groupBy } from "./source.js";

const NAME = /^[\p{L}_$#][\p{L}\p{N}_$]*[?!]?$/u;
const ECMASCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
const REEXPORT = /\bexport\s+(?:type\s+)?(?:\{[^{}]*\}|\*)\s*from\b/g;
const MODULE_PATH = /\bfrom\s+["'][^"']*["']/;
const MODULE_BINDING = /(?<=\bimport (?:\* as )?)[\w$]+(?= from)|\b[\w$]+(?= = (?:require|await import)\()/g;

/** Where the old name stands, in a symbol that may mean it. */
interface Use {
  line: string;
  row: number;
  column: number;
  isListing: boolean;
}

/** Matches a name as a whole word. */
function wordPattern(name: string): RegExp {
  return new RegExp(`(?<![\\p{L}\\p{N}_$])${escaped(name)}(?![\\p{L}\\p{N}_$])`, "gu");
}

const escaped = (name: string) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * Renames a symbol where it is defined or overridden, and in the symbols that use it by a resolved edge.
 * The proposal's `leftovers` are the other lines that hold the old name and belong to no namesake.
 */
export async function proposeRename(
  graph: Graph,
  symbol: CodeSymbol,
  name: string,
  options: EditOptions,
): Promise<Proposal> {
  const old = lastName(symbol.name);
  const drafts = createDrafts(graph.tree, options);
  const overloads = graph.symbolsIn(symbol.path).filter((other) => other.name === symbol.name);
  const definitions = new Set(overloads.map(({ id }) => id));
  for (const id of definitions) for (const overrider of graph.overridersOf(id)) definitions.add(overrider);
  const namesakes = graph
    .symbolsNamed(old)
    .filter(({ id, kind }) => !definitions.has(id) && kind !== "section" && kind !== "module");

  const proposal = await propose(graph.tree, options, async () => {
    if (!NAME.test(name) || !NAME.test(old))
      throw new Refusal("no-match", `${old} cannot be renamed to ${name}. Give one word.`);
    const taken = symbol.name.slice(0, -old.length) + name;
    if (graph.symbolsIn(symbol.path).some((other) => other.name === taken)) {
      throw new Refusal("ambiguous", `${symbol.path} has a ${taken} already. Choose another name.`);
    }
    const places = withUsers(graph, definitions);
    if (symbol.name === old) for (const id of reexporters(graph, symbol, namesakes)) places.add(id);
    for (const path of new Set([...places].flatMap((id) => graph.symbol(id)?.path ?? []))) {
      await renameIn(drafts.open(path), ownersIn(graph, path), places, symbol, name);
    }
    return drafts.all();
  });
  if (!proposal.ok) return proposal;
  return { ...proposal, leftovers: leftoversOf(graph, old, drafts.all(), namesakes) };
}

/** These symbols, and those that depend on one of them by a resolved edge. */
function withUsers(graph: Graph, ids: Iterable<number>): Set<number> {
  const usersOf = (id: number) =>
    graph.edgesTo(id).flatMap(({ kind, source, guessed }) => (kind === "contains" || guessed ? [] : [source]));
  return new Set([...ids].flatMap((id) => [id, ...usersOf(id)]));
}

/** The modules that pass a symbol on, as an `index.ts` does. The graph links them to its module, and not to it. */
function reexporters(graph: Graph, symbol: CodeSymbol, namesakes: readonly CodeSymbol[]): number[] {
  const rivals = new Set(namesakes.map(({ path }) => path));
  const offering = new Set(
    graph
      .symbolsIn(symbol.path)
      .slice(0, 1)
      .map(({ id }) => id),
  );
  const naming: number[] = [];
  for (const id of offering) {
    for (const { kind, source } of graph.edgesTo(id)) {
      const path = kind === "imports" && !offering.has(source) ? graph.symbol(source)?.path : undefined;
      const lists = path && ECMASCRIPT.test(path) ? (readText(graph.tree, path)?.match(REEXPORT) ?? []) : [];
      const isNamed = lists.some((list) => list.search(wordPattern(symbol.name)) >= 0);
      if (!isNamed && !lists.some((list) => list.includes("*"))) continue;
      offering.add(source);
      const mayMeanRival = graph.edgesFrom(source).some(({ target }) => rivals.has(graph.symbol(target)?.path ?? ""));
      if (isNamed && !mayMeanRival) naming.push(source);
    }
  }
  return naming;
}

/** The innermost symbol on each line, by the line's index. */
function ownersIn(graph: Graph, path: string): (CodeSymbol | undefined)[] {
  const symbols = graph.symbolsIn(path);
  const owners = new Array<CodeSymbol | undefined>(symbols[0]?.endLine ?? 0);
  for (const symbol of symbols) owners.fill(symbol, symbol.startLine - 1, symbol.endLine);
  return owners;
}

async function renameIn(
  draft: Draft,
  owners: readonly (CodeSymbol | undefined)[],
  places: ReadonlySet<number>,
  symbol: CodeSymbol,
  name: string,
): Promise<void> {
  const { path, source } = draft;
  const old = lastName(symbol.name);
  // Svelte reads the store `user` as `$user`.
  const pattern = new RegExp(
    wordPattern(old).source + (path.endsWith(".svelte") ? `|(?<=\\$)${escaped(old)}\\b` : ""),
    "gu",
  );
  const renamed = (lines: readonly string[], spell: (use: Use) => string) =>
    lines.map((line, row) => {
      const owner = owners[row];
      // Imports and lists of exports belong to no symbol but the file.
      const isListing = (owner?.kind === "module" || owner?.name === "__all__") && symbol.kind !== "method";
      if (!owner || !(places.has(owner.id) || isListing)) return line;
      return line.replace(pattern, (_, column: number) => spell({ line, row, column, isListing }));
    });

  const entry = entryFor(path);
  const byText = (use: Use) => (isUse(symbol, use) ? name : old);
  if (!entry || !ECMASCRIPT.test(path) || symbol.name !== old) {
    draft.source = { ...source, lines: renamed(source.lines, byText) };
    return;
  }
  // `<Row {size} />` is short for `size={size}`, and the prop keeps its name.
  const joined = source.lines.join("\n");
  const text = (await entry.load()).spellOut?.(joined, old) ?? joined;
  const modules = new Set(text.match(MODULE_BINDING));
  const lines = await withSyntaxTree(entry, text, (root) =>
    renamed(text.split("\n"), (use) => {
      const { row, column, line } = use;
      const node = root.descendantForPosition({ row, column }, { row, column: column + old.length });
      // Comments are renamed as in any language. Markup, styles and strings are not code.
      if (node?.type === "comment") return byText(use);
      if (node?.text !== old) return line.slice(0, column).endsWith("</") ? name : old;
      if (symbol.kind === "method" && node.type === "property_identifier") return name;
      return spellingInScript(node, modules, old, name);
    }),
  );
  draft.source = { ...source, lines };
}

/** In JavaScript a property may share a function's name. It keeps that name, unless it is how a module exports the function. */
function spellingInScript(node: Node, modules: ReadonlySet<string>, old: string, name: string): string {
  const parent = node.parent;
  const isExports = (object: Node | null | undefined) => /^(module\.)?exports$/.test(object?.text ?? "");
  const isExported = (object: Node | null | undefined) => isExports(object?.parent?.childForFieldName("left"));
  if (node.type === "shorthand_property_identifier") return isExported(parent) ? name : `${old}: ${name}`;
  if (node.type !== "property_identifier") return node.type.includes("identifier") ? name : old;
  if (parent?.type === "pair_pattern" || isExported(parent?.parent)) return name;
  const object = parent?.childForFieldName("object");
  const isModule =
    object && (modules.has(object.text) || isExports(object) || /^\(?(await )?(require|import)\(/.test(object.text));
  return isModule ? name : old;
}

/** A word in a module's path or in a sentence is no use of the symbol, nor is a variable that shares a method's name. */
function isUse({ kind, name }: CodeSymbol, { line, column, isListing }: Use): boolean {
  const [before, after] = [line.slice(0, column), line.slice(column + lastName(name).length)];
  if (/[/\\]$|^\s*from\s+[\w.]*$/.test(before) || /^[/\\]/.test(after)) return false;
  const isQuoted = /["'`]/.test(withoutQuoted(before));
  const isListed = isListing && /["']$/.test(before) && /^["']/.test(after);
  if (isQuoted && !isListed && !/[{.]$/.test(before) && !after.startsWith("(")) return false;
  return kind !== "method" || /(\.|::|->)$/.test(before) || /^\s*[(<]/.test(after) || /\bdef\s+$/.test(before);
}

function leftoversOf(graph: Graph, old: string, drafts: readonly Draft[], namesakes: readonly CodeSymbol[]): Place[] {
  const changed = new Set(drafts.map(({ path }) => path));
  const found = [
    ...drafts.flatMap(({ path, source }) => source.lines.map((text, at) => ({ path, line: at + 1, text }))),
    ...grep(graph.tree, escaped(old)).filter(({ path }) => !changed.has(path)),
  ];
  const pattern = wordPattern(old);
  const explained = withUsers(
    graph,
    namesakes.map(({ id }) => id),
  );
  const byPath = groupBy(
    found.filter(({ text }) => text.replace(MODULE_PATH, "").search(pattern) >= 0),
    ({ path }) => path,
  );
  return [...byPath].flatMap(([path, places]) => {
    const owners = ownersIn(graph, path);
    return places
      .filter(({ line }) => !explained.has(owners[line - 1]?.id ?? -1))
      .map(({ line, text }) => ({ path, line, text: clip(text.trim()) }));
  });
}
