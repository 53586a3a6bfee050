import { type CheckReport, findCheck, newComplaints, runCheck } from "../verify/checks.js";
import type { Run } from "./run-context.js";
import type { RunState } from "./state.js";

// With no tests that run, the project's type checker, build or linter stands in for them.

const MOST_COMPLAINTS_SHOWN = 12;

export async function checkInstead(run: Run): Promise<CheckReport | undefined> {
  const { graph, settings, signal } = run;
  const command = findCheck(graph.tree);
  if (!command) return undefined;
  const logFile = run.logFile("check");
  const report = await runCheck(command, {
    cwd: graph.tree.root,
    timeoutSeconds: settings.testTimeout,
    signal,
    logFile,
  });
  run.emit({ type: "check", command, passed: report.complaints.length === 0 });
  return report;
}

/** What the stand-in has against the tree that it did not have before the run, if anything. */
export async function standInObjection(run: Run, { check }: RunState): Promise<string | undefined> {
  const report = await checkInstead(run);
  const complaints = report ? newComplaints(check, report).slice(0, MOST_COMPLAINTS_SHOWN) : [];
  return complaints.length > 0 ? `\`${report?.command}\` now fails:\n${complaints.join("\n")}` : undefined;
}
