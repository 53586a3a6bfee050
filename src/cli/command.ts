import type { Command } from "commander";
import type { Tree } from "../workspace/tree.js";

export const EXIT = { done: 0, no: 1, badInput: 2, noModel: 3, interrupted: 130 } as const;

/** One call of a command. `Flags` are its own, as commander names them. */
export interface Call<Flags = object> {
  tree: Tree;
  args: (string | undefined)[];
  flags: Flags;
  /** Aborted by Ctrl-C. */
  signal: AbortSignal;
  /** Every command and flag, for completions. */
  program(): Command;
}

/** What a command has to say, in both forms. */
export interface Answer {
  json: object;
  text: string;
  exit?: number;
}

export type Handler = (call: Call<never>) => Promise<Answer>;
