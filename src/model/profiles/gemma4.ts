import type { Profile } from "./profile.js";

export const gemma4: Profile = {
  family: "Gemma 4",
  signs: { architecture: /^gemma4/, template: /<\|tool_call>/, name: /gemma-?4(?!b)/i },
  isForCode: true,
  thinks: "switch",
  sampling: { temperature: 1, topP: 0.95, topK: 64 },
  replaysReasoning: "turn",
};
