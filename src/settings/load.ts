import { readFileSync } from "node:fs";

import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { codeOf, KeyholeError, messageOf } from "../errors.js";
import { settingsFiles } from "./folders.js";
import { type Settings, settingsSchema } from "./schema.js";

type Name = keyof Settings;

/** Settings from one place, not yet checked, and how an error should name one of them. */
interface Layer {
  values: Record<string, unknown>;
  describe(name: string): string;
}

const NAMES = Object.keys(settingsSchema.shape) as Name[];

/** Flags, then `KEYHOLE_*` variables, then the tree's `keyhole.json`, then the user's own file. */
export function loadSettings(root: string, flags: Partial<Record<Name, unknown>> = {}, env = process.env): Settings {
  const variable = (name: string) => `KEYHOLE_${separate(name, "_").toUpperCase()}`;
  const layers: Layer[] = [
    ...settingsFiles(root, env).map(readLayer),
    { values: fromText((name) => env[variable(name)] || undefined), describe: variable },
    { values: fromText((name) => flags[name]), describe: (name) => `--${separate(name, "-").toLowerCase()}` },
  ];
  for (const layer of layers) check(layer);
  return settingsSchema.parse(Object.assign({}, ...layers.map(({ values }) => values)));
}

function separate(name: string, separator: string): string {
  return name.replace(/[A-Z]/g, `${separator}$&`);
}

/** Flags and variables are text. Where a setting does not take text, it is read as a number or a truth value. */
function fromText(read: (name: Name) => unknown): Record<string, unknown> {
  const entries = NAMES.flatMap((name) => {
    const value = read(name);
    if (value === undefined) return [];
    if (typeof value !== "string") return [[name, value]];
    const readings = [value, value.trim() === "" ? undefined : Number(value), TRUTH.get(value.toLowerCase())];
    const accepted = readings.find((one) => one !== undefined && settingsSchema.shape[name].safeParse(one).success);
    return [[name, accepted ?? (Number.isFinite(readings[1]) ? readings[1] : value)]];
  });
  return Object.fromEntries(entries);
}

const TRUTH = new Map([
  ...["true", "1", "on", "yes"].map((word) => [word, true] as const),
  ...["false", "0", "off", "no"].map((word) => [word, false] as const),
]);

function readLayer(file: string): Layer {
  const describe = (name: string) => `"${name}" in ${file}`;
  const text = readSettingsText(file);
  const errors: ParseError[] = [];
  const parsed: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    const what = separate(printParseErrorCode(error.error), " ").trim().toLowerCase();
    throw new KeyholeError("input", `${file} is not valid JSON: ${what} on line ${line}.`);
  }
  if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) {
    throw new KeyholeError("input", `${file} must hold one object, such as { "window": 8192 }.`);
  }
  return { values: Object.fromEntries(Object.entries(parsed).filter(([name]) => name !== "$schema")), describe };
}

function readSettingsText(file: string): string {
  try {
    const bytes = readFileSync(file);
    const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
    return new TextDecoder(encoding).decode(bytes);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "";
    throw new KeyholeError("input", `Could not read ${file}: ${messageOf(error)}`);
  }
}

function check({ values, describe }: Layer): void {
  const issue = settingsSchema.safeParse(values).error?.issues[0];
  if (!issue) return;
  if (issue.code === "unrecognized_keys") {
    const known = NAMES.join(", ");
    throw new KeyholeError("input", `${describe(issue.keys[0] ?? "")} is not a setting. The settings are: ${known}.`);
  }
  const why = issue.message.replace(/^Invalid (input|option): /, "");
  throw new KeyholeError("input", `${describe(String(issue.path[0]))} is not valid: ${why}.`);
}
