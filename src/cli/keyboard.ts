import { emitKeypressEvents, type Key } from "node:readline";
import { PassThrough, type Readable } from "node:stream";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

// A question can appear while the user is typing something else. What they typed is no answer to it.

/** Long enough to read the keys that the terminal has kept. */
const DRAIN_MS = 50;
/** A user who has pressed no key for this long has stopped typing. */
const PAUSE_MS = 1000;

type Listener = (text: string | undefined, key: Key) => void;
/** What a question takes: arrows and Enter; those or one of y and n; any text. */
export type Takes = "choice" | "yes-or-no" | "text";

let lastTypedAt = Number.NEGATIVE_INFINITY;

/** Calls `listener` for each key, until what this returns is called. */
function listen(listener: Listener): () => void {
  const { stdin } = process;
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on("keypress", listener).resume();
  return () => void stdin.off("keypress", listener).setRawMode(false).pause();
}

function isCancel({ name, ctrl }: Key): boolean {
  return name === "escape" || (ctrl === true && name === "c");
}

/**
 * Shows a question once the user has stopped typing, and gives it only the keys that are meant for it.
 * Undefined if they cancelled before it was shown.
 */
export async function whenIdle<Answer>(takes: Takes, ask: (input: Readable) => Promise<Answer>) {
  const input = new PassThrough();
  let state = "waiting" as "waiting" | "cancelled" | "asking" | "in a sentence";
  const stop = listen((text, key) => {
    if (state === "waiting" || state === "cancelled") {
      if (isCancel(key)) state = "cancelled";
      else lastTypedAt = performance.now();
      return;
    }
    const isEnter = key.name === "return" || key.name === "enter";
    const isLetter = text !== undefined && !isEnter && !isCancel(key) && key.name !== "tab";
    const isShortcut = takes === "yes-or-no" && state === "asking" && /^[yn]$/i.test(text ?? "");
    // A sentence that was begun just as the question appeared is none of its business, nor is the Enter that ends it.
    const isStray = takes !== "text" && !isShortcut && (isLetter || (isEnter && state === "in a sentence"));
    state = isStray && isLetter ? "in a sentence" : "asking";
    if (isStray) lastTypedAt = performance.now();
    else input.emit("keypress", text, key);
  });
  try {
    do {
      await sleep(DRAIN_MS);
      // On a busy machine the timer can come due before any input has been read.
      await nextTurn();
    } while (state === "waiting" && performance.now() - lastTypedAt < PAUSE_MS);
    if (state === "cancelled") return undefined;
    state = "asking";
    return { answer: await ask(input) };
  } finally {
    stop();
  }
}
