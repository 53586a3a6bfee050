import type { Draft } from "./draft.js";
import { Refusal } from "./proposal.js";
import { scanLines } from "./scan.js";
import { isBlank, sameLines } from "./source.js";

/**
 * Whether `now` should replace `old`, the current lines of `name`. A reply often shows the old code, perhaps with
 * remarks, before or after the new. Two different new versions are refused.
 */
export function isNewVersion(draft: Draft, name: string, old: readonly string[], now: readonly string[]): boolean {
  const earlier = draft.rewritten.get(name);
  const same = (one: readonly string[], other: readonly string[]) =>
    sameLines(withoutRemarks(draft.path, one), withoutRemarks(draft.path, other));
  if (earlier && (same(now, earlier.old) || same(now, earlier.now))) return false;
  if (earlier && !same(earlier.now, earlier.old)) {
    throw new Refusal("ambiguous", `The reply holds different versions of ${name}. Give only one.`);
  }
  draft.rewritten.set(name, { old: earlier?.old ?? old, now });
  return true;
}

/** Only blank lines and spaces at the ends of lines differ. */
export function isRestated(old: readonly string[], now: readonly string[]): boolean {
  const filled = (lines: readonly string[]) => lines.filter((line) => !isBlank(line)).map((line) => line.trimEnd());
  return sameLines(filled(old), filled(now));
}

function withoutRemarks(path: string, lines: readonly string[]): string[] {
  return scanLines(path, lines).flatMap(({ code, inString }, index) => {
    const line = lines[index]?.trimEnd() ?? "";
    if (inString) return [line];
    const remark = /\s+(#|\/\/)[^"'`]*$/.exec(line);
    return code ? [remark && !code.endsWith(remark[0].trim()) ? line.slice(0, remark.index) : line] : [];
  });
}
