import { messagesOf } from "../../context/prompt.js";
import type { LogEntry } from "../../memory/log.js";
import type { Message, ToolDefinition } from "../../model/model.js";
import { repairStepIn } from "../../repair/steps.js";
import type { LoggedEvent } from "../run-events.js";

/** A `weight` of 0 marks a reply that is there as context, and is not to be learned. */
export type Turn = Message & { weight?: 0 };

export interface Conversation {
  turns: Turn[];
  tools?: ToolDefinition[];
}

interface Exchange {
  messages: Message[];
  tools?: ToolDefinition[];
  reply: Message & { role: "assistant" };
  /** One of its calls worked, so later replies may build on it even if another was refused. */
  isInformative?: boolean;
}

/** Finds a reply again in later prompts, whether or not its reasoning was sent back with it. */
const keyOf = (message: Message) => (message.role === "assistant" && message.calls?.[0]?.id) || message.content.trim();

/**
 * The conversations that led to a run's result: its real prompts and replies, less the attempts that were refused or
 * taken back. An episode is one conversation, however many requests it took.
 */
export function conversationsOf(events: LoggedEvent[]): Conversation[] {
  const { asked, kept } = sift(events);
  const good = new Map(kept.map(({ reply }) => [keyOf(reply), reply]));
  const useless = new Set(asked.flatMap(({ reply, isInformative }) => (isInformative ? [] : keyOf(reply))));
  const conversations = kept.map(({ messages, tools, reply }) => {
    let isDropped = false;
    const history = messages.flatMap((message): Turn | [] => {
      // What follows a dropped reply is only the complaint about it.
      if (message.role !== "assistant") return isDropped ? [] : message;
      const learned = good.get(keyOf(message));
      isDropped = !learned && useless.has(keyOf(message));
      return isDropped ? [] : (learned ?? { ...message, weight: 0 });
    });
    return { turns: [...history, reply], tools };
  });
  const starts = (whole: Turn[], part: Turn[]) =>
    part.every((turn, at) => whole[at] && keyOf(turn) === keyOf(whole[at]));
  return conversations.filter((one, at) => !conversations.slice(at + 1).some(({ turns }) => starts(turns, one.turns)));
}

/** Every request of a run with its reply, and those that it kept. */
function sift(events: LoggedEvent[]) {
  let kept: Exchange[] = [];
  const asked: Exchange[] = [];
  let prompt: Omit<Exchange, "reply"> = { messages: [] };
  /** The model's latest reply in the loop. `repair` and a handoff ask it things too. */
  let last: Exchange | undefined;

  const decide = (entry: LogEntry) => {
    const step = repairStepIn(entry);
    if (entry.type === "reply") last = asked.at(-1);
    if (step?.move === "try" && step.outcome === "kept") {
      const { edit } = step.candidate;
      const source = asked.findLast(({ reply }) => edit.form === "reply" && reply.content.trim() === edit.text.trim());
      if (source) kept.push(source);
    } else if (step?.move === "check" && !step.stands) kept = [];
    else if (last && entry.type === "reply") {
      const [said] = messagesOf([entry], { encoding: last.tools ? "native" : "text", replaysReasoning: "never" });
      Object.assign(last.reply, said);
      if (!entry.slip) kept.push(last);
    } else if (last && entry.type === "result" && !entry.isError) last.isInformative = true;
    else if (entry.type === "result" || (entry.type === "verdict" && entry.objection))
      kept = kept.filter((one) => one !== last);
  };

  for (const event of events) {
    if (event.type === "prompt" && !event.subAgent) prompt = { messages: event.messages, tools: event.tools };
    else if (event.type === "reply" && !event.subAgent)
      asked.push({ ...prompt, reply: { role: "assistant", content: event.text, reasoning: event.reasoning } });
    else if (event.type === "step") decide(event.result);
  }
  return { asked, kept };
}
