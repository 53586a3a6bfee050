import { KeyholeError, messageOf } from "../../errors.js";
import type { Message } from "../model.js";
import type { JinjaTemplate, LlamaModel } from "./llama.js";

/** For a model that brings no template. */
const CHATML = `{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n{{ "" }}`;

/** Returns what turns messages into the text that this model was trained on. */
export function createRenderer(model: LlamaModel, Template: JinjaTemplate) {
  const template = new Template(model.fileInfo.metadata.tokenizer.chat_template ?? CHATML);
  const render = (messages: Message[], thinking: boolean) => {
    const prompt = template.render({
      messages,
      add_generation_prompt: true,
      enable_thinking: thinking,
      bos_token: model.tokens.bosString ?? "",
      eos_token: model.tokens.eosString ?? "",
    });
    // Some templates open the reasoning tag whatever they are told.
    return !thinking && opensReasoning(prompt) ? `${prompt}\n</think>\n\n` : prompt;
  };
  return (messages: Message[], thinking: boolean): string => {
    let failure: unknown;
    for (const form of [messages, withoutSystemRole(messages)]) {
      try {
        return render(form, thinking);
      } catch (error) {
        failure = error;
      }
    }
    throw new KeyholeError("model", `The model's chat template fails (${messageOf(failure)}); use another model.`);
  };
}

export function opensReasoning(prompt: string): boolean {
  return prompt.trimEnd().endsWith("<think>");
}

/** For templates that allow only user and assistant, in strict turns. */
function withoutSystemRole(messages: Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    const role = message.role === "system" ? "user" : message.role;
    const last = turns.at(-1);
    if (last?.role === role) last.content += `\n\n${message.content}`;
    else turns.push({ role, content: message.content });
  }
  return turns;
}
