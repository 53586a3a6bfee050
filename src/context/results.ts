import { entriesOf, lastOf, type Sight, since } from "../memory/log.js";
import { storeOutput } from "../memory/outputs.js";
import { estimateTokens } from "../model/estimate.js";
import { listFiles } from "../workspace/listing.js";
import { houseRules } from "./guidance.js";
import type { OutputReader } from "./output/output.js";
import { pageOf } from "./output/pages.js";
import { textInView, tokensOf } from "./prompt.js";
import { budgetOf } from "./reset.js";
import { type Situation, taskOf } from "./situation.js";

/** For the results of all the calls in one reply. */
const RESULTS = { share: 0.25, most: 12_000, least: 150 };
/** Tools fit their output to the budget by an estimate, which may be a little off. */
const SLACK = 1.2;
/** A pointer to a shorter result would save nothing. */
const LEAST_REPEAT = 400;
const REPEATED = "The same as the result above.";
const RECENT = { entries: 40, files: 4 };

/** For the next call: what is left of the step's room, less some for each of the `calls` that still wait. */
export function resultBudget({ log, model }: Situation, calls: number): number {
  const spent = entriesOf(since(log, "reply"), "result").reduce((sum, result) => sum + tokensOf(result), 0);
  const room = Math.min(RESULTS.most, model.window * RESULTS.share) * (spent > 0 || calls > 1 ? SLACK : 1) - spent;
  return Math.floor(Math.max(RESULTS.least, room / (1 + (calls - 1) / 2)));
}

/** What the model that made this call has before it, and is after. */
export function readerFor(
  { conversation, log, graph: { tree }, runId }: Situation,
  call: { verb: string; argument: string },
  budget: number,
): OutputReader {
  const reply = lastOf(log, "reply");
  const before = entriesOf(log, "result").slice(-2);
  // A model that asks a third time in a row has not found what it was pointed to.
  const insists = before.filter(({ verb, argument }) => verb === call.verb && argument === call.argument).length === 2;
  const touched = conversation.slice(-RECENT.entries).flatMap((entry) => ("passages" in entry && entry.passages) || []);
  const paths = new Set(touched.reverse().map(({ path }) => path));
  let listed: Set<string> | undefined;
  return {
    tree,
    budget,
    inView: insists ? "" : textInView(conversation),
    focus: [reply?.reasoning, reply?.text, taskOf(log)].join("\n"),
    recent: [...paths].slice(0, RECENT.files),
    isOpen(path) {
      if (paths.has(path)) return true;
      listed ??= new Set(listFiles(tree).files);
      return listed.has(path);
    },
    store: (text) => storeOutput(tree, runId, text),
  };
}

/** A result as it enters the prompt: a pointer if it is there already, and its first page if it is too long. */
export function fitResult(text: string, { budget, inView, store }: OutputReader): string {
  if (text.length > LEAST_REPEAT && inView?.includes(text)) return REPEATED;
  return estimateTokens(text) > budget * SLACK ? pageOf(text, store(text), budget) : text;
}

/** The rules of a package that a call has just led into. The prompt cannot gain them at its start without being read again. */
export function newRules({ conversation, graph, model }: Situation, { passages = [] }: Sight): string {
  const paths = passages.flatMap(({ path, by }) => (by === "read" || by === "edit" ? path : []));
  if (paths.length === 0) return "";
  return houseRules(graph.tree, [...new Set(paths)], budgetOf("rules", model.window), textInView(conversation));
}
