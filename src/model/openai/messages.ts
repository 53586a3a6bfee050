import type { Prompt } from "../backend.js";
import { asFunctions } from "../messages.js";
import type { Message } from "../model.js";
import type { Profile } from "../profiles/profile.js";
import { templateVariables } from "../sampling.js";

export type ReasoningField = "reasoning_content" | "reasoning";

/** The fields that make up the prompt. Counting and chatting must send the same ones. */
export function promptFields(prompt: Prompt, profile: Profile, field: ReasoningField | undefined) {
  const variables = templateVariables(profile, prompt);
  return {
    messages: prompt.messages.map((message) => wireMessage(message, field)),
    tools: asFunctions(prompt.tools),
    chat_template_kwargs: Object.keys(variables).length > 0 ? variables : undefined,
  };
}

export function wireMessage(message: Message, field: ReasoningField | undefined) {
  if (message.role === "tool") return { role: message.role, tool_call_id: message.callId, content: message.content };
  if (message.role !== "assistant") return message;
  const { role, content, reasoning, calls } = message;
  const toolCalls = calls?.map(({ id, ...call }) => ({ id, type: "function" as const, function: call }));
  return { role, content, ...(field && { [field]: reasoning }), tool_calls: toolCalls };
}
