import { formatPatch } from "../edit/patch.js";
import { KeyholeError } from "../errors.js";
import { type Grant, isGranted } from "../grant.js";
import { beginChange, type FileChange, revertChange } from "../memory/journal.js";
import { alwaysAllow } from "../settings/grants.js";
import { isWithin } from "../workspace/grep.js";
import { type Denial, explainDenial } from "../workspace/sandbox/denials.js";
import { runShell } from "../workspace/shell.js";
import { objectionToCommand, objectionToEdit } from "./approvals.js";
import type { Session } from "./session.js";

/** Why a change may not stand, by the run's bounds, the gate or the user. A command may do no more than an edit may. */
export async function objectionTo(session: Session, changes: FileChange[]): Promise<string | undefined> {
  const outside = changes.find(({ path }) => !isWithin(path, session.scope ?? ""));
  const refusal = outside ? `${outside.path} is outside ${session.scope}.` : await session.gate.refusal(changes);
  if (refusal) return refusal;
  await session.permit();
  return session.isDry ? undefined : objectionToEdit(session, changes);
}

export async function write(session: Session, changes: FileChange[]): Promise<void> {
  const objection = await objectionTo(session, changes);
  if (objection) throw new KeyholeError("refused", objection);
  session.onTrial.push(beginChange(session.memory, session.runId, changes));
  session.emit({ type: "edit", patch: formatPatch(changes) });
}

export async function shell(
  session: Session,
  command: string,
  options: { timeoutSeconds: number; isBackground?: boolean },
) {
  const { memory, runId, signal } = session;
  const objection = await objectionToCommand(session, command);
  if (objection) throw new KeyholeError("refused", objection);
  const onOutput = (tail: string) => session.emit({ type: "output", tail });
  const terms = { ...options, signal, onOutput };
  const { result, change } = await session.lock.watch(runId, async () => {
    for (;;) {
      const ran = await runShell(memory.tree, command, { ...terms, logFile: session.logFile("run") });
      const denial = explainDenial(command, ran);
      if (!denial || !(await opensSandbox(session, denial, command))) return { ...ran, denial: denial?.reason };
    }
  });
  if (!change) return { ...result, changes: [] };

  const refusal = await objectionTo(session, change.files);
  if (refusal) {
    const left = revertChange(memory, change.id).left.map((path) => ` ${path} could not be.`);
    throw new KeyholeError("refused", `What the command changed was taken back.${left.join("")} ${refusal}`);
  }
  session.onTrial.push(change.id);
  session.emit({ type: "edit", patch: formatPatch(change.files) });
  return { ...result, changes: change.files };
}

/** Tells the user why the sandbox stopped something, and opens it if they say so. */
export async function opensSandbox(
  { memory, host, sandbox, emit }: Session,
  { reason, grant, request = reason }: Denial,
  command?: string,
): Promise<boolean> {
  if (!grant) return false;
  if (!host.approveAccess) emit({ type: "notice", text: reason });
  const approval = await host.approveAccess?.(command ? `\`${command}\` failed. ${request}` : request);
  if (approval !== true && approval !== "always") return false;
  if (approval === "always") alwaysAllow(memory.tree.root, grant);
  sandbox.open(grant);
  return true;
}

/** With nobody to ask, naming an MCP server in the settings allows its tools as far as the run may change anything. */
export async function allowsOutside(session: Session, grant: Grant, reason: string): Promise<boolean> {
  if (isGranted(grant, session.sandbox.grant)) return true;
  if (grant.tools && !session.host.approveAccess) return session.permit().then(() => true);
  return opensSandbox(session, { reason, grant });
}
