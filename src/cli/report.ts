import type { RunReport } from "../agent/events.js";
import { meaningOf } from "../agent/report.js";
import { formatPatch } from "../edit/patch.js";
import { presentChanges } from "../memory/journal.js";
import { withMemory } from "../memory/memory.js";
import { describeProof } from "../proof/describe.js";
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

/** How a run ended. A chat leaves out the patch that it has shown already, and has its own way to go on. */
export async function runAnswer(
  tree: Tree,
  report: RunReport,
  show = { patch: true, goOn: "`keyhole resume`" },
): Promise<Answer> {
  const { status, stillFailing, error, changedFiles } = report;
  const { exit, colour } = ENDINGS[status];
  if (error) warn(error);
  const patch = await withMemory(tree, warn, (memory) => formatPatch(presentChanges(memory, report.runId)));
  const isDry = report.patch !== undefined;
  const sharesScreen = process.stderr.isTTY && (isDry || process.stdout.isTTY);
  const lines = [
    show.patch ? showPatch(patch) : changedFiles.length > 0 && plain(`Changed ${changedFiles.join(", ")}`),
    report.answer && !(sharesScreen && wasStreamed(report.answer)) && `${plain(report.answer)}\n`,
    `${out.bold(colour(status))}: ${meaningOf(report, show.goOn)}`,
    ...(report.proof ? describeProof(report.proof).map(plain) : []),
    isDry && "This was a dry run, so the tree is as it was.",
    report.commit && `Committed as ${report.commit.slice(0, SHORT_HASH)}.`,
    exit === EXIT.done &&
      stillFailing.length > 0 &&
      plain(`${counted(stillFailing.length, "test")} failed before the run too, such as ${stillFailing[0]}.`),
    out.dim(costOf(report)),
  ];
  const summary = lines.filter(Boolean).join("\n");
  // Only the patch of a dry run goes to standard output, so that it can be piped to `git apply`.
  if (isDry) say(summary);
  const text = isDry ? showPatch(report.patch ?? "") : `\n${summary}`;
  return { json: report, text, exit: error ? EXIT.noModel : exit };
}

function costOf({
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
