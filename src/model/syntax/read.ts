import type { ToolDefinition } from "../model.js";
import { gemma } from "./gemma.js";
import { glm } from "./glm.js";
import { harmony } from "./harmony.js";
import { hermes } from "./hermes.js";
import { mistral } from "./mistral.js";
import { qwen } from "./qwen.js";
import { afterFrame, leadingReasoning, loneCloser, REASONING_MARKS, withoutPartOf } from "./reasoning.js";
import type { WrittenCall } from "./syntax.js";

const SYNTAXES = [qwen, hermes, glm, mistral, gemma, harmony];
const CALL_MARKS = SYNTAXES.flatMap(({ marks }) => marks);
const MARKS = [...REASONING_MARKS, ...CALL_MARKS];

/** A code fence, a SEARCH/REPLACE block and a code span. A mark in one of these is text. */
const QUOTED = [
  /^[ \t]*(?<fence>`{3,}(?!.*`)|~{3,})[\s\S]*?(?:^[ \t]*\k<fence>[`~]*[ \t]*$|(?![\s\S]))/,
  /^<{5,} ?SEARCH[\s\S]*?(?:^>{5,} ?REPLACE|(?![\s\S]))/,
  /`[^`\n]+`/,
].map(({ source }) => source);
const QUOTE_OR_MARK = new RegExp(
  [...QUOTED, `(?<mark>${MARKS.map((mark) => mark.replace(/[|[\].]/g, "\\$&")).join("|")})`].join("|"),
  "gm",
);

export interface Reading {
  text: string;
  reasoning: string;
  calls: WrittenCall[];
  malformed?: string;
}

export interface Circumstances {
  /** Without them, calls stay in the text. */
  tools: ToolDefinition[] | undefined;
  /** Calls are read only once the reply is no longer `partial`. Until then, all that may be markup is held back. */
  state: "partial" | "cut" | "whole";
  /** The server has taken the reasoning out already. */
  hasReasoned: boolean;
}

/** Takes a reply's raw text apart, in one pass, so that a mark inside reasoning or inside a call's value is text. */
export function readReply(reply: string, { tools, state, hasReasoned }: Circumstances): Reading {
  let reading: Reading = { text: "", reasoning: "", calls: [] };
  /** All that has been read so far may yet turn out to be reasoning that the template opened. */
  let mayBeReasoning = !hasReasoned;
  let unread = reply;

  /** Reads the markup at `at`, and returns the text after it. Undefined if the mark there is only text. */
  function readMarkup(at: number): string | undefined {
    const [before, marked] = [unread.slice(0, at), unread.slice(at)];
    const indent = before.slice(before.lastIndexOf("\n") + 1);
    const startsLine = indent.trim() === "";

    const thought = startsLine ? leadingReasoning(marked, state === "partial") : undefined;
    if (thought) {
      const text = reading.text + before.slice(0, at - indent.length);
      const reasoning = [reading.reasoning, thought.reasoning.trim()].filter(Boolean).join("\n");
      reading = { ...reading, text: text.trim() === "" ? "" : text, reasoning };
      mayBeReasoning = false;
      return afterReasoning(thought.rest);
    }
    const closer = mayBeReasoning ? loneCloser(before, marked) : undefined;
    if (closer) {
      reading = { text: "", reasoning: reply.slice(0, -marked.length).trim(), calls: [] };
      mayBeReasoning = false;
      return afterReasoning(marked.slice(closer.length));
    }
    const rest = afterFrame(marked) ?? readCall(marked, startsLine);
    if (rest !== undefined) reading.text += before;
    return rest;
  }

  function readCall(marked: string, startsLine: boolean): string | undefined {
    const candidates = SYNTAXES.filter(({ marks }) => marks.some((mark) => marked.startsWith(mark)));
    if (candidates.length === 0 || reading.malformed) return undefined;
    // Until its header is whole, a message of gpt-oss may also turn out to be reasoning or text.
    if (state === "partial") return tools || /^<\|(?!.*<\|message\|>)/.test(marked) ? "" : undefined;
    if (!tools) return undefined;
    const syntax = candidates.find(({ opener }) => opener.test(marked));
    const [opener = "", name = ""] = syntax?.opener.exec(marked) ?? [];
    const found = syntax?.read(marked.slice(opener.length), name, tools);
    if (found) reading.calls.push(...found.calls);
    else if (syntax || (startsLine && !marked.startsWith("<function="))) {
      reading.malformed = `The call${name && ` of ${name}`} is unfinished, or not in the form that calls take.`;
      // The rest of a cut reply is inside that call, whatever it looks like.
      mayBeReasoning &&= state !== "cut";
    }
    return found?.rest;
  }

  for (let marks = marksIn(unread), next = marks.next(); !next.done; next = marks.next()) {
    const rest = readMarkup(next.value);
    if (rest === undefined) continue;
    unread = rest;
    marks = marksIn(unread);
  }
  const text = reading.text + (state === "partial" ? withoutPartOf(MARKS, unread) : unread);
  if (reading.calls.length > 0) return { ...reading, text: text.trimEnd() };
  return { ...reading, text: state === "partial" && text.trim() === "" ? "" : text };
}

function* marksIn(text: string): Generator<number> {
  for (const { groups, index } of text.matchAll(QUOTE_OR_MARK)) if (groups?.mark) yield index;
}

/** Indentation stays, since the answer may be code. */
function afterReasoning(text: string): string {
  return text.replace(/^\s*\n|^ (?=\S)/, "");
}
