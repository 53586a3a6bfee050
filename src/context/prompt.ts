import type { Sections } from "../memory/cost.js";
import { type EntryOf, type Log, type LogEntry, lastOf } from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import { parseJson } from "../model/json.js";
import type { Message, Model } from "../model/model.js";
import { oneLine } from "./clip.js";

/** How a model is spoken to. */
export interface Dialect extends Pick<Model, "replaysReasoning"> {
  encoding: EntryOf<"reply">["encoding"];
}

const HEADING_TOKENS = 30;
const INTERRUPTED = "The user interrupted before this had finished.";

/** The entries that the prompt is made of: the last reset, the step that it carried over, and all since. None, if no episode is open. */
export function episodeOf(log: Log): Log {
  const at = log.findLastIndex(({ type }) => type === "reset");
  const reset = log[at];
  if (reset?.type !== "reset" || reset.text === "") return [];
  return [reset, ...log.slice(at - reset.carried, at).filter(({ type }) => type !== "reset"), ...log.slice(at + 1)];
}

/** The messages after the system's. While an episode lasts, each list extends the one before. */
export function messagesOf(episode: Log, { encoding, replaysReasoning }: Dialect): Message[] {
  const messages: Message[] = [];
  let open: EntryOf<"reply">["calls"] = [];
  const closeCalls = () => {
    for (const { id, name } of open.splice(0)) messages.push({ role: "tool", callId: id, name, content: INTERRUPTED });
  };
  // Chat templates want roles to alternate, and drop earlier reasoning at a user's message. So a note joins a result.
  const say = (text: string, joins: Message["role"][]) => {
    closeCalls();
    const last = messages.at(-1);
    if (last && joins.includes(last.role)) last.content += `\n\n${text}`;
    else messages.push({ role: "user", content: text });
  };

  for (const entry of episode) {
    if (entry.type === "reply") {
      closeCalls();
      const isNative = encoding === "native" && entry.encoding === "native";
      open = isNative ? [...entry.calls] : [];
      const written =
        isNative || entry.encoding === "text" ? [] : entry.calls.map((call) => `${call.name} ${call.arguments}`);
      const content = [entry.text, ...written].filter(Boolean).join("\n");
      messages.push({
        role: "assistant",
        content,
        reasoning: entry.reasoning,
        ...(open.length > 0 && { calls: entry.calls }),
      });
      if (entry.slip) say(entry.slip, []);
    } else if (entry.type === "result" && open[0]) {
      messages.push({ role: "tool", callId: entry.callId, name: open[0].name, content: entry.text });
      open.shift();
    } else if (entry.type === "resume") {
      // A prompt that ends with the model's own words asks it to go on writing them.
      const reason = lastOf(episode.slice(0, episode.indexOf(entry)), "verdict")?.reason;
      if (open.length === 0 && messages.at(-1)?.role === "assistant") say(reason ?? "Go on.", []);
    } else {
      const text = textOf(entry);
      if (text) say(text, entry.type === "note" ? ["user", "tool"] : ["user"]);
    }
  }
  closeCalls();

  const turnStart = messages.findLastIndex(({ role }) => role === "user");
  const replayedFrom = { always: 0, turn: turnStart, never: Infinity }[replaysReasoning];
  return messages.map((message, at) => {
    if (message.role !== "assistant" || (message.reasoning && at > replayedFrom)) return message;
    const { reasoning: _, ...rest } = message;
    return rest;
  });
}

/** What an entry says to the model, as plain text. */
export function textOf(entry: LogEntry): string {
  switch (entry.type) {
    case "user":
    case "note":
    case "reset":
      return entry.text;
    case "result":
      return `> ${headingOf(entry)}\n${entry.text}`;
    case "reply":
      return entry.slip ?? "";
    case "verdict":
      return entry.objection ?? "";
    default:
      return "";
  }
}

/** All that the model has been told in this episode, and the code that it has written. */
export function textInView(log: Log): string {
  const written = (entry: LogEntry) =>
    entry.type === "reply" ? entry.calls.flatMap((call) => stringsIn(parseJson(call.arguments))) : [];
  return episodeOf(log)
    .flatMap((entry) => [textOf(entry), ...written(entry)])
    .join("\n");
}

function stringsIn(value: unknown): string[] {
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [String(value)];
}

export function headingOf({ verb, argument }: { verb: string; argument: string }): string {
  return oneLine(`${verb} ${argument}`, HEADING_TOKENS);
}

const sizes = new WeakMap<LogEntry, number>();

export function tokensOf(entry: LogEntry): number {
  const said =
    entry.type === "reply"
      ? [entry.text, entry.reasoning, ...(entry.encoding === "native" ? entry.calls.map((call) => call.arguments) : [])]
      : [textOf(entry)];
  const size = sizes.get(entry) ?? estimateTokens(said.join("\n"));
  sizes.set(entry, size);
  return size;
}

/** What an episode's tokens are spent on, by estimate. */
export function sectionsOf(episode: Log): Sections {
  const sections: Sections = {};
  for (const entry of episode) {
    const name = entry.type === "reply" ? "replies" : entry.type === "user" ? "task" : "results";
    for (const [part, size] of Object.entries(entry.type === "reset" ? entry.sections : { [name]: tokensOf(entry) })) {
      if (size > 0) sections[part] = (sections[part] ?? 0) + size;
    }
  }
  return sections;
}
