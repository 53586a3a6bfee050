import { isCallable } from "../graph/calls.js";
import type { Graph } from "../graph/graph.js";
import { findSymbols } from "../graph/lookup.js";
import type { CodeSymbol, Span } from "../graph/symbol.js";
import { someOf } from "../lists.js";
import {
  type EntryOf,
  entriesOf,
  type Handoff,
  hashesSeen,
  type Log,
  lastOf,
  type Passage,
  passageLabel,
  planOf,
  type Sight,
  since,
} from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import type { Model } from "../model/model.js";
import { recordingRanking } from "../search/rankings.js";
import { type Ranked, search } from "../search/search.js";
import type { Failure, Trace } from "../verify/report.js";
import { readText } from "../workspace/files.js";
import { fingerprint } from "../workspace/fingerprint.js";
import { isWithin } from "../workspace/grep.js";
import { clip, firstLines, oneLine } from "./clip.js";
import { condense } from "./condense.js";
import { showEarlierTurns } from "./earlier-turns.js";
import { showFailures } from "./failures.js";
import { type View, viewSymbol } from "./file-view.js";
import { type Recollection, showFindings, withFindings } from "./findings.js";
import { houseRules, showSkills } from "./guidance.js";
import { showHandoffs } from "./handoff.js";
import { drawMap } from "./map/map.js";
import { type Pack, type PackOptions, packContext, packRanked } from "./pack.js";
import { episodeOf, textInView, textOf, tokensOf } from "./prompt.js";
import { joinSights, openSource, sightOf } from "./source.js";
import { measure, paragraphs } from "./wording.js";
import { workingSet } from "./working-set.js";

/** What the first message of an episode is made from. */
export interface Situation extends Recollection {
  /** The whole conversation, and the part of it that is this run's. */
  conversation: Log;
  log: Log;
  model: Model;
  search: PackOptions;
  scope?: string;
  /** The files and symbols that the user pointed at. */
  mentions: readonly string[];
  /** Lines that follow the task. */
  guidance: string;
  /** What these failing tests execute. */
  trace(failures: Failure[]): Promise<Trace[]>;
}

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
  code: { share: 0.18, least: 1100, most: 12_000 },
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

const MOST_RANKED = 30;
const MOST_SUSPECTS = 8;
/** Code that is this much less likely than the best is not worth reading unasked. */
const LEAST_CHANCE = 0.05;
const DEFINITIONS = { users: 4, lines: 16, share: 0.3 };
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
  const map = !reply && !now.search.fills && (await drawMap(graph, budget("map"), [])).text;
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
    earlier: showEarlierTurns(conversation.slice(0, -log.length), budget("earlier")),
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
  if (now.mentions.length > 0) await now.refresh();
  const views: View[] = [];
  for (const symbol of now.mentions.flatMap((name) => findSymbols(graph, name).slice(-1))) {
    const source = await openSource(graph.tree, symbol.path);
    const reader = { budget: budget / now.mentions.length, inView: textInView(conversation), focus: taskOf(now.log) };
    if (source) views.push(viewSymbol(source, symbol, reader));
  }
  const text = paragraphs(
    changed.length > 0 && `Changed since you saw them: ${someOf(changed, MOST_RANKED)}`,
    ...views.map((view) => view.text),
    showFailures(graph, failures, budget / 2),
    now.guidance,
  );
  return text ? { type: "note", text, ...joinSights(views) } : undefined;
}

/** The user's words in a run. */
export const taskOf = (log: Log) => paragraphs(...entriesOf(log, "user").map(({ text }) => text));

/** The last reply and all that followed it. Before the first, what the harness has had to say. */
function lastStep(log: Log): Log {
  const at = log.findLastIndex(({ type }) => type === "reply");
  return at < 0 ? entriesOf(log, "note") : log.slice(at);
}

interface Needs {
  failures: Failure[];
  inView: string;
  budget: number;
  isFirst: boolean;
}

type Code = Required<Sight> & Pick<EntryOf<"reset">, "text" | "suspects" | "dropped">;

