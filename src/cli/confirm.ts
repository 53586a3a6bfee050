import type { RunOptions } from "../agent/run.js";
import type { Approval } from "../agent/session.js";
import { KeyholeError } from "../errors.js";
import { type Takes, whenIdle } from "./keyboard.js";
import { colourPatch, endLine, err, plain, say, visible } from "./terminal.js";

const output = process.stderr;

export const hasTerminal = () => process.stdin.isTTY === true && output.isTTY === true;

/** Asks in the terminal. With none, and no `--yes`, it refuses rather than guess. */
export function confirmer(yes: boolean | undefined): (question: string) => Promise<boolean> {
  return async (question) => {
    if (yes) return true;
    if (!hasTerminal()) {
      throw new KeyholeError("input", `${question} There is no terminal to ask in; pass --yes to approve.`);
    }
    const { confirm } = await prompts();
    return answered(confirm({ message: visible(question), output }));
  };
}

/** Ctrl-C or Esc at a question, which takes those keys for itself. */
export class Cancelled extends Error {}

/** Stands around each question, to hand over the keyboard and to deal with a cancelled one. */
export type Around = <Answer>(ask: () => Promise<Answer>) => Promise<Answer>;

export const interruptOnCancel: Around = (ask) =>
  ask().catch((error) => {
    if (error instanceof Cancelled) process.emit("SIGINT");
    throw error;
  });

/** The questions of a run, asked in the terminal. */
export function askInTerminal(around: Around): Partial<RunOptions> {
  return {
    approveTests: (question) => around(() => choose(question, "Always, with this command")),
    approveCommand: (command) =>
      around(() => choose(`The model wants to run \`${command}\`. Allow it?`, "Always, for this command", true)),
    approveEdit({ patch }) {
      say(`\n${colourPatch(patch, err)}`);
      return around(() => choose("Make this edit?", "Always, in this tree", true));
    },
    approveAccess: (reason) => around(() => choose(`${reason} Open that?`, "Always, in this tree")),
    askUser: (question) => around(async () => answered((await prompts()).text({ message: visible(question), output }))),
    approveSettings: (settings) => around(() => approveSettings(settings)),
    reviewPlan: (items) => around(() => reviewPlan(items)),
  };
}

async function approveSettings(settings: string): Promise<boolean> {
  const { note, confirm } = await prompts();
  note(visible(settings), "These settings of the tree can run commands or reach a server", { output });
  return answered(confirm({ message: "Trust these settings?", initialValue: false, output }));
}

async function choose(question: string, always: string, canAdvise = false): Promise<Approval> {
  const { select, text } = await prompts();
  const advise = "No, and tell the model why";
  const options = ["Yes", always, "No", ...(canAdvise ? [advise] : [])].map((value) => ({ value }));
  const choice = await answered(select({ message: visible(question), options, output }));
  if (choice === advise) return { declined: (await answered(text({ message: "Why not?", output }))) ?? "" };
  return choice === always ? "always" : choice === "Yes";
}

/** Shows a plan, and lets the user follow it, change it or refuse it. */
async function reviewPlan(proposed: string[]): Promise<string[] | undefined> {
  const { note, select, text } = await prompts();
  const options = ["Follow it", "Change it", "Stop"].map((value) => ({ value }));
  for (let items = proposed; ; ) {
    note(plain(items.map((item, at) => `${at + 1}. ${item}`).join("\n")), "Plan", { output });
    const choice = await answered(select({ message: "Follow this plan?", options, output }));
    if (choice !== "Change it") return choice === "Follow it" ? items : undefined;

    const changed: string[] = [];
    for (let at = 0, last = ""; at <= items.length || last !== ""; at++) {
      const message = at < items.length ? `Step ${at + 1} (empty to drop it)` : "Another step (empty to end)";
      last = ((await answered(text({ message, initialValue: plain(items[at] ?? ""), output }))) ?? "").trim();
      if (last) changed.push(last);
    }
    items = changed;
  }
}

/** The library's prompts, with questions that no key typed for something else can answer. */
export async function prompts(): Promise<typeof import("@clack/prompts")> {
  endLine();
  const clack = await import("@clack/prompts");
  const guarded = <Ask extends (options: never) => Promise<unknown>>(takes: Takes, ask: Ask) =>
    (async (options: object) => {
      const asked = await whenIdle(takes, (input) => ask({ ...options, input } as never));
      if (!asked) throw new Cancelled();
      return asked.answer;
    }) as unknown as Ask;
  return {
    ...clack,
    confirm: guarded("yes-or-no", clack.confirm),
    select: guarded("choice", clack.select),
    text: guarded("text", clack.text),
  };
}

export async function answered<Value>(prompt: Promise<Value | symbol>): Promise<Exclude<Value, symbol>> {
  const answer = await prompt;
  if (typeof answer !== "symbol") return answer as Exclude<Value, symbol>;
  throw new Cancelled();
}
