import { findSecrets, isMaskOfSecret, MASK } from "../secrets.js";
import { Refusal } from "./proposal.js";

// A model sees a mask where a file has a secret. Where it writes the mask, it means the secret.

/** What a model that does not copy a mask makes of it. */
const GARBLED_MASK = /\[\s*secret\b|\*{8,}|["'`]\*{3,}["'`]|[<["']redacted[>\]"']/gi;

/** `written` with the secrets of these texts in place of their masks. A mask that they hold as such stays. */
export function unmasked(written: string, texts: readonly string[]): string {
  if (written.search(MASK) < 0) return written;
  const secrets = new Map<string, string>();
  for (const text of texts)
    for (const { start, end, mask } of findSecrets(text)) secrets.set(mask, text.slice(start, end));
  const literal = new Set(texts.flatMap((text) => text.match(MASK) ?? []));
  return written.replace(MASK, (mask) => (literal.has(mask) ? mask : (secrets.get(mask) ?? mask)));
}

/** Refuses a mask that stands for nothing in the file, and something like one in the place of a secret. */
export function checkNoMask(path: string, before: string, after: string): void {
  const stray = after.match(MASK)?.find((mask) => isMaskOfSecret(mask) && !before.includes(mask));
  if (stray) {
    const advice = "Have the code read it from where it is kept.";
    throw new Refusal("forbidden", `${stray} stands for a secret that ${path} does not hold. ${advice}`);
  }
  const count = (text: string) => text.match(GARBLED_MASK)?.length ?? 0;
  if (count(after) <= count(before)) return;
  const lost = findSecrets(before).find(({ start, end }) => !after.includes(before.slice(start, end)));
  if (lost) throw new Refusal("forbidden", `The edit writes over a secret in ${path}. To keep it, write ${lost.mask}.`);
}
