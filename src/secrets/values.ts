import type { Range } from "./shapes.js";

/** Values are looked up by a hash of this many first characters, so none may be shorter. */
const PREFIX = 6;
const BITS = 3;
const HASHES = 2 ** (PREFIX * BITS);
/** A shorter value is a secret only as a word of its own. */
const SHORTEST_INSIDE_WORD = 12;
const WORD = /[\p{L}\p{N}]/u;

/** Secrets that are known by their value. A text is read once, however many there are. */
export class KnownValues {
  private readonly names = new Map<string, string>();
  private readonly taken = new Set<string>();
  private readonly byPrefix = new Map<number, string[]>();
  /** Says at a glance that most hashes are not in `byPrefix`. */
  private readonly isPrefix = new Uint8Array(HASHES);

  /** A name that another value has gets a number. */
  add(name: string, value: string): void {
    if (value.length < PREFIX || this.names.has(value)) return;
    const unique = this.taken.has(name) ? `${name}.${this.taken.size}` : name;
    this.taken.add(unique);
    this.names.set(value, unique);
    const hash = value
      .slice(0, PREFIX)
      .split("")
      .reduce((sum, character) => rolled(sum, character.charCodeAt(0)), 0);
    this.byPrefix.set(hash, [...(this.byPrefix.get(hash) ?? []), value]);
    this.isPrefix[hash] = 1;
  }

  nameOf(value: string): string | undefined {
    return this.names.get(value);
  }

  hasName(name: string): boolean {
    return this.taken.has(name);
  }

  find(text: string): Range[] {
    const found: Range[] = [];
    if (this.names.size === 0) return found;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = rolled(hash, text.charCodeAt(at));
      if (this.isPrefix[hash] === 0) continue;
      const start = at + 1 - PREFIX;
      for (const value of this.byPrefix.get(hash) ?? []) {
        if (start >= 0 && standsAt(text, value, start)) found.push({ start, end: start + value.length });
      }
    }
    return found;
  }
}

/** The hash of the last `PREFIX` characters: older ones have been shifted out. */
function rolled(hash: number, code: number): number {
  return ((hash << BITS) ^ code) & (HASHES - 1);
}

function standsAt(text: string, value: string, start: number): boolean {
  if (!text.startsWith(value, start)) return false;
  if (value.length >= SHORTEST_INSIDE_WORD) return true;
  // A colour's escape sequence, or `\n` in a quoted text, ends in a letter too.
  const before = text.slice(Math.max(0, start - 12), start).replace(/(\[[\d;]*m|\\.)$/, " ");
  return !WORD.test(before.at(-1) ?? "") && !WORD.test(text[start + value.length] ?? "");
}
