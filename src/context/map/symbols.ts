import { calleesOf, callersOf, isCallable, type Linked } from "../../graph/calls.js";
import type { Graph } from "../../graph/graph.js";
import type { CodeSymbol } from "../../graph/symbol.js";
import { brief, groupBy, type Part } from "./part.js";
import { isAside, type SurveyedFile } from "./survey.js";

const SIGNATURE_LENGTH = 140;
/** A name costs a quarter of a signature, so this many are listed before the first gets its signature. */
const NAMES_FIRST = 120;
/** One in this many of a task's symbols, the best, are shown with their callers and callees. */
const EXPLAINED_ONE_IN = 3;
const MOST_NEIGHBOURS = 4;

/** The symbols that most other files use, by file. Where there is room, those that no other file uses follow. */
export function mostUsedPart(graph: Graph, files: SurveyedFile[]): Part {
  const code = files.filter(({ role }) => role === "code");
  // Each further symbol of a file counts for less, or one file of helpers would fill the map.
  const used = code
    .flatMap(({ reliance }) =>
      reliance.toSorted((a, b) => b[1] - a[1]).map(([id, score], at) => ({ id, score: score / Math.sqrt(at + 1) })),
    )
    .sort((a, b) => b.score - a.score);
  const all = code.flatMap(({ firstSymbolId, symbolCount }) =>
    Array.from({ length: symbolCount - 1 }, (_, at) => firstSymbolId + 1 + at),
  );
  const ids = [...new Set([...used.map(({ id }) => id), ...all])];
  const head = Math.min(NAMES_FIRST, ids.length);
  return {
    title: "Symbols, most used first",
    size: ids.length + head,
    lines(count) {
      const symbols = ids
        .slice(0, count)
        .flatMap((id) => graph.symbol(id) ?? [])
        .filter((symbol) => !isImplied(symbol));
      const signed = new Set(symbols.slice(0, Math.max(0, count - head)));
      return groupBy(symbols, ({ path }) => path).map(([path, inFile]) => {
        const shown = inFile.map((symbol) => (signed.has(symbol) ? declaration(symbol) : symbol.name));
        return `${path}: ${shown.join("; ")}`;
      });
    },
  };
}

/** The symbols that a task concerns, by file, with their signatures, and for the best of them their neighbours. */
export function taskPart(graph: Graph, ranked: CodeSymbol[]): Part {
  const known = new Map<CodeSymbol, string[]>();
  const neighbours = (symbol: CodeSymbol) => {
    const lines = known.get(symbol) ?? neighbourLines(graph, symbol, ranked);
    known.set(symbol, lines);
    return lines;
  };
  return {
    title: "Around the task, best first",
    size: EXPLAINED_ONE_IN * ranked.length,
    lines(count) {
      const explained = ranked.slice(0, Math.floor(count / EXPLAINED_ONE_IN));
      return groupBy(ranked.slice(0, count - explained.length), ({ path }) => path).flatMap(([path, inFile]) => [
        path,
        ...inFile
          .filter(({ kind }) => kind !== "module")
          .flatMap((symbol) => [` ${declaration(symbol)}`, ...(explained.includes(symbol) ? neighbours(symbol) : [])]),
      ]);
    },
  };
}

/** Only resolved edges, as a model cannot check one. Neighbours that the task concerns come first, and tests last. */
function neighbourLines(graph: Graph, symbol: CodeSymbol, ranked: CodeSymbol[]): string[] {
  const order = ({ id, path }: Linked) => 2 * Number(isAside(path)) + Number(!ranked.some((each) => each.id === id));
  const line = (verb: string, found: Linked[]) => {
    const sure = found.filter(({ guessed, id }) => !guessed && id !== symbol.id).sort((a, b) => order(a) - order(b));
    const names = [...new Set(sure.map(({ name }) => name))];
    const more = names.length > MOST_NEIGHBOURS ? ` +${names.length - MOST_NEIGHBOURS}` : "";
    return names.length > 0 ? [`  ${verb} ${names.slice(0, MOST_NEIGHBOURS).join(", ")}${more}`] : [];
  };
  return [
    ...line("calls", isCallable(symbol) ? calleesOf(graph, symbol).filter((callee) => !isImplied(callee)) : []),
    ...line("called by", callersOf(graph, symbol)),
  ];
}

/** A constructor or an operator, which is used wherever its class is and so says nothing more. */
function isImplied({ name }: CodeSymbol): boolean {
  return /\.(__\w+|constructor|initialize)$|(?:^|\.)(\w+)\.\2$/.test(name);
}

/** The signature under the qualified name, which is the one that opens it. */
function declaration({ name, kind, signature }: CodeSymbol): string {
  const lastName = name.slice(name.lastIndexOf(".") + 1);
  const word = [...signature.matchAll(/[\p{L}\p{N}_$#]+/gu)].find(([found]) => found === lastName);
  if (!word || kind === "section") return name;
  const qualified = signature.slice(0, word.index) + name + signature.slice(word.index + lastName.length);
  // A constant's value may be anything, and is seldom of use when cut to a line.
  const declared = kind === "constant" ? qualified.replace(/\s*=.*/, "") : qualified;
  const tight = declared
    .replace(/^export (default )?/, "")
    .replace(/\( /g, "(")
    .replace(/,? \)/g, ")");
  return brief(tight.replace(/\((self|cls)(, |(?=\)))/, "("), SIGNATURE_LENGTH);
}