async function codeFor(now: Situation, { failures, isFirst, ...wishes }: Needs): Promise<Code> {
  const { graph, conversation, log } = now;
  const isNewFailure = since(log, "reset").some((entry) => "failures" in entry && entry.failures?.length);
  // Ranking takes a fresh index and a good part of a second, so it waits for something new to rank by.
  if (!isFirst && !isNewFailure && !now.search.rank) return workingSet(graph.tree, conversation, wishes);

  await now.refresh();
  const task = paragraphs(taskOf(log), ...now.mentions);
  const query = await withFindings(now, {
    task,
    failures,
    traces: await now.trace(failures),
    seen: seenIn(graph, conversation),
  });
  const options = {
    ...now.search,
    ...recordingRanking(graph.tree, now.runId, log.length),
    within: (path: string) => isWithin(path, now.scope ?? ""),
  };
  const packed = async ({ text, items }: Pack) => ({
    text: text.trimEnd(),
    ...(await sightOfSpans(graph, items, "ranked")),
  });
  // A policy with an order of its own takes the place of the working set.
  if (now.search.rank) return packed(await packContext(graph, query, wishes.budget, options));

  const ranked = await search(graph, query, { ...options, top: MOST_RANKED });
  const named = new Set(task.match(/(?<=`)[\w.]+(?=`|\()/g)?.map((name) => name.replace(/^.*\./, "")));
  const least = LEAST_CHANCE * (ranked[0]?.score ?? 0);
  const best = ranked.flatMap((one) =>
    named.has(one.name.replace(/^.*\./, ""))
      ? { ...one, score: Math.max(one.score, 2 * least) }
      : one.score >= least
        ? one
        : [],
  );
  const likely = withDefinitions(graph, best);
  const mentioned = now.mentions
    .flatMap((name) => findSymbols(graph, name).slice(-1))
    .map((symbol) => ({ ...symbol, score: 1 }));
  const suspects: NonNullable<Code["suspects"]> = [];
  for (const symbol of [...mentioned, ...likely.slice(0, MOST_SUSPECTS)]) {
    const { passages } = await sightOfSpans(graph, [symbol], "ranked");
    suspects.push(...passages.map((passage) => ({ ...passage, chance: Math.round(symbol.score * 1000) / 1000 })));
  }
  const isAtHand = mentioned.length > 0 || conversation.some(({ type }) => type === "reply");
  const code = isAtHand
    ? await workingSet(graph.tree, conversation, { ...wishes, suspects })
    : await packed(packRanked(graph, query, likely, wishes.budget, now.search.weighLines?.(graph, query)));
  return { ...code, suspects };
}

/** The symbols, and then the short types and constants that the best of them use, without which they cannot be changed. */
function withDefinitions(graph: Graph, ranked: readonly Ranked[]): Ranked[] {
  const all = new Map(ranked.map((symbol) => [symbol.id, symbol]));
  for (const { id, score } of ranked.slice(0, DEFINITIONS.users)) {
    const around = [
      ...graph.edgesFrom(id).map((edge) => (edge.guessed ? undefined : edge.target)),
      ...graph.edgesTo(id).map((edge) => (edge.kind === "contains" ? edge.source : undefined)),
    ];
    for (const symbol of around.flatMap((other) =>
      other === undefined || all.has(other) ? [] : (graph.symbol(other) ?? []),
    )) {
      const isShort = symbol.endLine - symbol.startLine < DEFINITIONS.lines;
      if (isShort && !isCallable(symbol) && symbol.kind !== "module")
        all.set(symbol.id, { ...symbol, score: score * DEFINITIONS.share });
    }
  }
  return [...all.values()];
}

async function sightOfSpans({ tree }: Graph, spans: readonly Span[], by: Passage["by"]): Promise<Required<Sight>> {
  const sights: Sight[] = [];
  for (const { path, startLine, endLine } of spans) {
    const source = await openSource(tree, path);
    if (source) sights.push(sightOf(source, [[startLine, endLine]], by));
  }
  return joinSights(sights);
}

/** The symbols that the model has read or changed, latest first. */
function seenIn(graph: Graph, log: Log): CodeSymbol[] {
  const passages = entriesOf(log, "result").flatMap(({ passages = [] }) =>
    passages.filter(({ by }) => by === "read" || by === "edit"),
  );
  const labels = new Set(passages.reverse().map(passageLabel));
  return [...labels].slice(0, MOST_RANKED).flatMap((label) => findSymbols(graph, label).slice(-1));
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
