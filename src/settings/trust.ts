import { isDeepStrictEqual } from "node:util";
import { readObject } from "./file.js";
import { settingsFiles } from "./folders.js";
import { grant, readGrants } from "./grants.js";
import type { Settings } from "./schema.js";

/**
 * The settings by which a tree could run a command, send code elsewhere or lift a guard. `test` is not among them: it
 * runs only when the user approves running the tree's tests, and those can do whatever it can.
 */
const GUARDED: ReadonlySet<string> = new Set<keyof Settings>([
  "hooks",
  "mcpServers",
  "allow",
  "format",
  "formatter",
  "commit",
  "sandbox",
  "sandboxAllow",
  "baseUrl",
  "embedderUrl",
]);

export const isGuarded = (name: string) => GUARDED.has(name);

export type TreeSettings = Record<string, unknown>;

/** The guarded settings in the tree's `keyhole.json` that the user has not trusted, or that have changed since. */
export function untrustedSettings(
  root: string,
  values = readObject(settingsFiles(root)[1]),
  env = process.env,
): TreeSettings {
  const guarded = Object.entries(values).filter(
    ([name, value]) => GUARDED.has(name) && !(name === "sandbox" && value === true),
  );
  const { trusted } = readGrants(root, env);
  return Object.fromEntries(guarded.filter(([name, value]) => !isDeepStrictEqual(value, trusted[name])));
}

/** Takes the values that the user was shown, since the file may have changed while they read them. */
export function trustSettings(root: string, shown: TreeSettings, env = process.env): void {
  grant(root, { trusted: { ...readGrants(root, env).trusted, ...shown } }, env);
}

export function showSettings(settings: TreeSettings): string {
  return Object.entries(settings)
    .map(([name, value]) => `"${name}": ${JSON.stringify(value)}`)
    .join("\n");
}

/** What to tell the user of settings that were left out; undefined if none was. */
export function distrustNotice(untrusted: TreeSettings): string | undefined {
  const names = Object.keys(untrusted).map((name) => `"${name}"`);
  if (names.length === 0) return undefined;
  return `Ignoring ${names.join(", ")} in this tree's keyhole.json until you have read it and run \`keyhole trust\`.`;
}
