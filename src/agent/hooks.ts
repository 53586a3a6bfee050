import { KeyholeError } from "../errors.js";
import type { Settings } from "../settings/schema.js";
import type { Call, Turn } from "./action.js";
import { ACTIONS } from "./actions.js";
import { capOutput } from "./hooks/cap.js";
import { commandHook } from "./hooks/command.js";
import { refuseWideQueries } from "./hooks/wide.js";
import type { Run } from "./run-context.js";

/** Stands between a model and its actions. */
export interface Hook {
  /** Returns the reason to turn an action away, if there is one. The model is shown it. */
  before?(call: Call, turn: Turn): Promise<string | undefined> | string | undefined;
  /** Returns the output that the model is to be shown. */
  after?(call: Call, output: string, turn: Turn): Promise<string> | string;
}

/** A guard with a misspelt verb would never run, and nobody would know. */
export function checkHooks({ hooks }: Settings): void {
  const unknown = hooks.flatMap(({ actions = [] }) => actions).find((verb) => !ACTIONS.has(verb));
  if (unknown === undefined) return;
  throw new KeyholeError(
    "input",
    `A hook names "${unknown}", which is no action. They are: ${[...ACTIONS.keys()].join(", ")}.`,
  );
}

/** The cap comes last, so that no other hook can overflow the window. */
export function hooksOf({ settings, host }: Run): Hook[] {
  return [refuseWideQueries, ...settings.hooks.map(commandHook), ...(host.hooks ?? []), capOutput];
}
