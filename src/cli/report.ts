import type { RunReport } from "../agent/events.js";
import { formatPatch } from "../edit/patch.js";
import { presentChanges } from "../memory/journal.js";
import { withMemory } from "../memory/memory.js";
import { describeProof } from "../proof/describe.js";
import { meaningOf } from "../serve/talk/meaning.js";
import type { Tree } from "../workspace/tree.js";
import { type Answer, EXIT } from "./command.js";
import { wasStreamed } from "./progress.js";
import { counted, digits, out, plain, say, showPatch, warn } from "./terminal.js";

const ENDINGS: Record<RunReport["status"], { exit: number; colour(text: string): string }> = {
  verified: { exit: EXIT.done, colour: out.green },
  answered: { exit: EXIT.done, colour: out.green },
  unverified: { exit: EXIT.done, colour: out.yellow },
  stopped: { exit: EXIT.no, colour: out.yellow },
  failed: { exit: EXIT.no, colour: out.red },
  interrupted: { exit: EXIT.interrupted, colour: out.yellow },
};

const SHORT_HASH = 10;

const FROM_A_SHELL = { goOn: "`keyhole resume`", diff: "`keyhole diff`" };
export const FROM_THE_CHAT = { goOn: "`continue`", diff: "/diff" };

/** How a run ended: its patch, its answer and its verdict. */
export async function runAnswer(tree: Tree, report: RunReport, how = FROM_A_SHELL): Promise<Answer> {
  const { answer, error } = report;
  if (error) warn(error);
  const patch = await withMemory(tree, warn, (memory) => formatPatch(presentChanges(memory, report.runId)));
  const isDry = report.patch !== undefined;
  const sharesScreen = process.stderr.isTTY && (isDry || process.stdout.isTTY);
  const isSeen = !answer || (sharesScreen && wasStreamed(answer));
  const summary = [showPatch(patch), !isSeen && `${plain(answer)}\n`, verdictOf(report, how)]
    .filter(Boolean)
    .join("\n");
  // Only the patch of a dry run goes to standard output, so that it can be piped to `git apply`.
  if (isDry) say(summary);
  return { json: report, text: isDry ? showPatch(report.patch ?? "") : `\n${summary}`, exit: exitOf(report) };
}

export const exitOf = ({ status, error }: RunReport) => (error ? EXIT.noModel : ENDINGS[status].exit);

/** A run's status, its proof and its cost. */
export function verdictOf(report: RunReport, how = FROM_A_SHELL): string {
  const { status, stillFailing } = report;
  const { exit, colour } = ENDINGS[status];
  const lines = [
    `${out.bold(colour(status))}: ${plain(meaningOf(report, how))}`,
    ...(report.proof ? describeProof(report.proof).map(plain) : []),
    report.patch !== undefined && "This was a dry run, so the tree is as it was.",
    report.commit && `Committed as ${report.commit.slice(0, SHORT_HASH)}.`,
    exit === EXIT.done &&
      stillFailing.length > 0 &&
      plain(`${counted(stillFailing.length, "test")} failed before the run too, such as ${stillFailing[0]}.`),
    out.dim(costOf(report)),
  ];
  return lines.filter(Boolean).join("\n");
}

export function costOf({
  candidates,
  modelCalls,
  resets,
  promptTokens,
  cachedTokens,
  completionTokens,
  seconds,
}: RunReport): string {
  return [
    ...(candidates > 0 ? [`${counted(candidates, "candidate")} tested`] : []),
    counted(modelCalls, "model call"),
    counted(resets, "reset"),
    `${counted(promptTokens - cachedTokens, "token")} read and ${digits(completionTokens)} written`,
    `${seconds} s`,
  ].join(", ");
}
