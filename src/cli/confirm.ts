import { KeyholeError } from "../errors.js";
import { type Takes, whenIdle } from "./keyboard.js";
import type { Asker } from "./questions.js";
import { colourPatch, endLine, err, say, visible } from "./terminal.js";

const output = process.stderr;

export const hasTerminal = () => process.stdin.isTTY === true && output.isTTY === true;

/** Asks in the terminal. With none, and no `--yes`, it refuses rather than guess. */
export function confirmer(yes: boolean | undefined, asker = terminalAsker): (question: string) => Promise<boolean> {
  return async (question) => {
    if (yes) return true;
    if (!hasTerminal()) {
      throw new KeyholeError("input", `${question} There is no terminal to ask in; pass --yes to approve.`);
    }
    return asker.confirm(visible(question), true);
  };
}

/** Ctrl-C or Esc at a question, which takes those keys for itself. */
export class Cancelled extends Error {}

/** Asks below whatever has been printed. Cancelling a question interrupts the command. */
export const terminalAsker: Asker = {
  confirm: (message, initialValue) => ask(({ confirm }) => confirm({ message, initialValue, output })),
  choose: (message, options) =>
    ask(({ select }) => select({ message, options: options.map((value) => ({ value })), output })),
  text: async (message, initialValue) => (await ask(({ text }) => text({ message, initialValue, output }))) ?? "",
  note: async (title, text) => (await prompts()).note(text, title, { output }),
  showPatch: (patch) => say(`\n${colourPatch(patch, err)}`),
};

async function ask<Value>(prompt: (clack: Awaited<ReturnType<typeof prompts>>) => Promise<Value | symbol>) {
  try {
    return await answered(prompt(await prompts()));
  } catch (error) {
    if (error instanceof Cancelled) process.emit("SIGINT");
    throw error;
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
