import type { Graph } from "../../graph/graph.js";
import { type CodeSymbol, symbolLabel } from "../../graph/symbol.js";
import { listPart, type Part } from "./part.js";
import { isAside } from "./survey.js";

/** The requests that the project's own code makes of itself: those nearest the task first, and guesses last. */
export function httpPart(graph: Graph, ranked: CodeSymbol[]): Part {
  const ranks = new Map(ranked.map(({ id }, rank) => [id, rank]));
  const rankOf = (id: number) => ranks.get(id) ?? ranked.length;
  const links = graph.httpLinks().flatMap(({ source, target, guessed, method, route }) => {
    const client = graph.symbol(source);
    const handler = client && !isAside(client.path) ? graph.symbol(target) : undefined;
    if (!client || !handler) return [];
    const line = `${method} ${route}: ${symbolLabel(client)} -> ${symbolLabel(handler)}${guessed ? " (guessed)" : ""}`;
    return { line, guessed, rank: Math.min(rankOf(source), rankOf(target)) };
  });
  links.sort((a, b) => a.rank - b.rank || Number(a.guessed) - Number(b.guessed));
  return listPart("HTTP links", [...new Set(links.map(({ line }) => line))]);
}
