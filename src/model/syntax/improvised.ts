import { isObject, parseJson } from "../json.js";
import type { ToolDefinition } from "../model.js";
import { namedCall } from "./hermes.js";
import type { WrittenCall } from "./syntax.js";
import { leadingJson, parametersOf, typedArguments } from "./values.js";

/** Whole sentences. Any other line may be an action line, and then what follows it is a file's content. */
const PREAMBLE = /^(?:(?:[A-Z].*[.:!])?[ \t\r]*\n)*/;
/** What models put between and around their calls. */
const FILLER = /^(?:\s|`{3,}\w*|<\/?(?:tool_calls?|function_calls)>)*/;
const TAG = /^<(?:(function|tool|invoke)(?:=| name=)"?([\w.-]+)"?|(\w+))>/;
const FIELD = /^\s*<(?:parameter(?:=| name=)"?(\w+)"?>\n?(.*?)\n?<\/parameter>|(\w+)>\n?(.*?)\n?<\/\3>)/s;

type Found = { calls: WrittenCall[]; rest: string };

/**
 * Calls in JSON or in tags of a model's own invention. Ordinary text can look the same, so they count only if they
 * name known tools, and nothing but a few sentences comes before them.
 */
export function improvisedCalls(reply: string, tools: ToolDefinition[]): { text: string; calls: WrittenCall[] } {
  const { preamble, calls, rest } = takeApart(reply, tools);
  return { text: calls.length > 0 ? preamble + rest : reply, calls };
}

/** A model that invents a form of call does not stop after it, and goes on to invent the result. */
export function talksPastCalls(written: string, tools: ToolDefinition[]): boolean {
  const { preamble, calls, rest } = takeApart(written, tools);
  // Sentences before the call may yet turn out to be reasoning, in which a call is only a draft.
  return preamble.trim() === "" && calls.length > 0 && /^[^[{<`].*\n/.test(rest);
}

function takeApart(reply: string, tools: ToolDefinition[]): Found & { preamble: string } {
  const preamble = PREAMBLE.exec(reply)?.[0] ?? "";
  const calls: WrittenCall[] = [];
  let rest = reply.slice(preamble.length);
  for (;;) {
    rest = rest.replace(FILLER, "");
    const found = /^[[{]/.test(rest) ? inJson(rest, tools, preamble.trim() === "") : inTags(rest, tools);
    if (!found?.calls.every(({ name }) => tools.some((tool) => tool.name === name))) break;
    calls.push(...found.calls);
    rest = found.rest;
  }
  return { preamble, calls, rest };
}

/** `{"test": "jest"}` after a sentence is an example, so a tool's name as the key counts only if it `isFirst`. */
function inJson(text: string, tools: ToolDefinition[], isFirst: boolean): Found | undefined {
  const found = leadingJson(text);
  const value = parseJson(found?.json ?? "");
  const listed = isObject(value) ? (value.tool_calls ?? value.actions ?? value) : value;
  const calls = [listed].flat().map((one) => namedCall(one) ?? (isFirst ? keyedCall(one, tools) : undefined));
  return found && calls.every((call) => call !== undefined) ? { calls, rest: found.rest } : undefined;
}

function keyedCall(value: unknown, tools: ToolDefinition[]): WrittenCall | undefined {
  const [entry, ...others] = isObject(value) ? Object.entries(value) : [];
  if (!entry || others.length > 0) return undefined;
  const [name, given] = entry;
  return { name, arguments: JSON.stringify(isObject(given) ? given : { [firstParameter(name, tools)]: given }) };
}

/** `<search>tax</search>`, `<search><query>tax</query></search>` or `<function=search>{"query": "tax"}</function>`. */
function inTags(text: string, tools: ToolDefinition[]): Found | undefined {
  const [opener, kind, named, bare] = TAG.exec(text) ?? [];
  const name = named ?? bare;
  const closer = `</${kind ?? bare}>`;
  const end = text.indexOf(closer);
  if (opener === undefined || name === undefined || end < 0) return undefined;
  const inner = text.slice(opener.length, end).trim();
  // The closer that was found may belong to a call that a value quotes.
  if (kind && inner.includes(`<${kind}`)) return undefined;
  const written: [string, string][] = [];
  let unread = inner;
  for (let field = FIELD.exec(unread); field; field = FIELD.exec(unread)) {
    written.push([field[1] ?? field[3] ?? "", field[2] ?? field[4] ?? ""]);
    unread = unread.slice(field[0].length);
  }
  if (written.length === 0 && inner !== "") written.push([firstParameter(name, tools), inner]);
  else if (unread !== "") return undefined;
  const json = isObject(parseJson(inner)) ? inner : typedArguments(name, written, tools);
  return { calls: [{ name, arguments: json }], rest: text.slice(end + closer.length) };
}

function firstParameter(name: string, tools: ToolDefinition[]): string {
  const tool = tools.find((one) => one.name === name);
  return Object.keys(tool ? parametersOf(tool) : {})[0] ?? "argument";
}
