import type { Signal } from "../signal.js";

/** What earlier runs, or the user, have noted about a symbol, as far as that bears on the task. */
export const findings: Signal = {
  nominate: ({ query }) => query.findings?.keys() ?? [],

  measure({ query: { findings } }, candidates) {
    return findings?.size ? candidates.map(({ id }) => ({ relevance: findings.get(id) ?? 0 })) : [];
  },
};
