import { clip } from "../context/clip.js";
import { formatPatch } from "../edit/patch.js";
import { anchorTo } from "../memory/anchors.js";
import type { NewEntry } from "../memory/entries.js";
import { bestAttempt, type FileChange, keptChanges } from "../memory/journal.js";
import { compareSymbols } from "./consequences.js";
import { entryAbout } from "./knowledge.js";
import type { Ending } from "./records.js";
import type { Run } from "./run-context.js";
import type { RunState } from "./state.js";

const TOKENS = { task: 40, patch: 60, answer: 150 };
const MOST_ANCHORS = 4;

/** What a run that has ended leaves for later ones: the fix that worked and its cause, the attempt that did not, or the answer. */
export async function lessonsOf(run: Run, { task, work }: RunState, status: Ending): Promise<NewEntry[]> {
  const title = clip(task.split("\n", 1)[0] ?? "", TOKENS.task);
  const answer = work.answer && clip(work.answer, TOKENS.answer);
  if (status === "answered") return [entryAbout(run, "finding", `${title} ${answer}`)];

  const isFix = status === "verified" && run.rules.route.name === "fix";
  const changes = isFix ? keptChanges(run.memory, run.id) : status === "failed" ? bestAttempt(run.memory, run.id) : [];
  if (changes.length === 0) return [];
  await run.refresh();
  const touched = (await Promise.all(changes.map(compareSymbols))).flatMap(({ touched }) => touched);
  const anchors = touched
    .flatMap(({ path, name }) => run.graph.symbolsIn(path).find((symbol) => symbol.name === name) ?? [])
    .slice(0, MOST_ANCHORS)
    .map((symbol) => anchorTo(run.graph, symbol));
  if (!isFix) return [{ kind: "error", text: `For "${title}", this did not work: ${gist(changes)}`, anchors }];
  const fix: NewEntry = { kind: "fix", text: `"${title}" was fixed by: ${gist(changes)}`, anchors };
  return answer ? [fix, { kind: "cause", text: answer, anchors }] : [fix];
}

function gist(changes: FileChange[]): string {
  const lines = formatPatch(changes).match(/^[+-](?!\+\+ |-- ).*\S/gm) ?? [];
  return clip(lines.map((line) => line.replace(/^(.)\s*/, "$1 ")).join(" "), TOKENS.patch);
}
