import type { Profile } from "./profile.js";

export const qwen3Coder: Profile = {
  family: "Qwen3-Coder",
  // It shares its architecture with Qwen3, and its calls with Qwen3.5. Both of those think.
  signs: { template: /^qwen3-coder$|^(?!.*<think>).*<function=example_function_name>/s, name: /qwen-?3-coder/i },
  isForCode: true,
  thinks: "never",
  sampling: { temperature: 0.7, topP: 0.8, topK: 20 },
  replaysReasoning: "never",
};
