import type { CodeSymbol } from "../graph/symbol.js";
import { type Term, termsOf } from "../graph/words.js";
import type { Failure, Trace } from "../verify/report.js";

/** What is known about a task before any code is read. */
export interface Query {
  task: string;
  failures?: readonly Failure[];
  traces?: readonly Trace[];
  /** By symbol id: how much what is remembered of that symbol bears on the task, from 0 to 1. */
  findings?: ReadonlyMap<number, number>;
  /** The code that the model has read or changed, latest first. */
  seen?: readonly CodeSymbol[];
}

/** A query's text in the parts that are weighed apart. */
export interface QueryText {
  title: string;
  prose: string;
  /** Fenced and indented lines, prompts of a shell or an interpreter, and stack traces. */
  code: string;
  all: string;
}

export type TermWeights = ReadonlyMap<Term, number>;

const TITLE_WEIGHT = 3;
const MOST_QUOTED_FAILURES = 3;
/** A pasted log can be any length, and its middle adds only time. */
const MOST_CHARACTERS = 20_000;
const CODE_LINE = /^(\t| {4}|\s*(>>>|\.\.\.|\$|In \[\d+\]:|File "|at |from \S+ import|import |def |class ))|[;{}]\s*$/;

/** A line of a list of installed versions. */
const VERSION_LINE = /^\W*[\w .()-]{1,40}[:=\s]\W*(v?\d+\.\d+\S*|None)\W*$/;

/** The words of any bug report. Code seldom has them, so their rarity there would make them look telling. */
const REPORT_TERMS = new Set(
  termsOf(`actual actually additional also anyone appear behavior behaviour believe bug cause com comment consider correct
    correctly currently describe description detail doesn don easy else even example expect feature fine fix following get
    github great guess happen happy hello help here hi however https idea incorrect instead issue just know last like look
    make maybe might minimal modified most need nice no not notice now occur only output outcome please possible pr probably
    problem propose really recent reproduce response result same screenshot see seem since solution some something step
    still suggest summary sure thank think traceback try unexpected use version very want way why work wrong`),
);
const REPORT_TERM_WEIGHT = 0.25;

export function textOfQuery({ task, failures = [] }: Query, isBoilerplate = (_line: string) => false): QueryText {
  const ends =
    task.length > MOST_CHARACTERS ? [task.slice(0, MOST_CHARACTERS / 2), task.slice(-MOST_CHARACTERS / 2)] : [task];
  // Issue templates leave their instructions in comments.
  const [title = "", ...body] = ends
    .join("\n")
    .replace(/<!--.*?-->/gs, "")
    .trim()
    .split("\n");
  const prose: string[] = [];
  const code = failures.slice(0, MOST_QUOTED_FAILURES).flatMap(({ test, message }) => [test, message]);
  let isFenced = false;
  for (const line of body) {
    if (/^\s*(```|~~~)[^`]*$/.test(line)) isFenced = !isFenced;
    else if (!VERSION_LINE.test(line) && !isBoilerplate(line))
      (isFenced || CODE_LINE.test(line) ? code : prose).push(line);
  }
  return { title, prose: prose.join("\n"), code: code.join("\n"), all: [title, ...prose, ...code].join("\n") };
}

/** A repeated term counts for more, but not in proportion. */
export function weighTerms(text: string): Map<Term, number> {
  const counts = new Map<Term, number>();
  for (const term of termsOf(text)) counts.set(term, (counts.get(term) ?? 0) + 1);
  const weigh = (term: Term, count: number) =>
    (1 + Math.log(count)) * (REPORT_TERMS.has(term) ? REPORT_TERM_WEIGHT : 1);
  return new Map([...counts].map(([term, count]) => [term, weigh(term, count)]));
}

export function queryTerms({ title, all }: QueryText): TermWeights {
  const weights = weighTerms(all);
  for (const term of new Set(termsOf(title))) weights.set(term, (weights.get(term) ?? 0) * TITLE_WEIGHT);
  return weights;
}
