import { isObject, parseJson } from "../json.js";
import type { Syntax, WrittenCall } from "./syntax.js";
import { leadingJson } from "./values.js";

const NAME_KEYS = ["name", "action", "tool", "verb", "function"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input"];

/** `<tool_call>{"name": …, "arguments": {…}}</tool_call>`: Qwen3, SmolLM3 and many more. Older Mistral models give a list. */
export const hermes: Syntax = {
  // SmolLM3 mixes up the tags for a call and for its result.
  marks: ["<tool_call>", "<tool_calls>", "<tool_response>", "[TOOL_CALLS]"],
  opener:
    /^(?:<tool_calls?>|<tool_response>(?=\s*\{"name": ?"[\w.-]+", ?"arguments")|\[TOOL_CALLS\])\s*(?=(?:\[\s*)?\{)/,
  read(text) {
    const found = leadingJson(text);
    const calls = [parseJson(found?.json ?? "")].flat().map(namedCall);
    if (!found || !calls.every((call) => call !== undefined)) return undefined;
    return { calls, rest: found.rest.replace(/^\s*<\/tool_(?:calls?|response)>/, "") };
  },
};

/** A call from an object that names its tool, with the arguments under one key or beside the name. */
export function namedCall(value: unknown): WrittenCall | undefined {
  const call = isObject(value) && isObject(value.function) ? value.function : value;
  if (!isObject(call)) return undefined;
  const nameKey = NAME_KEYS.find((key) => typeof call[key] === "string");
  if (nameKey === undefined) return undefined;
  const { [nameKey]: name, ...beside } = call;
  const given = ARGUMENT_KEYS.map((key) => beside[key]).find((found) => found !== undefined) ?? beside;
  return { name: String(name), arguments: typeof given === "string" ? given : JSON.stringify(given) };
}

/** Spaced as models write it, so that the cache holds through the call. */
export function inHermesForm({ name, arguments: json }: WrittenCall): string {
  const indented = JSON.stringify({ name, arguments: JSON.parse(json) }, null, 1);
  return `<tool_call>\n${indented.replace(/,\n */g, ", ").replace(/\n */g, "")}\n</tool_call>`;
}
