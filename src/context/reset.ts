import { someOf } from "../lists.js";
import { type EntryOf, entriesOf, type Handoff, hashesSeen, type Log, lastOf, planOf } from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import type { Failure } from "../verify/report.js";
import { readText } from "../workspace/files.js";
import { fingerprint } from "../workspace/fingerprint.js";
import { clip, firstLines, oneLine } from "./clip.js";
import { codeFor, mentionedCode } from "./code.js";
import { condense } from "./condense.js";
import { showEarlierTurns, showUndone } from "./earlier-turns.js";
import { showFailures } from "./failures.js";
import { type View, viewSymbol } from "./file-view.js";
import { showFindings } from "./findings.js";
import { houseRules, showSkills } from "./guidance.js";
import { showHandoffs } from "./handoff.js";
import { drawMap } from "./map/map.js";
import { episodeOf, textInView, textOf, tokensOf } from "./prompt.js";
import { type Situation, taskOf } from "./situation.js";
import { joinSights, openSource } from "./source.js";
import { measure, paragraphs } from "./wording.js";

export interface ResetOrder {
  reason: EntryOf<"reset">["reason"];
  handoff?: Handoff;
  /** The failures that the run is working on. */
  failures: Failure[];
  /** Below 1 when a reset of the usual size did not fit. */
  scale: number;
}

/** The tokens that each part may take: a share of the window, but no fewer than `least` and no more than `most`. */
const PARTS = {
  task: { share: 0.25, least: 0, most: 8000 },
  rules: { share: 0.08, least: 0, most: 2500 },
  skills: { share: 0.12, least: 0, most: 3000 },
  earlier: { share: 0.1, least: 0, most: 3000 },
  memory: { share: 0.04, least: 200, most: 900 },
  plan: { share: 0.04, least: 0, most: 600 },
  map: { share: 0.02, least: 120, most: 1200 },
  /** The ranker's code in the first prompt, and the working set in later ones. */
  start: { share: 0.12, least: 600, most: 6000 },
  code: { share: 0.21, least: 1250, most: 12_000 },
  history: { share: 0.04, least: 280, most: 2500 },
  failure: { share: 0.06, least: 300, most: 900 },
  /** The last reply is carried over as it was only if it is this short. Its results always are. */
  reply: { share: 0.045, least: 0, most: 4000 },
  results: { share: 0.3, least: 0, most: 16_000 },
};

export function budgetOf(part: keyof typeof PARTS, window: number): number {
  const { share, least, most } = PARTS[part];
  return Math.min(most, Math.max(least, share * window));
}

const MOST_CHANGED = 30;
const PLAN_ITEM_TOKENS = 40;

