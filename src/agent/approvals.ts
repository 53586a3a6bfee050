import { formatPatch } from "../edit/patch.js";
import { KeyholeError } from "../errors.js";
import type { FileChange } from "../memory/journal.js";
import { grant, readGrants } from "../settings/grants.js";
import type { Tree } from "../workspace/tree.js";
import type { Approval, Host, Setup } from "./session.js";

/** The run may not go on. Unlike a tool's refusal, this is for the user and not for the model. */
export class NotPermitted extends KeyholeError {}

/** With one of these, a command that starts as a rule allows could go on to do anything. */
const SHELL_SYNTAX = /[;&|<>`$(){}\\\r\n%^]/;

/** Asks before a run first changes code or runs it. "Always" holds for as long as the same command tests it. */
export async function requireConsent(setup: Omit<Setup, "model" | "search" | "permit">): Promise<void> {
  const { tree } = setup.memory;
  const { host, lock, testCommand } = setup;
  requireConfinement(setup);
  const { approveTests } = host;
  const command = testCommand();
  const question = `Let Keyhole try edits in ${tree.root} and run ${command ? `\`${command}\`` : "the tests that it writes"}?`;
  try {
    lock.take();
    if (
      approveTests ? !(await askOnce(tree, command ?? "", () => approveTests(question))) : await host.confirm(question)
    )
      return;
  } catch (cause) {
    throw cause instanceof KeyholeError ? new NotPermitted(cause.kind, cause.message, { cause }) : cause;
  }
  throw new NotPermitted("refused", "The run was not approved, and nothing was changed.");
}

/** With nobody to ask, code runs unconfined only if the user has turned the sandbox off. */
function requireConfinement({ host, sandbox, settings }: Pick<Setup, "host" | "sandbox" | "settings">): void {
  if (sandbox.isEnforced || host.approveCommand || !settings.sandbox) return;
  throw new NotPermitted("input", `${sandbox.summary} To run commands with your full rights, add --no-sandbox.`);
}

export async function reviewPlan({ reviewPlan = async (items) => items }: Host, proposed: string[]): Promise<string[]> {
  const approved = await reviewPlan(proposed);
  if (approved) return approved;
  throw new NotPermitted("refused", "The plan was not approved. `keyhole resume --message TEXT` asks for another.");
}

/** Why an edit may not stand, if it may not. The user is asked unless they have said "always". */
export async function objectionToEdit({ memory: { tree }, host }: Setup, changes: readonly FileChange[]) {
  if (!host.approveEdit || readGrants(tree.root).edits) return undefined;
  const approval = await host.approveEdit({ patch: formatPatch(changes), changes });
  if (approval === "always") grant(tree.root, { edits: true });
  return objectionIn(approval, "edit");
}

/** Why a command of the model's may not run, if it may not. One that is confined needs no approval. */
export async function objectionToCommand(setup: Setup, command: string) {
  const { tree } = setup.memory;
  const { host, sandbox, settings } = setup;
  requireConfinement(setup);
  const { allow } = settings;
  const isAllowed = (rule: string) =>
    command === rule || (command.startsWith(`${rule} `) && !SHELL_SYNTAX.test(command.slice(rule.length)));
  if (sandbox.isEnforced || allow.some(isAllowed) || readGrants(tree.root).commands.includes(command)) return undefined;
  const { approveCommand } = host;
  if (approveCommand) return askOnce(tree, command, () => approveCommand(command));
  // With nobody to ask, turning the sandbox off is the approval, unless the user has also listed what may run.
  return allow.length > 0 ? `That command is not allowed. Allowed: ${allow.join(", ")}.` : undefined;
}

async function askOnce({ root }: Tree, command: string, ask: () => Promise<Approval>): Promise<string | undefined> {
  if (readGrants(root).commands.includes(command)) return undefined;
  const approval = await ask();
  if (approval === "always") grant(root, { commands: [...readGrants(root).commands, command] });
  return objectionIn(approval, "command");
}

function objectionIn(approval: Approval, what: string): string | undefined {
  if (approval === true || approval === "always") return undefined;
  const reason = approval ? approval.declined.trim() : "";
  return `The user declined that ${what}${reason ? `: ${reason}` : "."}`;
}
