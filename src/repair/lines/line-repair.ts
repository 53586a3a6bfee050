import { z } from "zod";
import { textOf } from "../../context/excerpt.js";
import { neighbours, showSuspect } from "../../context/suspect.js";
import type { Graph } from "../../graph/graph.js";
import { languageOf } from "../../graph/parse.js";
import { costOfCall } from "../../memory/cost.js";
import { lineClues } from "../../search/line-clues.js";
import { blamedWords, undefinedNames } from "../../verify/complaints.js";
import type { Failure } from "../../verify/report.js";
import { type Attempt, isTiny } from "../attempt.js";
import type { Suspect } from "../steps.js";
import { missingDefinitions } from "./definitions.js";
import { type Doubt, doubtSchema, findDoubts } from "./doubts.js";
import { editsFrom, type LineEdit } from "./edits.js";

const CODE_TOKENS = 1000;
const NEIGHBOUR_TOKENS = 100;
const LINE_TOKENS = 40;
const DOUBTS_PER_TURN = 8;
const MOST_DOUBTS = 120;
/** Reading a new suspect and trying its first doubts finds as many repairs a second as a turn with this chance does. */
const UNREAD_CHANCE = 0.2;

const memoSchema = z.object({ text: z.string(), doubts: z.array(doubtSchema) });

/**
 * Reads the suspect as plain text, and rewrites from the tokens that the model finds least likely, on lines that
 * the failing tests run. It cannot make a change of several lines.
 */
export const lineRepair: Attempt = {
  name: "line repair",
  turns: 40,
  fitness: (model) => model.scorer && (isTiny(model) ? 2 : 0),

  async offer(run, turn) {
    const { graph, model, signal, emit } = run;
    const { scorer } = model;
    const { failures, suspect, fileLines } = turn;
    const view = lineView(graph, suspect, fileLines, { task: run.task(), failures }, model.window);
    if (!scorer || !view) return { edits: [], spent: true };
    const { preamble, lines, text } = view;
    const messages = [{ role: "user" as const, content: preamble + text }];
    const tokens = await model.countTokens(messages);
    if (tokens + 2 * LINE_TOKENS > model.window) return { edits: [], spent: true };
    const sections = { code: tokens };
    emit({ type: "prompt", messages, tokens, window: model.window, sections });
    run.spend({ episodes: 1 });

    let callsLeft = run.callsLeft();
    const remembered = memoSchema.safeParse(turn.memo).data;
    let doubts = remembered?.text === text ? remembered.doubts : undefined;
    if (!doubts) {
      callsLeft--;
      const scored = await scorer.score(preamble, `${text}\n`, signal);
      run.spend(costOfCall(scored.usage, sections));
      const definitions = undefinedNames(failures).flatMap((name) => missingDefinitions(suspect.path, lines, name));
      doubts = [...findDoubts(view, scored.tokens), ...definitions]
        .sort((a, b) => b.chance - a.chance)
        .slice(0, MOST_DOUBTS);
    }

    const finished = new Map<string, string | undefined>();
    const finish = async (start: string) => {
      if (!finished.has(start) && callsLeft-- > 0) {
        const reply = await scorer.finishLine(preamble + start, LINE_TOKENS, signal);
        run.spend(costOfCall(reply.usage, sections));
        finished.set(start, reply.finish === "stop" ? reply.text : undefined);
      }
      return finished.get(start);
    };
    const batch = doubts.slice(0, DOUBTS_PER_TURN);
    const found = new Map<Doubt, LineEdit[]>();
    // From the end backwards, each prefix is already in the model's cache.
    for (const doubt of batch.toSorted((a, b) => b.offset - a.offset)) {
      found.set(doubt, await editsFrom(lines, doubt, (written) => finish(text.slice(0, doubt.offset) + written)));
    }

    const distinct = new Map(batch.flatMap((doubt) => found.get(doubt) ?? []).map((one) => [JSON.stringify(one), one]));
    const edits = [...distinct.values()].map(({ number, lines: replacement }) => ({
      form: "lines" as const,
      span: { path: suspect.path, startLine: number, endLine: number },
      lines: replacement,
    }));
    const left = doubts.slice(batch.length);
    const promise = left.slice(0, DOUBTS_PER_TURN).reduce((sum, { chance }) => sum + chance, 0) / UNREAD_CHANCE;
    return { edits, spent: left.length === 0, promise, memo: { text, doubts: left } };
  },
};

/** What the model reads in line repair; undefined if the suspect is not code. */
export function lineView(
  graph: Graph,
  suspect: Suspect,
  fileLines: string[],
  query: { task: string; failures: Failure[] },
  window: number,
) {
  const comment = languageOf(suspect.path)?.lineComment;
  if (!comment || suspect.kind === "section") return undefined;
  const cluesOf = lineClues(suspect, query.failures, fileLines, comment);
  const shown = showSuspect(fileLines, suspect, query, Math.min(CODE_TOKENS, window / 2)).lines;
  // The model reads forwards, so what follows the last line that may be the fault would tell it nothing.
  const lines = shown.slice(0, shown.findLastIndex(({ number }) => number !== undefined && cluesOf(number)) + 1);
  if (lines.length === 0) return undefined;
  const preamble = `${[suspect.path, ...neighbours(graph, suspect, NEIGHBOUR_TOKENS)].map((line) => `${comment} ${line}\n`).join("")}\n`;
  return { preamble, text: textOf(lines), lines, fileLines, comment, cluesOf, blamed: blamedWords(query.failures) };
}
