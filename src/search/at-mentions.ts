import { graphOfFile } from "../graph/file-graph.js";
import { openLiveGraph } from "../graph/live.js";
import { findSymbols } from "../graph/lookup.js";
import { type CodeSymbol, symbolLabel } from "../graph/symbol.js";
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
  const names = [...message.matchAll(MENTION)].flatMap(([, , quoted, bare]) => nameIn(quoted, bare) ?? []);
  if (names.length === 0) return { text: message, mentions: [] };

  const found = new Map<string | undefined, CodeSymbol[]>();
  let live: ReturnType<typeof openLiveGraph> | undefined;
  const indexed = (place: string) => {
    live ??= openLiveGraph(tree, { signal, onEvent });
    return live.graphFor(place);
  };
  try {
    for (const name of new Set(names)) {
      const place = fromHere(tree, name);
      found.set(name, findSymbols((await graphOfFile(tree, place)) ?? (await indexed(place)), place));
    }
  } finally {
    await live?.close();
  }
  const mentions = new Set<string>();
  const text = message.replace(MENTION, (whole, _fence, quoted?: string, bare?: string) => {
    const name = nameIn(quoted, bare);
    const [symbol, other] = found.get(name) ?? [];
    if (!symbol || !(conversation || symbol.kind === "module" || name?.includes("::"))) return whole;
    if (other) return `\`${name}\``;
    mentions.add(symbolLabel(symbol));
    return `\`${symbolLabel(symbol)}\``;
  });
  return { text, mentions: [...mentions] };
}
