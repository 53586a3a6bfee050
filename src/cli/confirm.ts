import { KeyholeError } from "../errors.js";
import { clearStatus, plain } from "./terminal.js";

/** Asks in the terminal. With none, and no `--yes`, it refuses rather than guess. */
export function confirmer(yes: boolean | undefined): (question: string) => Promise<boolean> {
  return async (question) => {
    if (yes) return true;
    if (!process.stdin.isTTY || !process.stderr.isTTY) {
      throw new KeyholeError("input", `${question} There is no terminal to ask in; pass --yes to approve.`);
    }
    clearStatus();
    const { confirm } = await import("@clack/prompts");
    return (await confirm({ message: plain(question), output: process.stderr })) === true;
  };
}

export function approveCommand(command: string): Promise<boolean> {
  return confirmer(false)(`The model wants to run \`${command}\`. Allow it?`);
}

/** Shows a plan, and lets the user follow it, change it or refuse it. */
export async function reviewPlan(proposed: string[]): Promise<string[] | undefined> {
  clearStatus();
  const { note, select, text, isCancel } = await import("@clack/prompts");
  const output = process.stderr;
  const options = ["Follow it", "Change it", "Stop"].map((value) => ({ value }));
  for (let items = proposed; ; ) {
    note(plain(items.map((item, at) => `${at + 1}. ${item}`).join("\n")), "Plan", { output });
    const choice = await select({ message: "Follow this plan?", options, output });
    if (choice !== "Change it") return choice === "Follow it" ? items : undefined;

    const changed: string[] = [];
    for (let at = 0, last = ""; at <= items.length || last !== ""; at++) {
      const message = at < items.length ? `Step ${at + 1} (empty to drop it)` : "Another step (empty to end)";
      const answer = await text({ message, initialValue: plain(items[at] ?? ""), output });
      if (isCancel(answer)) return undefined;
      last = (answer ?? "").trim();
      if (last) changed.push(last);
    }
    items = changed;
  }
}
