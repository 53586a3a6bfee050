import { z } from "zod";
import { type Line, textOf } from "../../../context/excerpt.js";
import { crashLines, neighbours, showSuspect } from "../../../context/suspect.js";
import { languageOf } from "../../../graph/parse.js";
import { costOfCall } from "../../cost.js";
import type { Run } from "../../run-context.js";
import { openFailures } from "../../state.js";
import { isTiny } from "../../strength.js";
import type { Attempt, Turn } from "../attempts.js";
import { linePreamble } from "../prompts.js";
import { type Doubt, doubtSchema, findDoubts } from "./doubts.js";
import { editsFrom, type LineEdit } from "./line-edits.js";

const CODE_TOKENS = 1000;
const NEIGHBOUR_TOKENS = 100;
const LINE_TOKENS = 40;
const DOUBTS_PER_TURN = 10;
const MOST_DOUBTS = 50;
/** What a line gains, in nats: for being where a test crashed, and for being run by failing tests alone. */
const BONUS = { crash: 3, suspicion: 3, besideRun: -2 };

const memoSchema = z.object({ text: z.string(), doubts: z.array(doubtSchema) });

/**
 * Reads the suspect as plain text, and rewrites from the tokens that the model finds least likely, on lines that
 * the failing tests run. It cannot make a change of several lines.
 */
export const lineRepair: Attempt = {
  name: "line repair",
  cheap: true,
  turns: 20,
  fade: 1.5,
  fitness: (model) => model.scorer && (isTiny(model) ? 2 : 0),

  async offer(run, turn) {
    const { model, signal, emit } = run;
    const { scorer } = model;
    const view = look(run, turn);
    if (!scorer || !view) return { edits: [], spent: true };
    const { preamble, lines, text } = view;
    const messages = [{ role: "user" as const, content: preamble + text }];
    const tokens = await model.countTokens(messages);
    if (tokens + 2 * LINE_TOKENS > model.window) return { edits: [], spent: true };
    const sections = { code: tokens };
    emit({ type: "prompt", messages, tokens, window: model.window, sections });
    run.meter.add({ episodes: 1 });

    let { callsLeft } = turn;
    const remembered = memoSchema.safeParse(turn.memo).data;
    let doubts = remembered?.text === text ? remembered.doubts : undefined;
    if (!doubts) {
      callsLeft--;
      const scored = await scorer.score(preamble, `${text}\n`, signal);
      run.meter.add(costOfCall(scored.usage, sections));
      doubts = findDoubts(lines, scored.tokens, lineInterest(turn, view.comment)).slice(0, MOST_DOUBTS);
    }

    const batch = doubts.slice(0, DOUBTS_PER_TURN);
    const found = new Map<Doubt, LineEdit[]>();
    // From the end backwards, each prefix is already in the model's cache.
    for (const doubt of batch.toSorted((a, b) => b.offset - a.offset)) {
      const finishLine = async (written: string) => {
        if (callsLeft-- <= 0) return undefined;
        const reply = await scorer.finishLine(preamble + text.slice(0, doubt.offset) + written, LINE_TOKENS, signal);
        run.meter.add(costOfCall(reply.usage, sections));
        return reply.finish === "stop" ? reply.text : undefined;
      };
      found.set(doubt, await editsFrom(lines, doubt, finishLine));
    }

    const { path } = turn.suspect;
    const distinct = new Map(batch.flatMap((doubt) => found.get(doubt) ?? []).map((one) => [JSON.stringify(one), one]));
    const edits = [...distinct.values()].map(({ number, lines: replacement }) => ({
      form: "lines" as const,
      span: { path, startLine: number, endLine: number },
      lines: replacement,
    }));
    const left = doubts.slice(batch.length);
    return { edits, spent: left.length === 0, memo: { text, doubts: left } };
  },
};

/** What the model reads; undefined if the suspect is not code. */
function look({ graph, model }: Run, { state, suspect, fileLines }: Turn) {
  const comment = languageOf(suspect.path)?.lineComment;
  if (!comment || suspect.kind === "section") return undefined;
  const query = { task: state.task, failures: openFailures(state) };
  const { lines } = showSuspect(fileLines, suspect, query, Math.min(CODE_TOKENS, model.window / 2));
  if (lines.length === 0) return undefined;
  const preamble = linePreamble(comment, suspect.path, neighbours(graph, suspect, NEIGHBOUR_TOKENS));
  return { comment, preamble, lines, text: textOf(lines) };
}

function lineInterest({ state, suspect, fileLines }: Turn, comment: string) {
  const ran = new Map(suspect.ran);
  const most = Math.max(...ran.values());
  const crashed = crashLines(suspect, openFailures(state));
  const bonusFor = (line: number) => {
    const suspicion = ran.get(line);
    return suspicion === undefined ? undefined : BONUS.suspicion * (suspicion / most - 1);
  };
  const isCode = (line: number) => !["", comment].includes(fileLines[line - 1]?.trim().slice(0, comment.length) ?? "");

  return ({ number, text }: Line, column: number): number | undefined => {
    if (number === undefined) return undefined;
    // Of a comment only the start matters: a missing line may belong there.
    const commentAt = text.search(new RegExp(`(^|\\s)${comment}`));
    if (commentAt >= 0 && column > commentAt) return undefined;
    const crash = crashed.has(number) ? BONUS.crash : 0;
    if (ran.size === 0) return crash;
    const own = bonusFor(number);
    if (own !== undefined) return own + crash;

    // Tracers skip `else`, signatures and parts of long statements, and a missing line was never run.
    const [before, after] = [-1, 1].map((step) => {
      let line = number + step;
      while (line >= suspect.startLine && line <= suspect.endLine && !isCode(line)) line += step;
      return bonusFor(line);
    });
    const beside = before ?? after;
    return beside === undefined ? undefined : beside + BONUS.besideRun;
  };
}
