import type { Graph } from "../graph/graph.js";
import { findSymbols } from "../graph/lookup.js";
import { symbolLabel } from "../graph/symbol.js";

/** A fence is matched only to be passed over: the decorators in pasted code mention nothing. */
const MENTION = /(`{3,})[\s\S]*?\1|(?<![\w@`])@(?:"([^"\n]+)"|([^\s"`]*[^\s"`.,;:!?)]))/g;

/** Spells out each `@file` and `@symbol` in a message. One that names nothing, such as a decorator, stays as it is. */
export function resolveMentions(graph: Graph, message: string): { text: string; mentions: string[] } {
  const mentions = new Set<string>();
  const text = message.replace(MENTION, (whole, fence?: string, quoted?: string, bare?: string) => {
    if (fence) return whole;
    const name = quoted ?? bare ?? "";
    const [symbol, other] = findSymbols(graph, name);
    if (!symbol) return whole;
    if (other) return `\`${name}\``;
    mentions.add(symbolLabel(symbol));
    return `\`${symbolLabel(symbol)}\``;
  });
  return { text, mentions: [...mentions] };
}
