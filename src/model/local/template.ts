import { KeyholeError, messageOf } from "../../errors.js";
import type { Prompt } from "../backend.js";
import { isObject } from "../json.js";
import { asFunctions, inStrictTurns } from "../messages.js";
import type { Message } from "../model.js";
import type { Profile } from "../profiles/profile.js";
import { templateVariables } from "../sampling.js";
import { missingCloser, openTagOf } from "../syntax/reasoning.js";
import type { JinjaTemplate, LlamaModel } from "./llama.js";

/** For a model that brings no template. */
const CHATML = `{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n{{ "" }}`;

/** Turns a prompt into the text that a model was trained on. */
export type Render = (prompt: Prompt) => string;

export function createRenderer(model: LlamaModel, Template: JinjaTemplate, profile: Profile): Render {
  const template = new Template(model.fileInfo.metadata.tokenizer.chat_template ?? CHATML);
  const render = (prompt: Prompt, messages: Message[], tools: unknown[] | undefined) => {
    const text = template.render({
      messages: messages.map(forTemplate),
      tools,
      add_generation_prompt: true,
      ...templateVariables(profile, prompt),
      bos_token: model.tokens.bosString ?? "",
      eos_token: model.tokens.eosString ?? "",
    });
    // Some templates open the reasoning tag whatever they are told.
    const closer = prompt.thinking === false && missingCloser(openTagOf(text) ?? "");
    return closer ? `${text}\n${closer}\n\n` : text;
  };
  return (prompt) => {
    let failure: unknown;
    const tools = asFunctions(prompt.tools);
    const attempts = [
      () => render(prompt, prompt.messages, tools),
      // Some templates print each tool with the `string` filter, which the library has only for text.
      () => render(prompt, prompt.messages, tools?.map(asPython)),
      () => render(prompt, withoutSystemRole(prompt.messages), tools),
    ];
    for (const attempt of attempts) {
      try {
        return attempt();
      } catch (error) {
        failure ??= error;
      }
    }
    throw new KeyholeError("model", `The model's chat template fails (${messageOf(failure)}); use another model.`);
  };
}

function forTemplate(message: Message): object {
  const { role, content } = message;
  if (message.role === "tool") return { role, content, name: message.name, tool_call_id: message.callId };
  if (message.role !== "assistant") return message;
  const { reasoning, calls } = message;
  const toolCalls = calls?.map(({ id, name, arguments: json }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.parse(json) },
  }));
  return {
    role,
    content,
    ...(toolCalls && { tool_calls: toolCalls }),
    // `thinking` is gpt-oss's name for it, and that template refuses it beside text.
    ...(reasoning && { reasoning_content: reasoning, ...(content === "" && { thinking: reasoning }) }),
  };
}

/** As Python prints a value, which is how the model saw it in training. */
function asPython(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asPython).join(", ")}]`;
  if (isObject(value)) {
    const entries = Object.entries(value).map(([key, inner]) => `${asPython(key)}: ${asPython(inner)}`);
    return `{${entries.join(", ")}}`;
  }
  if (typeof value === "boolean") return value ? "True" : "False";
  const json = value === null || value === undefined ? "None" : JSON.stringify(value);
  return typeof value === "string" && !/['"]/.test(value) ? `'${json.slice(1, -1)}'` : json;
}

/** For templates that allow only user and assistant, in strict turns. */
function withoutSystemRole(messages: Message[]): Message[] {
  return inStrictTurns(messages.map((message) => (message.role === "system" ? { ...message, role: "user" } : message)));
}
