import { KeyholeError } from "../errors.js";
import type { Sections } from "../memory/cost.js";
import { type EntryOf, type Handoff, type Log, planOf, since } from "../memory/log.js";
import type { Message, Model, ToolDefinition } from "../model/model.js";
import { redact } from "../secrets.js";
import type { Failure } from "../verify/report.js";
import { type Dialect, episodeOf, messagesOf, sectionsOf } from "./prompt.js";
import { resetEntry } from "./reset.js";
import type { Situation } from "./situation.js";
import { measure } from "./wording.js";

/** What opens every request. It is the same for a whole episode, so that a server's prompt cache holds. */
export interface FixedPrompt {
  system: string;
  /** Absent in the text encoding. */
  tools?: ToolDefinition[];
}

export interface Prompt {
  messages: Message[];
  tools?: ToolDefinition[];
  sections: Sections;
  /** The room that the reply needs, and the most that it may take. */
  replyTokens: { least: number; most: number };
  /** By default, a prompt starts an episode unless it holds an earlier reply. */
  startsEpisode?: boolean;
}

/** Below these, the instructions, a task and a short function do not fit together with the reply. */
export const SMALLEST_WINDOW = { repair: 1024, loop: 2048 };
/** An episode ends when its next prompt would leave less than this for the reply. */
const REPLY_ROOM = { share: 0.125, least: 600, most: 8192 };
const SCALES = [1, 0.7, 0.45, 0.25, 0.1];
/** Up to this window, each item of a plan starts with a clean one. */
const SMALL_WINDOW = 8192;

export function requireUsableWindow(window: number, kind: "input" | "model", least = SMALLEST_WINDOW.repair): void {
  if (window < least)
    throw new KeyholeError(kind, `A window of ${window} tokens is too small. The least that works is ${least}.`);
}

/** The log as the model is to see it. */
export function promptOf(log: Log, { system, tools }: FixedPrompt, { window, replaysReasoning }: Model): Prompt {
  const dialect: Dialect = { encoding: tools ? "native" : "text", replaysReasoning };
  const episode = episodeOf(log);
  const least = Math.min(REPLY_ROOM.most, Math.max(REPLY_ROOM.least, Math.round(window * REPLY_ROOM.share)));
  return {
    messages: [{ role: "system", content: system }, ...messagesOf(episode, dialect)],
    tools,
    sections: { ...measure({ instructions: system + (JSON.stringify(tools) ?? "") }), ...sectionsOf(episode) },
    replyTokens: { least, most: Infinity },
    startsEpisode: !hasReplied(log),
  };
}

/** Whether the model has replied in the open episode. */
export const hasReplied = (log: Log) => since(log, "reset").some(({ type }) => type === "reply");

/** What the model wrote itself holds no secret that it was not shown. */
export function masked(message: Message): Message {
  return message.role === "assistant" ? message : { ...message, content: redact(message.content) };
}

async function fits(log: Log, fixed: FixedPrompt, model: Model): Promise<boolean> {
  const { messages, tools, replyTokens } = promptOf(log, fixed, model);
  return (await model.countTokens(messages.map(masked), tools)) + replyTokens.least <= model.window;
}

/** Why the next request cannot extend the last one, if it cannot. */
export async function resetDue(
  { conversation, log, model, settings }: Situation,
  fixed: FixedPrompt,
): Promise<EntryOf<"reset">["reason"] | undefined> {
  if (episodeOf(conversation).length === 0) return "start";
  const doneIn = (some: Log) => planOf(some).filter(({ done }) => done).length;
  const hasTicked = doneIn(log) > doneIn(log.slice(0, log.findLastIndex(({ type }) => type === "reply") + 1));
  if (hasReplied(conversation)) {
    if (settings.reset === "step") return "step";
    if (hasTicked && doneIn(log) < planOf(log).length && model.window <= SMALL_WINDOW) return "plan";
  }
  return (await fits(conversation, fixed, model)) ? undefined : "full";
}

/** The fullest start of a new episode that fits. */
export async function fittingReset(
  now: Situation,
  fixed: FixedPrompt,
  order: { reason: EntryOf<"reset">["reason"]; handoff?: Handoff; goal: Failure[] },
): Promise<EntryOf<"reset">> {
  const { log, model } = now;
  requireUsableWindow(model.window, "model", SMALLEST_WINDOW.loop);
  // The latest failures that the model has been told of, unless it has edited since.
  const latest = log.findLast(
    (entry) => entry.type === "verdict" || (entry.type === "result" && (entry.failures ?? entry.changed)),
  );
  const failures = latest ? ("failures" in latest && latest.failures) || [] : order.goal;
  for (const scale of SCALES) {
    const reset = await resetEntry(now, { ...order, failures, scale });
    if (await fits([...log, reset], fixed, model)) return reset;
  }
  throw nothingFits(model);
}

export const nothingFits = ({ window }: Model) =>
  new KeyholeError("model", `No prompt fits the model's window of ${window}. Load it with a larger one.`);
