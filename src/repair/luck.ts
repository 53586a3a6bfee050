import { indentOf } from "../edit/indent.js";
import { proposeLines } from "../edit/propose.js";
import type { Span } from "../graph/symbol.js";
import { dropsLastUse } from "../graph/users.js";
import { beginChange, revertChange } from "../memory/journal.js";
import type { Standing } from "../proof/gate.js";
import { testFilesOf } from "../proof/goal.js";
import { compareReports } from "../verify/compare.js";
import { executes, linesDisturbed } from "../verify/coverage.js";
import { hasVerdict, type Trace } from "../verify/report.js";
import type { RepairContext } from "./attempt.js";
import { cheapDeadline } from "./screen.js";

/** Of hundreds of guesses one may pass by luck, mostly by switching code off. Call this with the guess reverted. */
export async function luckOf(
  { graph, memory, runId, emit }: RepairContext,
  { tester, tests, open }: Standing,
  { span, lines, text, fixed }: { span: Span; lines: string[]; text: string; fixed: string[] },
  { before, after }: Record<"before" | "after", Trace[]>,
): Promise<{ isIdle: boolean; disturbed: number }> {
  const { path, startLine } = span;
  const { lost, gained } = linesDisturbed(before, after, span, lines.length);
  const disturbed = lost.size + gained.size;

  const [own = "", ...rest] = text.split(/\r?\n/).slice(startLine - 1);
  const length = rest.findIndex((line) => line.trim() !== "" && indentOf(line).length <= indentOf(own).length);
  const body = rest.slice(0, length < 0 ? undefined : length);
  const opensBlock = body.some((line) => line.trim() !== "");
  // A right condition may guard a case that no test has. It differs from a dead one in that no test loses its way in.
  const isShut = body.some((_, at) => lost.has(`${path}:${startLine + 1 + at}`));
  // Or a condition may now send every test down a way that some took already, so that none gets to the code below it.
  const below = startLine + 1 + rest.findIndex((line, at) => at >= body.length && /\w/.test(line));
  const ran = (traces: Trace[], from: number, to = from) => executes(traces, { path, startLine: from, endLine: to });
  const isCutOff =
    opensBlock && lines.length === 1 && ran(before, startLine, below - 1) && ran(before, below) && !ran(after, below);
  if (lines.length === 0 || isCutOff || dropsLastUse(graph, span, text, lines)) return { isIdle: true, disturbed };
  if (lines.includes(own) || (opensBlock && /^\s*(\} )?(if|elif|else|while|for)\b/.test(own) && !isShut))
    return { isIdle: false, disturbed };

  const endLine = startLine + (opensBlock ? body.length + +/^\s*[)\]}][;,]?\s*$/.test(rest[body.length] ?? "") : 0);
  const nothing = path.endsWith(".py") ? [`${indentOf(own)}pass`] : [];
  const deletion = await proposeLines(graph, { ...span, endLine }, nothing);
  if (!deletion.ok) return { isIdle: false, disturbed };
  emit({ type: "notice", text: "To rule out luck, the tests now run with that line deleted. They should fail." });
  const change = beginChange(memory, runId, deletion.changes);
  const report = await tester.run(
    { kind: "reachable", files: testFilesOf(open) },
    { timeoutSeconds: cheapDeadline(tests) },
  );
  revertChange(memory, change);
  const deleted = compareReports(tests, report);
  const doesAsWell = fixed.every((test) => !deleted.stillFailing.includes(test)) && deleted.fixed.length > 0;
  return { isIdle: hasVerdict(report) && doesAsWell && deleted.broken.length === 0, disturbed };
}
