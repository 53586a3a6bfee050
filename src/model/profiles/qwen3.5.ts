import type { Profile } from "./profile.js";

const architecture = /^qwen35/;

export const qwen35: Profile = {
  family: "Qwen3.5",
  signs: {
    architecture,
    template: /^(?!.*preserve_thinking)(?=.*<function=).*<\|vision_start\|>/s,
    name: /qwen-?3[._]5(?!b)/i,
  },
  isForCode: true,
  thinks: "switch",
  sampling: { temperature: 0.6, topP: 0.95, topK: 20, presencePenalty: 0 },
  samplingWithoutThinking: { temperature: 0.7, topP: 0.8, topK: 20, presencePenalty: 1.5 },
  replaysReasoning: "turn",
};

/** These are hybrids, whose state cannot be cut back: dropping old reasoning would mean reading the prompt again. */
export const qwen36: Profile = {
  ...qwen35,
  family: "Qwen3.6",
  signs: {
    architecture,
    template: /^(?!.*reasoning_effort)(?=.*<function=).*preserve_thinking/s,
    name: /qwen-?3[._]6/i,
  },
  replaysReasoning: "always",
  templateVariables: { preserve_thinking: true },
};

export const qwen38: Profile = {
  ...qwen36,
  family: "Qwen3.8",
  signs: { architecture, template: /^qwen3\.8$|^(?=.*<function=).*xhigh/s, name: /qwen-?3[._]8(?!b)/i },
  efforts: { low: "low", medium: "medium", high: "xhigh" },
};
