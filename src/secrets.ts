import { createHash } from "node:crypto";
import { findShapes, type Range } from "./secrets/shapes.js";
import { KnownValues } from "./secrets/values.js";

// Secrets stay out of prompts and logs, and API keys out of child processes too. Every layer can meet one, so this
// sits below them all.

export interface NamedSecret {
  name: string;
  value: string;
}

export interface Secret extends Range {
  mask: string;
}

/** A mask names its secret, so that an edit which quotes it can be given the real one back. */
export const MASK = /\[secret:[\w.-]{1,100}\]/g;

const KEY_VARIABLE = /_API_KEY$|^(HF|HUGGING_FACE_HUB|GH|GITHUB|ANTHROPIC_AUTH)_TOKEN$/i;
/** A shorter value is a stand-in that a local server asks for, such as `ollama`, and would match ordinary text. */
const SHORTEST_KEY = 10;
/** A secret with no name is told from others by this many digits of its hash: too few to confirm a guess at it. */
const HASH_DIGITS = 5;
/** Secret files change. They are read again after this long, or after so many times as long as reading them took. */
const REREAD = { leastMs: 1000, costs: 50 };

const fromSettings = new Set<string>();
const known = new KnownValues();
const sources = new Map<string, () => NamedSecret[]>([["", apiKeys]]);
let readAgainAt = 0;

/** From now on, this value is treated like the keys in the environment. */
export function keepSecret(key: string): void {
  if (!fromSettings.has(key)) readAgainAt = 0;
  fromSettings.add(key);
}

/** From now on, what `read` gives is masked. It is first called when there is something to mask. */
export function watchSecrets(source: string, read: () => NamedSecret[]): void {
  sources.set(source, read);
  readAgainAt = 0;
}

function apiKeys(): NamedSecret[] {
  const variables = Object.entries(process.env).filter(([name]) => KEY_VARIABLE.test(name));
  return [...variables, ...[...fromSettings].map((key) => ["apiKey", key])]
    .map(([name = "", value = ""]) => ({ name, value: value.trim() }))
    .filter(({ value }) => value.length >= SHORTEST_KEY);
}

function knownValues(): KnownValues {
  const started = performance.now();
  if (started < readAgainAt) return known;
  for (const { name, value } of [...sources.values()].flatMap((read) => read())) {
    const label = name.replace(/[^\w.-]/g, "_").slice(-60);
    known.add(label, value);
    known.add(`${label}.quoted`, JSON.stringify(value).slice(1, -1));
    known.add(`${label}.encoded`, encodeURIComponent(Buffer.from(value).toString()));
  }
  const now = performance.now();
  readAgainAt = now + Math.max(REREAD.leastMs, (now - started) * REREAD.costs);
  return known;
}

/** In order, and apart. None is inside a mask, so masking twice is the same as once. */
export function findSecrets(text: string): Secret[] {
  const values = knownValues();
  const found = [...values.find(text), ...findShapes(text)].sort((one, other) => one.start - other.start);
  if (found.length === 0) return [];
  const masked = new Uint8Array(text.length);
  for (const { index, 0: mask } of text.matchAll(MASK)) masked.fill(1, index, index + mask.length);
  const merged: Range[] = [];
  for (const range of found.filter(({ start, end }) => !masked[start] && !masked[end - 1])) {
    const last = merged.at(-1);
    if (last && range.start < last.end) last.end = Math.max(last.end, range.end);
    else merged.push(range);
  }
  return merged.map((range) => {
    const value = text.slice(range.start, range.end);
    const name = values.nameOf(value) ?? createHash("sha256").update(value).digest("hex").slice(0, HASH_DIGITS);
    return { ...range, mask: `[secret:${name}]` };
  });
}

/** Whether `redact` could have made this mask. */
export function isMaskOfSecret(mask: string): boolean {
  const name = mask.slice("[secret:".length, -1);
  return knownValues().hasName(name) || (name.length === HASH_DIGITS && /^[\da-f]+$/.test(name));
}

/** The text with a mask in place of each secret. Its lines keep their numbers. */
export function redact(text: string): string {
  return replaceSecrets(text, ({ mask }) => mask);
}

/** As `redact`, with stars that keep every offset into the text. */
export function blankSecrets(text: string): string {
  return replaceSecrets(text, ({ start, end }) => "*".repeat(end - start));
}

function replaceSecrets(text: string, replacement: (secret: Secret) => string): string {
  const secrets = findSecrets(text);
  const parts = secrets.map((secret, at) => text.slice(secrets[at - 1]?.end ?? 0, secret.start) + replacement(secret));
  return parts.join("") + text.slice(secrets.at(-1)?.end ?? 0);
}

export function redactedJson(value: unknown): string {
  return JSON.stringify(value, (_, part) => (typeof part === "string" ? redact(part) : part));
}

/** Keyhole's own environment with `extra` laid over it, and no key under any name. `undefined` removes a variable. */
export function childEnvironment(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const keys = apiKeys();
  if (keys.some(({ value }) => known.nameOf(value) === undefined)) readAgainAt = 0;
  const isSafe = ([name, value]: [string, string | undefined]) =>
    value !== undefined && !KEY_VARIABLE.test(name) && !keys.some((key) => value.includes(key.value));
  // Windows treats `Path` and `PATH` as one name.
  const isWindows = process.platform === "win32";
  const all = Object.entries({ ...process.env, ...extra });
  const named = isWindows
    ? Object.entries(Object.fromEntries(all.map(([name, value]) => [name.toUpperCase(), value])))
    : all;
  return Object.fromEntries(named.filter(isSafe));
}
