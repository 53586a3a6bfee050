import { formatPatch } from "../edit/patch.js";
import type { FileChange } from "../memory/journal.js";
import { grant, readGrants } from "../settings/grants.js";
import type { Tree } from "../workspace/tree.js";
import type { Run } from "./run-context.js";

/** `always` is remembered for the tree. `declined` refuses, and tells the model why. */
export type Approval = boolean | "always" | { declined: string };

/** An edit that waits for approval. */
export interface PendingEdit {
  patch: string;
  changes: readonly FileChange[];
}

/** Why an edit may not stand, if it may not. The user is asked unless they have said "always", or nothing will be kept. */
export async function objectionToEdit(
  { graph, host, isDry }: Run,
  changes: readonly FileChange[],
): Promise<string | undefined> {
  if (!host.approveEdit || isDry || readGrants(graph.tree.root).edits) return undefined;
  const approval = await host.approveEdit({ patch: formatPatch(changes), changes });
  if (approval === "always") grant(graph.tree.root, { edits: true });
  return objectionIn(approval, "edit");
}

/** Why a command may not run, if it may not. `ask` is called unless the user has said "always" to this very command. */
export async function objectionToCommand(
  { root }: Tree,
  command: string,
  ask: () => Promise<Approval>,
): Promise<string | undefined> {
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
