import type { Graph } from "../graph/graph.js";
import { someOf } from "../lists.js";
import { estimateTokens } from "../model/estimate.js";
import { shortTestName } from "../search/failing-tests.js";
import type { Failure } from "../verify/report.js";
import { oneLine } from "./clip.js";
import { showFailure } from "./suspect.js";
import { failureText, paragraphs } from "./wording.js";

const FAILURE_TOKENS = 250;
const NAME_TOKENS = 30;
const MOST_SHOWN = 3;

/** The first few in full, and the names of the rest. */
export function showFailures(graph: Graph, failures: readonly Failure[], budget: number): string {
  // The cases of one test share their code, so one stands for all.
  const distinct = new Map(failures.toReversed().map((failure) => [shortTestName(failure.test), failure]));
  const count = Math.max(1, Math.min(MOST_SHOWN, Math.floor(budget / FAILURE_TOKENS)));
  const shown = failures.filter((failure) => distinct.get(shortTestName(failure.test)) === failure).slice(0, count);
  const rest = failures.flatMap((failure) => (shown.includes(failure) ? [] : oneLine(failure.test, NAME_TOKENS)));
  const also = rest.length > 0 ? `Also failing: ${someOf(rest, 2)}` : "";
  const each = (budget - estimateTokens(also)) / shown.length;
  return paragraphs(...shown.map((failure) => failureText(showFailure(graph, failure, each))), also);
}
