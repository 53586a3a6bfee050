import { formatPatch } from "../edit/patch.js";
import { anchorTo } from "../memory/anchors.js";
import type { NewEntry } from "../memory/entries.js";
import { bestAttempt, type FileChange, presentChanges } from "../memory/journal.js";
import { type EntryOf, type Log, lastOf } from "../memory/log.js";
import { concernedSymbols } from "../search/citations.js";
import { changedFile } from "./change-view.js";
import { clip } from "./clip.js";
import type { Recollection } from "./findings.js";
import { taskOf } from "./situation.js";
import { symbolAt } from "./source.js";

const TOKENS = { task: 40, patch: 60, answer: 150 };
const MOST_ANCHORS = 4;

/** What a run that has ended leaves for later ones: the fix that worked and its cause, the attempt that did not, or the answer. */
export async function lessonsOf(
  run: Recollection & { log: Log },
  { status, route, answer }: EntryOf<"verdict">,
): Promise<NewEntry[]> {
  const { graph, memory, runId } = run;
  // An answer is to the latest message, which need not be the one that began the run.
  const asked = status === "answered" ? (lastOf(run.log, "user")?.text ?? "") : taskOf(run.log);
  const title = clip(asked.split("\n", 1)[0] ?? "", TOKENS.task);
  const said = answer && clip(answer, TOKENS.answer);
  if (status === "answered") {
    // An answer that names no code is not about this tree, and could never be seen to go stale.
    const anchors = concernedSymbols(graph, `${title} ${said}`).map((symbol) => anchorTo(graph, symbol));
    return said && anchors.length > 0 ? [{ kind: "finding", text: `${title} ${said}`, anchors }] : [];
  }

  const isFix = status === "verified" && route === "fix";
  const changes = isFix ? presentChanges(memory, runId) : status === "failed" ? bestAttempt(memory, runId) : [];
  if (changes.length === 0) return [];
  await run.refresh();
  const files = await Promise.all(changes.map(changedFile));
  const touched = files.flatMap(({ path, after, ranges }) => {
    const names = ranges.map(([line]) => (after && symbolAt(after, line)?.name) ?? path);
    return graph.symbolsIn(path).filter(({ name }) => names.includes(name));
  });
  const anchors = touched.slice(0, MOST_ANCHORS).map((symbol) => anchorTo(graph, symbol));
  if (!isFix) return [{ kind: "error", text: `For "${title}", this did not work: ${gist(changes)}`, anchors }];
  const fix: NewEntry = { kind: "fix", text: `"${title}" was fixed by: ${gist(changes)}`, anchors };
  return said ? [fix, { kind: "cause", text: said, anchors }] : [fix];
}

function gist(changes: FileChange[]): string {
  const lines = formatPatch(changes).match(/^[+-](?!\+\+ |-- ).*\S/gm) ?? [];
  return clip(lines.map((line) => line.replace(/^(.)\s*/, "$1 ")).join(" "), TOKENS.patch);
}
