import { z } from "zod";
import { costOfCall } from "../../../memory/cost.js";
import { openFailures } from "../../state.js";
import { isTiny } from "../../strength.js";
import type { Attempt } from "../attempts.js";
import { undefinedNames } from "./complaints.js";
import { missingDefinitions } from "./definitions.js";
import { type Doubt, doubtSchema, findDoubts } from "./doubts.js";
import { editsFrom, type LineEdit } from "./line-edits.js";
import { lineView } from "./line-view.js";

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
  cheap: true,
  turns: 40,
  fitness: (model) => model.scorer && (isTiny(model) ? 2 : 0),

  async offer(run, turn) {
    const { graph, model, signal, emit } = run;
    const { scorer } = model;
    const { state, suspect, fileLines } = turn;
    const failures = openFailures(state);
    const view = lineView(graph, suspect, fileLines, { task: state.task, failures }, model.window);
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
      const definitions = undefinedNames(failures).flatMap((name) => missingDefinitions(suspect.path, lines, name));
      doubts = [...findDoubts(view, scored.tokens), ...definitions]
        .sort((a, b) => b.chance - a.chance)
        .slice(0, MOST_DOUBTS);
    }

    const finished = new Map<string, string | undefined>();
    const finish = async (start: string) => {
      if (!finished.has(start) && callsLeft-- > 0) {
        const reply = await scorer.finishLine(preamble + start, LINE_TOKENS, signal);
        run.meter.add(costOfCall(reply.usage, sections));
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
