import { isTestPath } from "../../graph/test-paths.js";
import type { Route } from "../routes.js";

export const feature: Route = {
  name: "feature",
  cue: /^(add|implement|create|build|write|support|introduce|allow|enable|extend|expose|provide|port|feat(ure)?)\b/i,
  instructions:
    "Build the feature, in the style of the code around it, and add tests for it. Open code before you edit it.",
  changes: true,
  suitsHarness: false,
  async prove({ changes, added, fixed }) {
    if (changes.every(({ path }) => isTestPath(path)))
      return { objection: "Only tests have changed. Build the feature itself." };
    if (added.length + fixed.length > 0) return { status: "verified" };
    return { objection: "No new test covers this. Add one, or if none can, say done again.", ifInsisted: "unverified" };
  },
};
