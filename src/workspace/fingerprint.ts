import { createHash } from "node:crypto";

/** A short hash of a text. `memory.db` holds these, so the recipe may not change. */
export function fingerprint(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 12);
}
