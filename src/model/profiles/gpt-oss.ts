import type { Profile } from "./profile.js";

export const gptOss: Profile = {
  family: "gpt-oss",
  signs: { architecture: /^gpt-?oss$/, template: /<\|channel\|>/, name: /gpt-?oss/i },
  isForCode: true,
  thinks: "always",
  sampling: { temperature: 1, topP: 1 },
  efforts: { low: "low", medium: "medium", high: "high" },
  replaysReasoning: "turn",
};
