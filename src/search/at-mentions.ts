import { openGraph } from "../graph/graph.js";
import { findSymbols } from "../graph/lookup.js";
import { symbolLabel } from "../graph/symbol.js";
import { fromHere, type Tree } from "../workspace/tree.js";

/** A fence is matched only to be passed over: the decorators in pasted code mention nothing. */
const MENTION = /(`{3,})[\s\S]*?\1|(?<![\w@`])@(?:"([^"\n]+)"|([^\s"`]*[^\s"`.,;:!?)]))/g;

interface Asker {
  signal?: AbortSignal;
  /** Outside a conversation the task is often a pasted issue, where `@name` is a decorator or a person. Only paths count there. */
  conversation?: string;
  onEvent?(event: { type: "progress"; label: string; done: number; total: number }): void;
}

/** Spells out each `@file` and `@symbol` in a message. One that names nothing, such as a decorator, stays as it is. */
export async function withMentions(tree: Tree, message: string, { signal, conversation, onEvent }: Asker) {
  const nameIn = (quoted?: string, bare?: string) =>
    [quoted ?? bare].find((name) => name && (conversation || /[./]|::/.test(name)));
  const mentions = new Set<string>();
  if (![...message.matchAll(MENTION)].some(([, , quoted, bare]) => nameIn(quoted, bare))) {
    return { text: message, mentions: [] };
  }

  const graph = openGraph(tree);
  try {
    const onProgress = (done: number, total: number) => onEvent?.({ type: "progress", label: "Indexing", done, total });
    await graph.refresh({ signal, onProgress });
    const text = message.replace(MENTION, (whole, _fence, quoted?: string, bare?: string) => {
      const name = nameIn(quoted, bare);
      const [symbol, other] = name ? findSymbols(graph, fromHere(tree, name)) : [];
      if (!symbol || !(conversation || symbol.kind === "module" || name?.includes("::"))) return whole;
      if (other) return `\`${name}\``;
      mentions.add(symbolLabel(symbol));
      return `\`${symbolLabel(symbol)}\``;
    });
    return { text, mentions: [...mentions] };
  } finally {
    graph.close();
  }
}
