import { isDangling } from "../fallout.js";
import type { Route } from "../routes.js";
import { someOf } from "../wording.js";

export const refactor: Route = {
  name: "refactor",
  cue: /^(refactor|rename|move|extract|inline|split|merge|simplify|clean ?up|tidy|reorgani[sz]e|restructure|de-?duplicate|migrate|convert|replace)\b/i,
  instructions:
    "Restructure the code without changing what it does, and update every use. Open code before you edit it.",
  changes: true,
  suitsHarness: false,
  async prove({ run, state }) {
    const dangling = state.work.orphans.filter((orphan) => isDangling(run.graph, orphan));
    if (dangling.length === 0) return { status: state.tests?.passed.length ? "verified" : "unverified" };
    const uses = [...new Set(dangling.map(({ user, name }) => `${name} in ${user}`))];
    return {
      objection: `These refer to code that is gone: ${someOf(uses, 6)}. Update them.`,
      ifInsisted: "unverified",
    };
  },
};
