import { parseNotebook } from "../workspace/notebook.js";
import { sidesOf } from "./conflicts.js";
import { symbolsOf } from "./definitions.js";
import { checkComplete, type Draft, inJson } from "./draft.js";
import { leftOutOf } from "./fragments.js";
import { moveBlock } from "./indent.js";
import { checkNothingLost } from "./omissions.js";
import { clip, Refusal } from "./proposal.js";
import type { CodeEdit } from "./reply.js";
import { isBlank, spliced, withText } from "./source.js";
import { isNewVersion } from "./versions.js";

/** Replaces all of a file but the blank lines at its two ends, which a fence cannot be trusted to show. */
export async function rewriteFile(draft: Draft, edit: CodeEdit): Promise<void> {
  const { lines: written, nameLine, label } = edit;
  if (draft.json && parseNotebook(written.join("\n"))) {
    return inJson(draft, draft.json, (json) => {
      json.source = withText(json.source, `${written.join("\n")}${json.source.finalNewline ? "\n" : ""}`);
    });
  }
  const { path, source } = draft;
  const old = source.lines;
  const named = nameLine !== undefined && nameLine === old[0];
  const start = Math.max(
    0,
    old.findIndex((line, index) => !isBlank(line) && !(named && index === 0)),
  );
  const near = old.slice(start, old.findLastIndex((line) => !isBlank(line)) + 1);
  const keepsTabs = near.some((line) => line.startsWith("\t")) && !written.some((line) => line.startsWith("\t"));
  const lines = keepsTabs ? moveBlock(written, "", "", { path, near, file: old }) : written;
  if (!isNewVersion(draft, path, near, lines)) return;

  draft.source = spliced(source, { start, count: near.length, lines });
  draft.deleted = false;
  await checkNothingLost(draft, old, await symbolsOf(path, old));
  if (label?.by === "create") return;
  checkComplete(draft);
  checkWhole(path, near, lines);
}

export function checkWhole(name: string, old: readonly string[], now: readonly string[]): void {
  const missing = leftOutOf(sidesOf(old)[0], now);
  if (missing === undefined) return;
  const problem = `The code looks like only a part of ${name}: it leaves out \`${clip(missing)}\` and more.`;
  throw new Refusal("incomplete", `${problem} Quote the old text that is to change, or create the file anew.`);
}
