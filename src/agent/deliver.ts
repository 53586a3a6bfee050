import { taskOf } from "../context/situation.js";
import { KeyholeError } from "../errors.js";
import { presentChanges, revertChange } from "../memory/journal.js";
import type { EntryOf } from "../memory/log.js";
import type { RunRecord } from "../memory/runs.js";
import { formatCommands } from "../verify/formatters.js";
import { commitChanges } from "../workspace/commit.js";
import { runCommand } from "../workspace/process.js";
import type { Session } from "./session.js";

const FORMATTER_SECONDS = 120;
const SUBJECT_LENGTH = 72;

/** The proof was of the code before formatting, so the formatter's work stands only if the gate still agrees. */
export async function format(session: Session, verdict: EntryOf<"verdict">): Promise<EntryOf<"verdict">> {
  const { memory, runId, settings, signal } = session;
  const notice = (text: string) => session.emit({ type: "notice", text });
  const paths = presentChanges(memory, runId).flatMap(({ path, after }) => (after ? path : []));
  const commands = paths.length > 0 ? formatCommands(memory.tree, paths, settings.formatter) : [];
  if (paths.length > 0 && commands.length === 0) notice('No formatter was found. Name one as "formatter".');
  if (commands.length === 0) return verdict;

  session.begin({ move: "judge" });
  const options = {
    cwd: memory.tree.root,
    timeoutSeconds: FORMATTER_SECONDS,
    logFile: session.logFile("format"),
    signal,
  };
  const { change } = await session.lock.watch(runId, async () => {
    for (const command of commands) {
      const { exitCode, output } = await runCommand(command, options);
      if (exitCode !== 0) notice(`\`${command}\` failed: ${output.trim().split("\n", 1)[0]}`);
    }
  });
  const again = change && (await session.gate.judge());
  if (change && again?.status !== verdict.status) {
    revertChange(memory, change.id);
    notice(`The formatter's changes were taken back. ${again?.why ?? "They undo the proof."}`);
  } else if (change) session.onTrial.push(change.id);
  session.append(verdict);
  return verdict;
}

/** Commits a finished run's own changes, and returns the hash. If that cannot be done, the user is told why. */
export async function commitRun(
  { memory, log, branch, signal, emit }: Session,
  status: string,
  { id: runId, startedAt }: RunRecord,
) {
  const changes = presentChanges(memory, runId);
  if (changes.length === 0) return undefined;
  const [title = ""] = taskOf(log).split("\n", 1);
  const subject = title.length > SUBJECT_LENGTH ? `${title.slice(0, SUBJECT_LENGTH - 1)}…` : title;
  try {
    const message = `${subject}\n\nKeyhole-Run: ${runId} (${status})\n`;
    return await commitChanges(memory.tree, changes, { message, branch, startedAt, signal });
  } catch (error) {
    if (!(error instanceof KeyholeError)) throw error;
    emit({ type: "notice", text: `${error.message} The changes are in the tree.` });
    return undefined;
  }
}
