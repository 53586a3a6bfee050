import { taskOf } from "../../context/situation.js";
import { calleesOf, linked } from "../../graph/calls.js";
import type { Graph } from "../../graph/graph.js";
import { findSymbols } from "../../graph/lookup.js";
import { hopBack, hopOn } from "../../graph/nearest.js";
import { type CodeSymbol, type Edge, symbolLabel } from "../../graph/symbol.js";
import { isTestPath } from "../../graph/test-paths.js";
import { search } from "../../search/search.js";
import { readLines } from "../../workspace/files.js";
import { allowPath } from "../../workspace/policy.js";
import type { FollowedRun } from "./follow.js";
import type { Around, GraphNode, Role, Side } from "./page/answers.js";

const MOST_RANKED = 6;
const MOST_OF_A_ROLE = { edited: 40, suspect: 8, read: 8 };
const MOST_ON_A_SIDE = 40;
const MOST_LINES = 1000;

/** The code that a run concerns, and one symbol with its neighbours and source: that at `place`, or else the first. */
export async function around(graph: Graph, run: FollowedRun, place: string | undefined): Promise<Around> {
  const starts = await startsOf(graph, run);
  const asNode = (symbol: CodeSymbol): GraphNode => {
    const { id, name, path, kind } = symbol;
    return { place: placeOf(graph, symbol), name, path, kind, role: starts.get(id)?.role };
  };
  const asSide = (neighbours: ReturnType<typeof linked>): Side => {
    const distinct = neighbours
      .toSorted(
        (a, b) => Number(a.guessed) - Number(b.guessed) || Number(isTestPath(a.path)) - Number(isTestPath(b.path)),
      )
      .filter(firstOfEach());
    const nodes = distinct
      .slice(0, MOST_ON_A_SIDE)
      .map((one) => ({ ...asNode(one), edge: one.edge, guessed: one.guessed }));
    return { nodes, more: distinct.length - nodes.length };
  };

  const symbols = [...starts.values()].map(({ symbol }) => symbol);
  const centre = place === undefined ? symbols[0] : symbolAt(graph, place);
  if (!centre) return { starts: symbols.map(asNode) };
  const { id, path, startLine, endLine } = centre;
  // A `tests` edge only repeats a call.
  const isDrawn = ({ kind }: Edge) => kind !== "tests";
  const lines = readLines(graph.tree, allowPath(graph.tree, path));
  return {
    starts: symbols.map(asNode),
    centre: {
      ...{ ...asNode(centre), startLine, endLine },
      incoming: asSide(linked(graph, graph.edgesTo(id).filter(isDrawn).map(hopBack))),
      outgoing: asSide([...linked(graph, graph.edgesFrom(id).filter(isDrawn).map(hopOn)), ...calleesOf(graph, centre)]),
      lines: lines.slice(startLine - 1, Math.min(endLine, startLine - 1 + MOST_LINES)),
    },
  };
}

async function startsOf(graph: Graph, { places, log }: FollowedRun) {
  const starts = new Map<number, { symbol: CodeSymbol; role: Role }>();
  const add = (role: Role, symbols: CodeSymbol[]) => {
    for (const symbol of symbols) if (!starts.has(symbol.id)) starts.set(symbol.id, { symbol, role });
  };
  for (const role of ["edited", "suspect", "read"] as const) {
    const latest = [...places[role]].slice(-MOST_OF_A_ROLE[role]);
    add(
      role,
      latest.flatMap((place) => symbolAt(graph, place) ?? []),
    );
  }
  if (graph.files().length > 0) add("ranked", await search(graph, { task: taskOf(log) }, { top: MOST_RANKED }));
  return starts;
}

/** A range of lines stands for the symbol in which it starts. */
function symbolAt(graph: Graph, place: string): CodeSymbol | undefined {
  return findSymbols(graph, place.replace(/(:\d+)-\d+$/, "$1"))[0];
}

/** A line number outlasts no edit, so only a namesake is given one. */
function placeOf(graph: Graph, symbol: CodeSymbol): string {
  const label = symbolLabel(symbol);
  return symbolAt(graph, label)?.id === symbol.id ? label : `${label}:${symbol.startLine}`;
}

function firstOfEach(): (symbol: CodeSymbol) => boolean {
  const seen = new Set<number>();
  return ({ id }) => !seen.has(id) && Boolean(seen.add(id));
}
