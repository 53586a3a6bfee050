import { clip } from "../context/clip.js";
import { condense } from "../context/condense.js";
import { textOf } from "../context/excerpt.js";
import { fillWith } from "../context/pack.js";
import { neighbours, showFailure, showSuspect } from "../context/suspect.js";
import { nothingFits } from "../context/window.js";
import { failureText, fenced, measure, paragraphs } from "../context/wording.js";
import type { Span } from "../graph/symbol.js";
import { estimateTokens } from "../model/estimate.js";
import type { Message } from "../model/model.js";
import type { Attempt, Offer, RepairContext, RepairRequest, Turn } from "./attempt.js";

/** It never varies, so that a server's prompt cache holds. */
export const REWRITE_INSTRUCTIONS = `You work on a large repository, one piece of code at a time. You are given a task and the piece most likely to need the change.

Reply with that piece, corrected, in one code fence.
- Write all of it. Never shorten it with "..." or a comment.
- Change only what the task needs, and fix the cause, not the test.
- New imports and helper functions go in the same fence.
- If nothing in this piece needs to change, reply only ELSEWHERE, then the name of the function that does, if you can tell.`;

const ELSEWHERE = /^\W*ELSEWHERE\b\W*([\w./:$-]*\w)?/;

/** Each part's share of the window, and the most that it is worth waiting for. The reply needs the code's share again. */
const PARTS = {
  earlier: { share: 0.05, most: 400 },
  task: { share: 0.17, most: 4000 },
  failure: { share: 0.13, most: 900 },
  rules: { share: 0.06, most: 800 },
  memory: { share: 0.05, most: 400 },
  neighbours: { share: 0.05, most: 400 },
  code: { share: 0.25, most: 2000 },
};
/** For a policy that fills the window: what a usual task, failure, suspect and reply leave of it. */
const FILL_SHARE = 0.5;
/** Each retry after a prompt proves too large shows this much of the one before. */
const SHRINK = 0.7;
const SMALLEST_SCALE = 0.15;
const TURNS_PER_SUSPECT = 4;
const TEMPERATURES = { first: 0.2, again: 0.8 };
/** Small models go on to explain themselves at length; this much prose after a closed fence ends the reply. */
const TRAILING_PROSE = 240;

/** Shows one unit with the failure and its neighbours' signatures, and asks for it rewritten. */
export const rewrite: Attempt = {
  name: "rewrite",
  turns: 16,
  fitness: () => 1,

  offer: async (run, turn) => (await askForRewrite(run, turn)) ?? { edits: [], spent: true },
};

/** The control for measurements: the same request, until a rewrite passes or a limit ends the run. */
export const resample: Attempt = {
  ...{ ...rewrite, name: "resample", turns: Infinity },
  async offer(run, turn) {
    const offer = await askForRewrite(run, turn);
    return { edits: offer?.edits ?? [], spent: !offer };
  },
};

/** Undefined if there is nothing to ask about. */
async function askForRewrite(run: RepairContext, turn: Turn): Promise<Offer | undefined> {
  for (let scale = 1; scale >= SMALLEST_SCALE; scale *= SHRINK) {
    const request = await compose(run, turn, scale);
    if (!request) return undefined;
    const reply = await run.ask(request);
    if (!reply) continue;
    const declined = ELSEWHERE.exec(reply.text);
    if (declined) return { edits: [], spent: true, elsewhere: declined[1] };
    const cutOff = reply.finish === "length";
    const edit = { form: "reply", text: reply.text, cutOff, region: request.region } as const;
    return { edits: [edit], spent: turn.earlier + 1 >= TURNS_PER_SUSPECT };
  }
  throw nothingFits(run.model);
}

