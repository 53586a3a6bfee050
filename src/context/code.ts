import { isCallable } from "../graph/calls.js";
import type { Graph } from "../graph/graph.js";
import { findSymbols } from "../graph/lookup.js";
import type { CodeSymbol, Span } from "../graph/symbol.js";
import { type EntryOf, entriesOf, type Log, type Passage, passageLabel, type Sight, since } from "../memory/log.js";
import { recordingRanking } from "../search/rankings.js";
import { type Ranked, search } from "../search/search.js";
import type { Failure } from "../verify/report.js";
import { isWithin } from "../workspace/grep.js";
import { withFindings } from "./findings.js";
import { type Pack, packContext, packRanked } from "./pack.js";
import { type Situation, taskOf } from "./situation.js";
import { joinSights, openSource, sightOf } from "./source.js";
import { paragraphs } from "./wording.js";
import { workingSet } from "./working-set.js";

const MOST_RANKED = 30;
const MOST_SUSPECTS = 8;
/** Code that is this much less likely than the best is not worth reading unasked. */
const LEAST_CHANCE = 0.05;
/** Coverage can make the ranker too sure of one place, so with a failing test this many are kept whatever their chance. */
const FEWEST_FOR_FAILURE = 5;
const DEFINITIONS = { users: 4, lines: 16, share: 0.3 };

interface Needs {
  failures: Failure[];
  inView: string;
  budget: number;
  isFirst: boolean;
}

type Code = Required<Sight> & Pick<EntryOf<"reset">, "text" | "suspects" | "dropped"> & { isRanked?: boolean };

/** The code for the first message of an episode: what the model is working on, and what ranks highest. */
export async function codeFor(now: Situation, { failures, isFirst, ...wishes }: Needs): Promise<Code> {
  const { graph, conversation, log } = now;
  const isNewFailure = since(log, "reset").some((entry) => "failures" in entry && entry.failures?.length);
  // Ranking takes a fresh index and a good part of a second, so it waits for something new to rank by.
  if (!isFirst && !isNewFailure && !now.search.rank) return workingSet(graph.tree, conversation, wishes);
  const mentioned = (await mentionedCode(now)).map((symbol) => ({ ...symbol, score: 1 }));
  // The model can read and grep while a large tree is being indexed.
  if (!now.search.rank && !(await now.isIndexed()))
    return workingSet(graph.tree, conversation, { ...wishes, suspects: await suspectsOf(graph, mentioned) });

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
    isRanked: true,
    ...(await sightOfSpans(graph, items, "ranked")),
  });
  // A policy with an order of its own takes the place of the working set.
  if (now.search.rank) return packed(await packContext(graph, query, wishes.budget, options));

  const ranked = await search(graph, query, { ...options, top: MOST_RANKED });
  const named = new Set(task.match(/(?<=`)[\w.]+(?=`|\()/g)?.map((name) => name.replace(/^.*\./, "")));
  const least = LEAST_CHANCE * (ranked[0]?.score ?? 0);
  const best = ranked.flatMap((one, at) => {
    const isWanted = named.has(one.name.replace(/^.*\./, "")) || (failures.length > 0 && at < FEWEST_FOR_FAILURE);
    const score = isWanted ? Math.max(one.score, 2 * least) : one.score;
    return score >= least ? { ...one, score } : [];
  });
  const likely = withDefinitions(graph, best);
  const suspects = await suspectsOf(graph, [...mentioned, ...likely.slice(0, MOST_SUSPECTS)]);
  const isAtHand = mentioned.length > 0 || conversation.some(({ type }) => type === "reply");
  const code = isAtHand
    ? await workingSet(graph.tree, conversation, { ...wishes, suspects })
    : await packed(packRanked(graph, query, likely, wishes.budget, now.search.weighLines?.(graph, query)));
  return { ...code, suspects, isRanked: true };
}

/** The files and symbols that the user pointed at. */
export async function mentionedCode({ mentions, graphFor }: Situation): Promise<CodeSymbol[]> {
  const found = [];
  for (const name of mentions) found.push(...findSymbols(await graphFor(name), name).slice(-1));
  return found;
}

async function suspectsOf(graph: Graph, symbols: readonly Ranked[]) {
  const suspects: NonNullable<Code["suspects"]> = [];
  for (const symbol of symbols) {
    const { passages } = await sightOfSpans(graph, [symbol], "ranked");
    suspects.push(...passages.map((passage) => ({ ...passage, chance: Math.round(symbol.score * 1000) / 1000 })));
  }
  return suspects;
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
