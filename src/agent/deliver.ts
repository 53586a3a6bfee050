import { KeyholeError } from "../errors.js";
import { keepChange, keptChanges, presentChanges, revertChange } from "../memory/journal.js";
import { journalled } from "../memory/side-effects.js";
import { compareReports } from "../verify/compare.js";
import { formatCommands } from "../verify/formatters.js";
import { commitChanges } from "../workspace/commit.js";
import { runCommand } from "../workspace/process.js";
import type { RunReport } from "./events.js";
import type { Run } from "./run-context.js";
import { standInObjection } from "./stand-in.js";
import type { RunState } from "./state.js";
import { unusableSuite } from "./tester.js";

const FORMATTER_SECONDS = 120;
const SUBJECT_LENGTH = 72;

/** What the user has asked to be done with a finished change: format it, and commit it. */
export async function deliver(
  run: Run,
  state: RunState,
  status: string,
  start: { branch: string; startedAt: string },
): Promise<Pick<RunReport, "commit">> {
  const { graph, memory, settings } = run;
  if (settings.format) await format(run, state);
  const changes = presentChanges(memory, run.id);
  if (!settings.commit || run.isDry || changes.length === 0) return {};

  const [title = ""] = state.task.split("\n", 1);
  const subject = title.length > SUBJECT_LENGTH ? `${title.slice(0, SUBJECT_LENGTH - 1)}…` : title;
  try {
    const message = `${subject}\n\nKeyhole-Run: ${run.id} (${status})\n`;
    return { commit: await commitChanges(graph.tree, changes, { ...start, message, signal: run.signal }) };
  } catch (error) {
    if (!(error instanceof KeyholeError)) throw error;
    run.emit({ type: "notice", text: `${error.message} The changes are in the tree.` });
    return {};
  }
}

/** The proof was of the code before formatting, so the formatter's work stands only if the tests agree. */
async function format(run: Run, state: RunState): Promise<void> {
  const { graph, memory, settings, signal } = run;
  const notice = (text: string) => run.emit({ type: "notice", text });
  const paths = keptChanges(memory, run.id).flatMap(({ path, after }) => (after ? path : []));
  const commands = paths.length > 0 ? formatCommands(graph.tree, paths, settings.formatter) : [];
  if (paths.length > 0 && commands.length === 0) notice('No formatter was found. Name one as "formatter".');

  const options = { cwd: graph.tree.root, timeoutSeconds: FORMATTER_SECONDS, logFile: run.logFile("format"), signal };
  const { change } = await journalled(memory, run.id, async () => {
    for (const command of commands) {
      const { exitCode, output } = await runCommand(command, options);
      if (exitCode !== 0) notice(`\`${command}\` failed: ${output.trim().split("\n", 1)[0]}`);
    }
  });
  if (change) {
    const fault = await faultSince(run, state);
    if (fault) notice(`The formatter's changes were taken back. ${fault}`);
    (fault ? revertChange : keepChange)(memory, change.id);
  }
}

async function faultSince(run: Run, state: RunState): Promise<string | undefined> {
  const tester = run.tester();
  if (!tester || !state.tests) return standInObjection(run, state);
  const report = await tester.run({ kind: "suite" });
  const [broken] = compareReports(state.tests, report).broken;
  return unusableSuite(tester, report)?.message ?? (broken && `They break ${broken}.`);
}
