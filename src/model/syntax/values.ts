import { isObject, parseJson } from "../json.js";
import type { ToolDefinition } from "../model.js";

/** The closing quote is optional, so that brackets in a string that never ends are not counted. */
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/s;
const JSON_TOKEN = new RegExp(`${STRING.source}|[{}[\\]]`, "gs");
const PYTHON_TOKEN = new RegExp(`${JSON_TOKEN.source}|${STRING.source.replaceAll('"', "'")}|True|False|None`, "gs");
/** A model whose template prints the tools as Python's dictionaries may write its calls that way too. */
const PYTHON_START = /^[[\s]*\{\s*'/;
const PYTHON_WORDS = new Map([
  ["True", "true"],
  ["False", "false"],
  ["None", "null"],
]);

/** The JSON object or array that the text starts with, if its brackets close. It may still not parse. */
export function leadingJson(text: string): { json: string; rest: string } | undefined {
  const tokens = PYTHON_START.test(text) ? PYTHON_TOKEN : JSON_TOKEN;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (token === "{" || token === "[") depth++;
    else if ((token === "}" || token === "]") && --depth === 0)
      return { json: text.slice(0, index + 1).replace(tokens, asJson), rest: text.slice(index + 1) };
  }
  return undefined;
}

function asJson(token: string): string {
  const requoted = (mark: string) => (mark === '"' ? '\\"' : mark === "\\'" ? "'" : mark);
  const quoted = token.startsWith("'") ? `"${token.slice(1, -1).replace(/\\.|"/gs, requoted)}"` : token;
  // Models that write a file into a string often leave its line breaks unescaped.
  return PYTHON_WORDS.get(token) ?? quoted.replace(/[\n\r\t]/g, (raw) => JSON.stringify(raw).slice(1, -1));
}

/**
 * Makes a reader of values that are written with no escaping, up to `end`. Such a value may quote a whole call, from
 * `callStart` to `callEnd`, and the ends of that call's values are not its own.
 */
export function rawValueReader(end: RegExp, callStart: RegExp, callEnd: RegExp) {
  const pattern = new RegExp(`(${callStart.source})|(${callEnd.source})|${end.source}`, "g");
  return (text: string): { value: string; rest: string } | undefined => {
    let depth = 0;
    for (const { 0: found, 1: starts, 2: ends, index } of text.matchAll(pattern)) {
      if (starts) depth++;
      else if (ends) depth = Math.max(0, depth - 1);
      else if (depth === 0) return { value: text.slice(0, index), rest: text.slice(index + found.length) };
    }
    return undefined;
  };
}

/** The JSON of arguments that were written as raw text. Each stays text unless its schema says that it is not. */
export function typedArguments(name: string, written: [key: string, value: string][], tools: ToolDefinition[]): string {
  // Under another agent's name for a tool, an argument mostly means what it does in ours.
  const candidates = [...tools.filter((tool) => tool.name === name), ...tools];
  const typed = written.map(([key, value]) => {
    const types = typesIn(candidates.map((tool) => parametersOf(tool)[key]).find(isObject));
    if (types.length === 0 || types.includes("string")) return [key, value];
    const parsed = parseJson(PYTHON_WORDS.get(value.trim()) ?? value);
    return [key, parsed === undefined ? value : parsed];
  });
  return JSON.stringify(Object.fromEntries(typed));
}

export function parametersOf({ parameters: { properties } }: ToolDefinition): Record<string, unknown> {
  return isObject(properties) ? properties : {};
}

function typesIn(schema: unknown): unknown[] {
  if (!isObject(schema)) return [];
  return [schema.type ?? [], [schema.anyOf, schema.oneOf].flat().flatMap(typesIn)].flat();
}
