import type { Model, ModelHost, ModelSource } from "./model.js";

/** Keeps one model open from run to run, since loading weights takes seconds and empties the prompt cache. */
export interface Lease {
  /** Lends the model, opening it from `source` if none is open. Closing what it lends does nothing. */
  lend(source: ModelSource): ModelSource;
  /** Closes the model. The next run opens one afresh. */
  end(): Promise<void>;
}

export function createLease(): Lease {
  let held: { model: Model; host: ModelHost } | undefined;
  return {
    lend: (source) => async (settings, borrower) => {
      const host = Object.assign(held?.host ?? {}, { signal: undefined }, borrower);
      held ??= { model: await source(settings, host), host };
      const { model } = held;
      return {
        ...model,
        get window() {
          return model.window;
        },
        get supportsTools() {
          return model.supportsTools;
        },
        close: async () => {},
      };
    },
    async end() {
      const model = held?.model;
      held = undefined;
      await model?.close();
    },
  };
}
