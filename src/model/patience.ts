import { setTimeout as sleep } from "node:timers/promises";
import { KeyholeError } from "../errors.js";
import type { ModelHost } from "./model.js";

/** A failure that may pass. A `busy` server is waited for; a `lost` one is tried a few times. */
export class Outage extends Error {
  override readonly name = "Outage";

  constructor(
    readonly kind: "busy" | "lost",
    message: string,
    /** How long a `busy` server wants to be left alone. */
    readonly pauseMs = BUSY_PAUSE_MS,
  ) {
    super(message);
  }
}

const RETRY_PAUSES_MS = [250, 1000, 3000];
const BUSY_PAUSE_MS = 500;
const TICK_MS = 1000;
/** A shorter wait is not worth a word. */
const QUIET_SECONDS = 2;

/** `heard` tells that the model is alive, and restarts the deadline. */
export type Attempt<T> = (signal: AbortSignal, heard: () => void) => Promise<T>;
export type Patience = <T>(attempt: Attempt<T>, signal?: AbortSignal) => Promise<T>;

/** Runs calls to a model: waits visibly up to one deadline, retries outages, and ends at once on an abort. */
export function createPatience(timeoutSeconds: number, host: ModelHost): Patience {
  return async (attempt, callerSignal) => {
    const deadline = new AbortController();
    const signal = AbortSignal.any([deadline.signal, callerSignal, host.signal].filter((one) => one !== undefined));
    const pauses = [...RETRY_PAUSES_MS];
    let wait = { text: "Waiting for the model", isSilence: true };
    let since = performance.now();
    const heard = () => {
      since = performance.now();
    };
    const ticker = setInterval(() => {
      const seconds = (performance.now() - since) / 1000;
      if (seconds >= timeoutSeconds) deadline.abort(timedOut(timeoutSeconds));
      else if (seconds >= QUIET_SECONDS) host.emit({ type: "waiting", ...wait, seconds: Math.round(seconds) });
    }, TICK_MS);

    const pauseAfter = (outage: Outage): number => {
      if (outage.kind === "busy") {
        wait = { text: "Waiting for the server, which is loading or busy", isSilence: false };
        return Math.min(Math.max(outage.pauseMs, BUSY_PAUSE_MS), timeoutSeconds * 1000);
      }
      const pause = pauses.shift();
      if (pause === undefined) throw new KeyholeError("model", `${outage.message}; check that the server is running.`);
      host.emit({ type: "notice", text: `${outage.message}; trying again.` });
      return pause;
    };

    try {
      for (;;) {
        signal.throwIfAborted();
        try {
          return await attempt(signal, heard);
        } catch (error) {
          if (signal.aborted || !(error instanceof Outage)) throw error;
          await sleep(pauseAfter(error), undefined, { signal });
        }
      }
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      clearInterval(ticker);
    }
  };
}

function timedOut(seconds: number): KeyholeError {
  const advice = "check it, or raise the modelTimeout setting";
  return new KeyholeError("model", `The model gave no answer for ${seconds} seconds; ${advice}.`);
}
