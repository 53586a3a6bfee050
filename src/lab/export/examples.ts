import type { LogEntry } from "../../memory/log.js";
import { textOf } from "../../model/messages.js";
import type { Message } from "../../model/model.js";
import { repairStepIn } from "../../repair/steps.js";
import type { LoggedEvent } from "../run-events.js";

/** A `weight` of 0 marks a reply that is there as context, and is not to be learned. */
export type Turn = Message & { weight?: 0 };

interface Exchange {
  messages: Message[];
  reply: Message & { role: "assistant" };
}

/** What a reply says, whether or not its reasoning was sent back with it. */
const keyOf = (message: Message) =>
  textOf(message.role === "assistant" ? { ...message, reasoning: "" } : message).trim();

/**
 * The conversations that led to a run's result: its real prompts and replies, less the attempts that were refused or
 * taken back. An episode is one conversation, however many requests it took.
 */
export function conversationsOf(events: LoggedEvent[]): Turn[][] {
  const { kept, informative } = sift(events);
  const good = new Set(kept.map(({ reply }) => keyOf(reply)));
  const conversations = kept.map(({ messages, reply }) => {
    let isDropped = false;
    // What follows a dropped reply is only the complaint about it.
    const history = messages.filter((message) => {
      if (message.role === "assistant") isDropped = !good.has(keyOf(message)) && !informative.has(keyOf(message));
      return !isDropped;
    });
    return [...history, reply].map(
      (message): Turn =>
        message.role === "assistant" && !good.has(keyOf(message)) ? { ...message, weight: 0 } : message,
    );
  });
  const starts = (whole: Turn[], part: Turn[]) =>
    part.every((turn, at) => whole[at] && keyOf(turn) === keyOf(whole[at]));
  return conversations.filter((one, at) => !conversations.slice(at + 1).some((later) => starts(later, one)));
}

/** `informative` holds the replies that were refused in part, and whose other calls later replies may build on. */
function sift(events: LoggedEvent[]) {
  let kept: Exchange[] = [];
  const informative = new Set<string>();
  const asked: Exchange[] = [];
  let messages: Message[] = [];

  const decide = (entry: LogEntry) => {
    const [last, step] = [asked.at(-1), repairStepIn(entry)];
    if (step?.move === "try" && step.outcome === "kept") {
      const { edit } = step.candidate;
      const source = asked.findLast(({ reply }) => edit.form === "reply" && reply.content.trim() === edit.text.trim());
      if (source) kept.push(source);
    } else if (step?.move === "check" && !step.stands) kept = [];
    else if (last && entry.type === "reply" && !entry.slip) kept.push(last);
    else if (last && entry.type === "result" && !entry.isError) informative.add(keyOf(last.reply));
    else if (entry.type === "result" || (entry.type === "verdict" && entry.objection))
      kept = kept.filter((one) => one !== last);
  };

  for (const event of events) {
    if (event.type === "prompt" && !event.subAgent) messages = event.messages;
    else if (event.type === "reply" && !event.subAgent) {
      const { text: content, reasoning, calls } = event;
      asked.push({
        messages,
        reply: { role: "assistant", content, ...(reasoning && { reasoning }), ...(calls?.length && { calls }) },
      });
    } else if (event.type === "step") decide(event.result);
  }
  return { kept, informative };
}
