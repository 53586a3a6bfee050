import { closest, distance } from "fastest-levenshtein";
import { KeyholeError } from "../errors.js";
import { joinGrants } from "../grant.js";
import { keepSecret } from "../secrets.js";
import { readObject } from "./file.js";
import { settingsFiles } from "./folders.js";
import { readGrants } from "./grants.js";
import { hookSchema, type Settings, sandboxAllowSchema, settingsSchema } from "./schema.js";
import { untrustedSettings } from "./trust.js";

type Name = keyof Settings;

/** Settings from one place, not yet checked, and how an error should name one of them. */
interface Layer {
  values: Record<string, unknown>;
  describe(name: string): string;
}

const NAMES = Object.keys(settingsSchema.shape) as Name[];

/** Flags, then `KEYHOLE_*` variables, then what is trusted of the tree's `keyhole.json`, then the user's own file. */
export function loadSettings(root: string, flags: Partial<Record<Name, unknown>> = {}, env = process.env): Settings {
  const variable = (name: string) => `KEYHOLE_${separate(name, "_").toUpperCase()}`;
  const [userFile, treeFile] = settingsFiles(root, env);
  const ofTree = readLayer(treeFile);
  const layers: Layer[] = [
    readLayer(userFile),
    ofTree,
    { values: fromText((name) => env[variable(name)] || undefined), describe: variable },
    { values: fromText((name) => flags[name]), describe: (name) => `--${separate(name, "-").toLowerCase()}` },
  ];
  for (const layer of layers) {
    if (typeof layer.values.apiKey === "string") keepSecret(layer.values.apiKey);
    check(layer);
  }
  for (const name in untrustedSettings(root, ofTree.values, env)) delete ofTree.values[name];
  const merged = (parts: unknown[]) => Object.assign({}, ...parts);
  const mcpServers = merged(layers.map(({ values }) => values.mcpServers));
  const settings = settingsSchema.parse({ ...merged(layers.map(({ values }) => values)), mcpServers });
  return { ...settings, sandboxAllow: joinGrants(settings.sandboxAllow, ...readGrants(root, env).sandbox) };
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
    if (name === "without") return [[name, value.split(/[\s,]+/).filter(Boolean)]];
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
  const { $schema: _, ...values } = readObject(file);
  return { values, describe: (name) => `"${name}" in ${file}` };
}

const CONTAINERS: Record<string, [what: string, schema: { shape: object }]> = {
  hooks: ["part of a hook", hookSchema],
  sandboxAllow: ['part of "sandboxAllow"', sandboxAllowSchema],
};

function check({ values, describe }: Layer): void {
  const issues = settingsSchema.safeParse(values).error?.issues ?? [];
  // A misspelt key also leaves the right one missing, which is the less helpful thing to say.
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) {
    const [key = ""] = unknown.keys;
    const [what, { shape }] = CONTAINERS[String(unknown.path[0])] ?? ["a setting", settingsSchema];
    throw new KeyholeError("input", `${describe(key)} is not ${what}. ${suggest(key, Object.keys(shape))}`);
  }
  const [issue] = issues;
  if (!issue) return;
  const why = issue.message.replace(/^Invalid (input|option): /, "");
  const name = issue.path[0] === "without" ? "without" : issue.path.join(".");
  throw new KeyholeError("input", `${describe(name)} is not valid: ${why}.`);
}

export function suggest(key: string, known: string[]): string {
  const bare = (name: string) => name.toLowerCase().replace(/[^a-z]/g, "");
  const wanted = bare(key);
  const nearest = closest(wanted, known.map(bare));
  const meant =
    distance(wanted, nearest) <= Math.min(2, wanted.length / 2)
      ? known.find((name) => bare(name) === nearest)
      : known.find((name) => wanted.includes(bare(name)) || (wanted.length > 2 && bare(name).includes(wanted)));
  return meant ? `Did you mean "${meant}"?` : `The choices are: ${known.join(", ")}.`;
}
