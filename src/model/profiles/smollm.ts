import type { Profile } from "./profile.js";

export const smolLm3: Profile = {
  family: "SmolLM3",
  signs: { architecture: /^smollm3$/, template: /xml_tools/, name: /smollm-?3/i },
  isForCode: false,
  thinks: "switch",
  // `minP` is ours. The model is unsure of the tags around a call, and without it draws stray tokens in their place.
  sampling: { temperature: 0.6, topP: 0.95, minP: 0.05 },
  replaysReasoning: "never",
  needsCallsInText: true,
  dropsCallTags: true,
};

export const smolLm2: Profile = {
  family: "SmolLM2",
  signs: { template: /^(?!.*xml_tools).*named SmolLM/s, name: /smollm-?2/i },
  isForCode: false,
  thinks: "never",
  sampling: { temperature: 0.2, topP: 0.9 },
  replaysReasoning: "never",
};