/** Undefined if not one line of the suspect fits. */
async function compose(
  run: RepairContext,
  turn: Turn,
  scale: number,
): Promise<(RepairRequest & { region?: Span }) | undefined> {
  const { graph, model, settings } = run;
  const { round, failures, suspect, fileLines } = turn;
  const { mend } = round;
  const room = model.window - estimateTokens(REWRITE_INSTRUCTIONS);
  const budget = (part: keyof typeof PARTS) => scale * Math.min(PARTS[part].share * room, PARTS[part].most);
  const failure = failures.find(({ test }) => test === suspect.test) ?? failures[0];

  // A reply that was cut off is asked for again over a smaller piece.
  const wasCutOff = mend?.candidate.edit.form === "reply" && mend.candidate.edit.cutOff;
  const codeBudget = budget("code") * (wasCutOff ? 0.5 : 1);
  const { lines, isWhole } = showSuspect(fileLines, suspect, { task: run.task(), failures }, codeBudget);
  const [startLine, endLine] = [lines[0]?.number, lines.at(-1)?.number];
  if (startLine === undefined) return undefined;
  const code = textOf(lines);
  const { fills } = run.search;
  const { earlier, rules, memory } = await run.briefing(suspect, budget);
  // The same for every suspect, so that the server's cache holds it.
  const retained = fills && fillWith(graph, round.suspects ?? [], fills, scale * room * FILL_SHARE).text;
  const nearby = fills ? [] : neighbours(graph, suspect, budget("neighbours"));
  const parts = {
    earlier,
    task: `Task: ${condense(run.task(), budget("task"))}`,
    rules,
    map: retained && `From the repository, for reference:\n${retained}`,
    memory: memory && `Known from earlier work:\n${memory}`,
    failure: failure && failureText(showFailure(graph, failure, budget("failure"))),
    neighbours: nearby.length > 0 && `Defined nearby, for reference:\n${nearby.join("\n")}`,
    code: askAbout(suspect, code, isWhole),
  };
  const first = paragraphs(...Object.values(parts));

  const messages: Message[] = [{ role: "system", content: REWRITE_INSTRUCTIONS }];
  const reason = mend && clip(mend.reason, budget("failure") / 2);
  // The episode goes on only if the first prompt can stay as it was, which is what keeps it in the server's cache.
  if (reason && mend.candidate.edit.form === "reply" && settings.reset === "budget" && scale === 1 && !wasCutOff) {
    const again = `That edit was taken back, because ${reason}\n\nWrite the whole piece again, with that put right.`;
    messages.push(user(first), { role: "assistant", content: mend.candidate.edit.text }, user(again));
  } else messages.push(user(paragraphs(first, reason && `An earlier edit was taken back, because ${reason}`)));

  const region = isWhole ? undefined : { path: suspect.path, startLine, endLine: endLine ?? startLine };
  const replies = messages.find(({ role }) => role === "assistant")?.content;
  const least = estimateTokens(code) + 80;
  return {
    messages,
    sections: measure({ instructions: REWRITE_INSTRUCTIONS, ...parts, replies, results: reason }),
    replyTokens: { least, most: 2 * least + 600 },
    temperature: turn.earlier === 0 ? TEMPERATURES.first : TEMPERATURES.again,
    seed: run.stepNumber() - 1,
    isComplete: (written) => proseAfterCode(written) > TRAILING_PROSE,
    region,
  };
}

const user = (content: string): Message => ({ role: "user", content });

export function askAbout({ path, name }: { path: string; name: string }, code: string, isWhole: boolean): string {
  const order = isWhole ? `the corrected ${name}` : "what should replace exactly these lines, with their indentation";
  return `${isWhole ? name : `Some lines of ${name}`}, in ${path}:\n${fenced(code, path)}\n\nWrite ${order}.`;
}

/** How many characters follow the last fence, if every fence is closed. */
function proseAfterCode(text: string): number {
  const [opening] = /^ *`{3,}/m.exec(text) ?? [];
  if (!opening) return 0;
  const fences = [...text.matchAll(new RegExp(`^${opening}`, "gm"))];
  const rest = text.slice(fences.at(-1)?.index);
  // A fence that names a language opens, even if the one before it was never closed.
  return fences.length % 2 === 0 && !/^ *`+\w/.test(rest) ? rest.length : 0;
}
