import { fenceFor } from "../context/wording.js";
import { Refusal } from "../edit/proposal.js";
import { REPLACE_END, SEARCH_START } from "../edit/replace-blocks.js";
import { readSegments, type Segment } from "../edit/segments.js";
import { VERBS } from "./table.js";
import { type Action, TAKES } from "./tool.js";

// The text encoding of the tools: a call is a line that starts with a verb, and `done` ends the turn.

export interface Reading {
  calls: Action[];
  /** The text after the last action that belongs to none. */
  trailing: string;
}

export const MOST_CALLS = 24;
/** After asking to read something, a small model goes on to invent it. */
const MOST_AFTER_A_READ = 240;
const INVENTED_RESULT = /^open \S+ \(lines [\d-]+\):\n$/;

const DECORATION = /^\s*(?:(?:[-*>$]|#+|\d+[.)])\s+)?(?:\**(?:next )?action\**:\**\s*)?[`*]*/i;
const CALL = /^([a-z]+(?:_[a-z]+)?)[`*]*(:[`*]*|(?=\s)|[.!]?$)\s*(.*)/i;
const LISTED = /^\s*(\d+[.):]|[-*])\s|^ {2,}\S/;
const TAKES_CODE = ["edit", "create"];

/** The actions in a reply, each once. Throws a `Refusal` if it ends inside a fence. */
export function readActions(reply: string): Reading {
  const { calls, trailing } = read(reply);
  const trimmed = calls.map((call) => ({ ...call, body: call.body.replace(/^\n+|\s+$/g, "") }));
  return {
    calls: [...new Map(trimmed.map((call) => [JSON.stringify(call), call])).values()],
    trailing: trailing.trim(),
  };
}

/** Whether the rest of a reply that is still streaming would be of no use. */
export function hasSaidEnough(written: string): boolean {
  if (!written.endsWith("\n")) return false;
  if (INVENTED_RESULT.test(written)) return true;
  try {
    const { calls, trailing } = read(written);
    return calls.length > MOST_CALLS || (awaitsResult(calls.at(-1)) && trailing.length > MOST_AFTER_A_READ);
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/** Whether a model cannot know what to do next until it has the result. */
export function awaitsResult(action: Action | undefined): boolean {
  return VERBS.get(action?.verb ?? "")?.tool.effect === "looks" || ["ask", "ask_user"].includes(action?.verb ?? "");
}

function read(reply: string): Reading {
  const reading: Reading = { calls: [], trailing: "" };
  for (const segment of readSegments(reply)) {
    if (segment.info === undefined) readLines(reading, segment.lines);
    else readFence(reading, segment);
  }
  return reading;
}

function readFence(reading: Reading, { info = "", lines }: Segment): void {
  const last = reading.calls.at(-1);
  const [first = "", ...rest] = lines;
  const [inner] = callsIn(first);
  const fence = (code: string[]) =>
    `\n${fenceFor(code.join("\n"))}${info}\n${code.join("\n")}\n${fenceFor(code.join("\n"))}`;
  const takesCode = last && TAKES_CODE.includes(last.verb);

  if (last && (last.verb === "done" || (takesCode && (last.body === "" || !inner)))) last.body += fence(lines);
  else if (inner && TAKES_CODE.includes(inner.verb))
    reading.calls.push({ ...inner, body: rest.some((line) => line.trim()) ? fence(rest) : "" });
  else if (inner) readLines(reading, lines);
  else reading.trailing += fence(lines);
}

function readLines(reading: Reading, lines: readonly string[]): void {
  let isInBlock = false;
  for (const line of lines) {
    const last = reading.calls.at(-1);
    isInBlock ||= SEARCH_START.test(line);
    const isPlanned = last?.verb === "plan" && reading.trailing.trim() === "" && LISTED.test(line);
    const calls = isInBlock || isPlanned || last?.verb === "done" ? [] : callsIn(line);
    if (calls.length > 0) {
      reading.calls.push(...calls);
      reading.trailing = "";
    } else if (last && (last.verb === "done" || isPlanned || (isInBlock && TAKES_CODE.includes(last.verb))))
      last.body += `\n${line}`;
    else reading.trailing += `\n${line}`;
    if (REPLACE_END.test(line)) isInBlock = false;
  }
}

/** A line may list several reads, as in `open a, open b` or `open a, b`. */
function callsIn(line: string): Action[] {
  const whole = callIn(line);
  const [head = "", ...others] = line.split(/[,;] +/, MOST_CALLS);
  const first = whole ? undefined : callIn(head);
  if (!first || !awaitsResult(first)) return whole ? [whole] : [];
  return [first, ...others.flatMap((other) => callIn(other) ?? callIn(`${first.verb} ${other}`) ?? [])];
}

function callIn(line: string): Action | undefined {
  const [, word = "", mark = "", rest = ""] = CALL.exec(line.replace(DECORATION, "")) ?? [];
  // Results say how to see more by the tool's own name.
  const verb = word.toLowerCase().replace(/^read$/, "open");
  const takes = verb === "done" ? TAKES.anything : VERBS.get(verb)?.takes;
  if (!takes) return undefined;
  const isQuoted = /^[^a-z]*`/i.test(line);
  const text = (isQuoted ? rest.replace(/`[^`]*$/, "") : rest.replace(/^`([^`]*)`$/, "$1")).trim();
  const takesAnyText = takes.test("a b c, d");
  // Models copy a result's line whole, or say why after it.
  const bare = text
    .replace(/ \((lines? )?[\d-]+\).*| +(-|#|\/\/) .*|[:.]$|\*\*$/, "")
    .replace(/[`"]/g, "")
    .replace(/^(symbol|path|file) +(?=\S)/i, "");
  const argument = takesAnyText ? text : bare;

  // "Search the code first" is a sentence, and "Note: ..." an aside.
  const isCapitalised = word !== word.toLowerCase() && word !== word.toUpperCase();
  const isMeant =
    verb === "done" || verb === "plan" ? mark !== "" || rest === "" : !takesAnyText && /^\S+[./:]\S+$/.test(argument);
  if (isCapitalised && (!isMeant || verb === "delete")) return undefined;
  return takes.test(argument) ? { verb, argument, body: "" } : undefined;
}
