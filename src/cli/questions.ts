import type { RunOptions } from "../agent/run.js";
import type { Approval } from "../agent/session.js";
import { plain, visible } from "./terminal.js";

/** A way to put questions to the user. Each throws `Cancelled` on Esc or Ctrl-C. */
export interface Asker {
  confirm(question: string, initial: boolean): Promise<boolean>;
  choose(question: string, options: string[]): Promise<string>;
  text(question: string, initial?: string): Promise<string>;
  note(title: string, text: string): Promise<void> | void;
  showPatch(patch: string): void;
}

/** The questions of a run. */
export function questionsFor(asker: Asker): Partial<RunOptions> {
  async function approve(question: string, always: string, canAdvise = false): Promise<Approval> {
    const advise = "No, and tell the model why";
    const choice = await asker.choose(visible(question), ["Yes", always, "No", ...(canAdvise ? [advise] : [])]);
    if (choice === advise) return { declined: await asker.text("Why not?") };
    return choice === always ? "always" : choice === "Yes";
  }

  return {
    approveTests: (question) => approve(question, "Always, with this command"),
    approveCommand: (command) =>
      approve(`The model wants to run \`${command}\`. Allow it?`, "Always, for this command", true),
    approveEdit({ patch }) {
      asker.showPatch(patch);
      return approve("Make this edit?", "Always, in this tree", true);
    },
    approveAccess: (reason) => approve(`${reason} Allow that?`, "Always, in this tree"),
    askUser: (question) => asker.text(visible(question)),
    async approveSettings(settings) {
      await asker.note("These settings of the tree can run commands or reach a server", visible(settings));
      return asker.confirm("Trust these settings?", false);
    },
    reviewPlan: (items) => reviewPlan(asker, items),
  };
}

/** Shows a plan, and lets the user follow it, change it or refuse it. */
async function reviewPlan(asker: Asker, proposed: string[]): Promise<string[] | undefined> {
  for (let items = proposed; ; ) {
    await asker.note("Plan", plain(items.map((item, at) => `${at + 1}. ${item}`).join("\n")));
    const choice = await asker.choose("Follow this plan?", ["Follow it", "Change it", "Stop"]);
    if (choice !== "Change it") return choice === "Follow it" ? items : undefined;

    const changed: string[] = [];
    for (let at = 0, last = ""; at <= items.length || last !== ""; at++) {
      const question = at < items.length ? `Step ${at + 1} (empty to drop it)` : "Another step (empty to end)";
      last = (await asker.text(question, plain(items[at] ?? ""))).trim();
      if (last) changed.push(last);
    }
    items = changed;
  }
}
