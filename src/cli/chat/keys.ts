import type { Key } from "node:readline";
import { EXIT } from "../command.js";
import { isCancel, listen, takeTypedAhead, typeAhead } from "../keyboard.js";

/** The keyboard while a run is under way. */
export interface Keys {
  /** Leaves the keyboard to a question. */
  lend<Answer>(ask: () => Promise<Answer>): Promise<Answer>;
  /** Stops listening, and returns what was typed ahead. */
  release(): string;
}

/** Calls `interrupt` on Esc or Ctrl-C. A second Ctrl-C ends the process, for a run that is slow to stop. */
export function watchKeys(interrupt: () => void): Keys {
  let wasInterrupted = false;
  const onKey = (text: string | undefined, key: Key) => {
    const isCtrlC = key.ctrl === true && key.name === "c";
    if (isCtrlC && wasInterrupted) process.exit(EXIT.interrupted);
    wasInterrupted ||= isCtrlC;
    if (isCancel(key)) interrupt();
    else typeAhead(text, key);
  };

  let stop = listen(onKey);
  return {
    lend(ask) {
      stop();
      return ask().finally(() => {
        stop = listen(onKey);
      });
    },
    release() {
      stop();
      return takeTypedAhead();
    },
  };
}
