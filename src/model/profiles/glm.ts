import type { Profile } from "./profile.js";

export const glm: Profile = {
  family: "GLM",
  signs: { architecture: /^glm4moe/, template: /\[gMASK\].*<arg_key>/s, name: /glm-?(4[._][5-9]|5)/i },
  isForCode: true,
  thinks: "switch",
  sampling: { temperature: 0.7, topP: 1 },
  replaysReasoning: "turn",
};
