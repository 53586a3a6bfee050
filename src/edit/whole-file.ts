import { symbolsOf } from "./definitions.js";
import type { Draft } from "./draft.js";
import { moveBlock } from "./indent.js";
import { checkNothingLost } from "./omissions.js";
import type { CodeEdit } from "./reply.js";
import { isBlank, spliced } from "./source.js";
import { isNewVersion } from "./versions.js";

/** Replaces all of a file but the blank lines at its two ends, which a fence cannot be trusted to show. */
export async function rewriteFile(draft: Draft, { lines: written, nameLine }: CodeEdit): Promise<void> {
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
}
