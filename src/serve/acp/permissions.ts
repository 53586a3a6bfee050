import type { PermissionOption } from "@agentclientprotocol/sdk";
import type { RunOptions } from "../../agent/run.js";
import { diffCard } from "./diffs.js";
import { type Card, type Editor, verbatim } from "./editor.js";
import { type Narrator, planUpdate } from "./narrator.js";

/** How a question can end the turn, with the run left as interrupted so that the next message steers it. */
export interface Interruption {
  signal: AbortSignal;
  interrupt(why: "cancelled" | "plan refused" | "asked"): void;
}

/** The questions of a run, asked in the editor. */
export function askInEditor(editor: Editor, narrator: Narrator, { signal, interrupt }: Interruption, hasForms = false) {
  /** `always` names what that answer covers. Without it, it is not offered. */
  async function ask(card: Card, always?: string) {
    signal.throwIfAborted();
    const options: PermissionOption[] = [
      { optionId: "allow_once", kind: "allow_once", name: "Allow" },
      ...(always ? [{ optionId: "allow_always", kind: "allow_always" as const, name: always }] : []),
      { optionId: "reject_once", kind: "reject_once", name: "Reject" },
    ];
    const id = editor.show({ ...card, status: "pending" });
    const answer = await editor.ask(id, card, options, signal);
    if (answer.outcome === "cancelled") interrupt("cancelled");
    signal.throwIfAborted();

    const { kind } =
      options.find(({ optionId }) => answer.outcome === "selected" && answer.optionId === optionId) ?? {};
    const approval = kind === "allow_always" ? ("always" as const) : kind === "allow_once";
    editor.update(id, { status: approval ? "in_progress" : "failed" });
    return { id, approval };
  }

  /** For a question that no later event reports on. */
  async function decide(card: Card, always?: string) {
    const { id, approval } = await ask(card, always);
    if (approval) editor.update(id, { status: "completed" });
    return approval;
  }

  return {
    confirm: async (title) => (await decide({ title, kind: "fetch" })) !== false,
    approveTests: (title) => decide({ title, kind: "execute" }, "Always allow, with this command"),
    async approveSettings(settings) {
      const title = "Trust this tree's keyhole.json? It can run commands or reach a server.";
      return (await decide({ title, kind: "other", content: verbatim(settings) })) !== false;
    },
    async approveEdit({ changes }) {
      const { id, approval } = await ask(diffCard(editor, changes), "Always allow edits in this tree");
      if (approval) narrator.edits.approved(id, changes);
      else narrator.reportOn(id);
      return approval;
    },
    async approveCommand(command) {
      const card: Card = { title: command, kind: "execute", content: verbatim(command), rawInput: { command } };
      const { id, approval } = await ask(card, "Always allow this command");
      narrator.reportOn(id);
      return approval;
    },
    approveAccess: (reason) =>
      decide({ title: "Open the sandbox?", kind: "execute", content: verbatim(reason) }, "Always open this"),
    /** Without a form, the turn ends with the question, and the next message steers the run with the answer. */
    async askUser(question) {
      if (hasForms) return editor.elicit(question, signal);
      editor.say(question);
      interrupt("asked");
      throw signal.reason;
    },
    async reviewPlan(items) {
      editor.send(planUpdate(items.map((text) => ({ text, done: false, current: false }))));
      const content = verbatim(items.map((item, at) => `${at + 1}. ${item}`).join("\n"));
      if (await decide({ title: "Follow this plan?", kind: "think", content })) return items;
      editor.send(planUpdate([]));
      interrupt("plan refused");
      return undefined;
    },
  } satisfies RunOptions;
}
