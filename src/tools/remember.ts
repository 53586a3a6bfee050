import { z } from "zod";
import { entryAbout } from "../context/findings.js";
import { requireSymbol } from "../graph/lookup.js";
import { anchorTo } from "../memory/anchors.js";
import { defineTool, HIDDEN, TAKES } from "./tool.js";

export const remember = defineTool({
  name: "remember",
  description: "Keep a note, or a decision that binds later steps",
  schema: z.object({
    text: z.string().min(1),
    kind: z.enum(["note", "decision"]).default("note"),
    /** A caller and what it calls, where the graph misses that. */
    link: z.tuple([z.string(), z.string()]).optional().meta(HIDDEN),
  }),
  effect: "other",
  needs: "memory",
  verbs: {
    note: { usage: "note TEXT - a fact to keep", takes: TAKES.text, read: (text) => ({ text }) },
    decision: {
      usage: "decision TEXT - binds later steps",
      takes: TAKES.text,
      read: (text) => ({ text, kind: "decision" as const }),
    },
    link: {
      usage: "link SYMBOL SYMBOL WHY - record a call that callers misses",
      takes: /^\S+ +\S+/,
      read(text) {
        const [from = "", to = "", ...why] = text.replace(/^(\S+) +(to|->) /, "$1 ").split(/ +/);
        return { text: why.join(" ") || "calls it", link: [from, to] as [string, string] };
      },
    },
  },
  action: ({ text, kind, link }) => (link ? ["link", [...link, text].join(" ")] : [kind, text]),

  async run({ text, kind, link }, { graph, conversation, refresh }) {
    await refresh();
    if (!link) return { text: "Kept.", learned: [await entryAbout(graph, conversation, kind, text)] };
    const anchors = link.map((name) => anchorTo(graph, requireSymbol(graph, name)));
    return { text: "Linked.", learned: [{ kind: "link", text, anchors }] };
  },
});
