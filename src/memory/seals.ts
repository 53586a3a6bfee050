import { createHmac, randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ifPossible, KeyholeError } from "../errors.js";
import { configFolder } from "../settings/folders.js";
import { readGrants } from "../settings/grants.js";
import { loadSettings } from "../settings/load.js";
import { isGuarded, showSettings, type TreeSettings, trustSettings } from "../settings/trust.js";
import type { Memory } from "./memory.js";
import { findRun, type RunRecord } from "./runs.js";

// A `.keyhole` can arrive in an archive of someone else's tree, and `resume` uses the commands and servers stored in
// it. So each run is sealed with a key that never leaves the user's config folder.

const KEY_BYTES = 32;

/** Marks a run, with the set-up that it has now, as this user's. Call it whenever the set-up is stored. */
export function sealRun(memory: Memory, runId: string): void {
  const key = readKey() ?? makeKey();
  if (key) memory.db.run("REPLACE INTO seals VALUES (?, ?)", runId, sealOf(key, findRun(memory, runId)));
}

export function isOwnRun({ db }: Memory, run: RunRecord): boolean {
  const key = readKey();
  return key !== undefined && !!db.get("SELECT 1 FROM seals WHERE run_id = ? AND seal = ?", run.id, sealOf(key, run));
}

/** The commands and servers of someone else's run that the user has neither trusted nor set themselves. */
export function untrustedOfRun(memory: Memory, run: RunRecord): TreeSettings {
  if (isOwnRun(memory, run)) return {};
  const { root } = memory.tree;
  const known = [loadSettings(root), readGrants(root).trusted[grantName(run)]].map((values) => ({ ...Object(values) }));
  // Keyhole 0.1.0 stored `sandbox`, but `resume` reads that afresh.
  const needsTrust = (name: string) => name === "test" || (isGuarded(name) && name !== "sandbox");
  return Object.fromEntries(
    Object.entries({ ...JSON.parse(run.setup)?.settings }).filter(
      ([name, value]) => needsTrust(name) && !known.some((values) => isDeepStrictEqual(values[name], value)),
    ),
  );
}

/** Returns the grant, as `keyhole trust` shows it. */
export function trustRun({ tree: { root } }: Memory, run: RunRecord, shown: TreeSettings): TreeSettings {
  if (Object.keys(shown).length === 0) return {};
  const grant = { [grantName(run)]: { ...Object(readGrants(root).trusted[grantName(run)]), ...shown } };
  trustSettings(root, grant);
  return grant;
}

interface Resuming {
  /** The settings that the user has given in place of the stored ones. */
  given: Record<string, unknown>;
  /** The test command that a new run would find by itself. */
  detectedTest: string | undefined;
  approve?(settings: string): Promise<boolean>;
}

/** Refuses to go on with someone else's commands and servers, unless the user trusts them when asked. */
export async function requireTrustedRun(memory: Memory, run: RunRecord, resuming: Resuming): Promise<void> {
  const { given, detectedTest, approve } = resuming;
  const untrusted = Object.fromEntries(
    Object.entries(untrustedOfRun(memory, run)).filter(
      ([name, value]) => given[name] === undefined && !(name === "test" && value === detectedTest),
    ),
  );
  const shown = showSettings(untrusted);
  if (shown === "") return;
  if (!(await approve?.(shown)))
    throw new KeyholeError(
      "input",
      `Run ${run.id} was made by someone else, elsewhere, or by an earlier Keyhole, and would use:\n${shown}\n` +
        `If you trust that, run \`keyhole trust ${run.id}\` and resume it again.`,
    );
  trustRun(memory, run, untrusted);
}

const grantName = ({ id }: RunRecord) => `run ${id}`;
const keyFile = () => join(configFolder(), "run-key");

function sealOf(key: Buffer, { id, setup }: RunRecord): string {
  return createHmac("sha256", key)
    .update(JSON.stringify([id, setup]))
    .digest("hex");
}

/** A file that a kill left empty would be a key that anyone can guess. */
function readKey(): Buffer | undefined {
  const key = ifPossible(() => readFileSync(keyFile()));
  return key?.length === KEY_BYTES ? key : undefined;
}

/** With a config folder that cannot be written to, a run still goes ahead, and needs trust to be resumed. */
function makeKey(): Buffer | undefined {
  return ifPossible(() => {
    const key = randomBytes(KEY_BYTES);
    mkdirSync(configFolder(), { recursive: true });
    writeFileSync(keyFile(), key, { mode: 0o600 });
    return key;
  });
}