/** Starts an episode with no model call. What changes least comes first, so that the server's cache holds for it. */
export async function resetEntry(
  now: Situation,
  { reason, handoff, failures, scale }: ResetOrder,
): Promise<EntryOf<"reset">> {
  const { conversation, log, graph } = now;
  const budget = (part: keyof typeof PARTS) => scale * budgetOf(part, now.model.window);
  const task = taskOf(log);
  const shortTask = condense(task, budget("task"));

  const step = lastStep(log);
  const reply = lastOf(step, "reply");
  const stepText = paragraphs(...step.map(textOf));
  const isCarried =
    reason !== "step" && reply && tokensOf(reply) <= budget("reply") && estimateTokens(stepText) <= budget("results");
  // An edit that is only told of leaves its code to the working set, which shows it once and whole.
  const told = step.map((entry) =>
    textOf(entry.type === "result" ? { ...entry, text: entry.gist ?? entry.text } : entry),
  );
  const results = isCarried ? stepText : clip(paragraphs(...told), budget("results"));
  const code = await codeFor(now, {
    failures,
    inView: results,
    budget: budget(reply ? "code" : "start"),
    isFirst: !reply,
  });
  const map = !reply && !now.search.fills && code.isRanked && (await drawMap(graph, budget("map"), [])).text;
  const handoffs = [
    ...entriesOf(conversation, "reset").flatMap((reset) => reset.handoff ?? []),
    ...(handoff ? [handoff] : []),
  ];
  const history = showHandoffs(handoffs, budget("history"));
  const failure = showFailures(graph, failures, budget("failure"));
  const paths = [...new Set(code.passages.map(({ path }) => path))];

  const parts = {
    task: paragraphs(
      `Task: ${shortTask}`,
      shortTask !== task && "(Shortened. Read @task for all of it.)",
      now.guidance,
    ),
    rules: houseRules(graph.tree, [...paths, ...(now.scope ? [`${now.scope}/`] : [])], budget("rules")),
    skills: showSkills(
      graph.tree,
      entriesOf(conversation, "result").flatMap(({ skill }) => skill ?? []),
      budget("skills"),
      results,
    ),
    earlier: paragraphs(
      showEarlierTurns(conversation.slice(0, -log.length), budget("earlier")),
      showUndone(now.undone),
    ),
    map,
    code:
      code.text &&
      `${reply ? "The code that you are working on, as it is now" : "Code that may matter"}:\n${code.text}`,
    memory: await showFindings(now, task, code.passages, budget("memory")),
    history: history && `Your earlier steps were cleared to make room. ${history}`,
    plan: showPlan(log, budget("plan")),
    failure: failures.every(({ test }) => results.includes(test)) ? "" : failure,
    results: !isCarried && results && (reply ? `The last of those steps:\n${results}` : results),
  };
  return {
    type: "reset",
    text: paragraphs(...Object.values(parts)),
    sections: measure(parts),
    carried: isCarried ? step.length : 0,
    reason,
    handoff,
    passages: code.passages,
    hashes: code.hashes,
    suspects: code.suspects,
    dropped: code.dropped,
  };
}

/** For a message that joins an open episode: the code that it points at, and what has changed under the model. */
export async function followUp(now: Situation, failures: Failure[]): Promise<EntryOf<"note"> | undefined> {
  const { graph, conversation } = now;
  const budget = budgetOf("code", now.model.window);
  const seen = Object.entries(hashesSeen(episodeOf(conversation)));
  const changed = seen.flatMap(([path, hash]) => (hash === fingerprint(readText(graph.tree, path) ?? "") ? [] : path));
  const views: View[] = [];
  for (const symbol of await mentionedCode(now)) {
    const source = await openSource(graph.tree, symbol.path);
    const reader = { budget: budget / now.mentions.length, inView: textInView(conversation), focus: taskOf(now.log) };
    if (source) views.push(viewSymbol(source, symbol, reader));
  }
  const undone = showUndone(now.undone);
  const text = paragraphs(
    !textInView(conversation).includes(undone) && undone,
    changed.length > 0 && `Changed since you saw them: ${someOf(changed, MOST_CHANGED)}`,
    ...views.map((view) => view.text),
    showFailures(graph, failures, budget / 2),
    now.guidance,
  );
  return text ? { type: "note", text, ...joinSights(views) } : undefined;
}

/** The last reply and all that followed it. Before the first, what the harness has had to say. */
function lastStep(log: Log): Log {
  const at = log.findLastIndex(({ type }) => type === "reply");
  return at < 0 ? entriesOf(log, "note") : log.slice(at);
}

function showPlan(log: Log, budget: number): string {
  const plan = planOf(log);
  const open = plan.flatMap(({ text, done }, at) => (done ? [] : `${at + 1}. ${oneLine(text, PLAN_ITEM_TOKENS)}`));
  if (open.length === 0) return plan.length > 0 ? "Every step of your plan is done." : "";
  const shown = firstLines(open, budget);
  const rest = open.length > shown.length ? [`and ${open.length - shown.length} more`] : [];
  return [
    `Your plan, with ${plan.length - open.length} of ${plan.length} steps done. Still to do:`,
    ...shown,
    ...rest,
  ].join("\n");
}
