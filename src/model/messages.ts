import { createHash, randomUUID } from "node:crypto";
import { isObject, parseJson } from "./json.js";
import type { Message, ToolCall, ToolDefinition } from "./model.js";
import type { Profile } from "./profiles/profile.js";
import { inHermesForm } from "./syntax/hermes.js";

/** The only kind of id that Mistral's tokenizers take. All others take any. */
const PORTABLE_ID = /^[A-Za-z\d]{9}$/;

/** Servers' own ids may be missing, or start again with each reply. */
export function newCallId(): string {
  return portableId(randomUUID());
}

function portableId(id: string): string {
  return PORTABLE_ID.test(id) ? id : createHash("sha256").update(id).digest("base64").replace(/\W/g, "").slice(0, 9);
}

/** The messages in a form that every server, and this family's template, accepts. */
export function sendable(messages: Message[], { needsStrictTurns, needsCallsInText }: Profile): Message[] {
  const mended = messages.map((message): Message => {
    if (message.role === "tool") return { ...message, callId: portableId(message.callId) };
    if (message.role !== "assistant") return message;
    const { role, content, reasoning } = message;
    const calls = (message.calls ?? []).map(sendableCall);
    const said = needsCallsInText
      ? { content: [content, ...calls.map(inHermesForm)].filter(Boolean).join("\n") }
      : { content, ...(calls.length > 0 && { calls }) };
    return { role, ...said, ...(reasoning && { reasoning }) };
  });
  return needsStrictTurns ? inStrictTurns(mended) : mended;
}

/** Servers parse the arguments of earlier calls, and refuse the whole request if they are not an object. */
function sendableCall({ id, name, arguments: written }: ToolCall): ToolCall {
  const isValid = isObject(parseJson(written));
  return { id: portableId(id), name, arguments: isValid ? written : JSON.stringify({ unparsed: written }) };
}

/** For templates in which the user may speak only after a reply, and a reply may not be empty. */
export function inStrictTurns(messages: Message[]): Message[] {
  const turns: Message[] = [];
  const filler = { role: "assistant", content: "..." } as const;
  for (const message of messages) {
    const last = turns.at(-1);
    if (message.role === "user" && last?.role === "tool") turns.push(filler, message);
    else if (message.role === "user" && last?.role === "user")
      turns.splice(-1, 1, { role: "user", content: `${last.content}\n\n${message.content}` });
    else turns.push(message.role === "assistant" && !message.content && !message.calls ? filler : message);
  }
  return turns;
}

/** All of a message that takes room in the window. */
export function textOf(message: Message): string {
  if (message.role !== "assistant") return message.content;
  const calls = (message.calls ?? []).flatMap((call) => [call.name, call.arguments]);
  return [message.reasoning, message.content, ...calls].filter(Boolean).join("\n");
}

/** The shape in which servers and chat templates alike take tools. */
export function asFunctions(tools: ToolDefinition[] | undefined) {
  return tools?.map(({ name, description, parameters }) => ({
    type: "function" as const,
    function: { name, description, parameters },
  }));
}
