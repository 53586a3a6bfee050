import { applyPatch, structuredPatch } from "diff";
import { type Entry, sameBytes } from "./journal-files.js";

/** Several changes to one file, as one. */
export interface NetChange extends Entry {
  /** The user edited the file between two changes, too close to an earlier one for it to be told apart. */
  tangled: boolean;
}

/** From entries in the order that they were made. What the user did between two of them is on both sides. */
export function netChanges(entries: readonly Entry[]): NetChange[] {
  const byPath = new Map<string, NetChange>();
  for (const entry of entries.toReversed()) {
    const later = byPath.get(entry.path);
    byPath.set(entry.path, later ? extendBack(later, entry) : { ...entry, tangled: false });
  }
  return [...byPath.values()].sort((one, other) => (one.path < other.path ? -1 : 1));
}

function extendBack(later: NetChange, earlier: Entry): NetChange {
  if (sameBytes(later.before, earlier.after)) return { ...earlier, after: later.after, tangled: later.tangled };
  const before = later.before && without(earlier, later.before);
  return before ? { ...later, before } : { ...later, tangled: true };
}

/** `bytes` with a change taken out, if its lines and those around them are still there. */
function without({ before, after }: Entry, bytes: Buffer): Buffer | undefined {
  if (!before || !after) return undefined;
  // Latin-1 maps bytes one to one, whatever the file's encoding.
  const reverse = structuredPatch("", "", after.toString("latin1"), before.toString("latin1"), "", "", { context: 3 });
  const text = applyPatch(bytes.toString("latin1"), reverse, { autoConvertLineEndings: false });
  return text === false ? undefined : Buffer.from(text, "latin1");
}
