import type { Profile } from "./profile.js";

export const devstral: Profile = {
  family: "Devstral",
  // Its architecture and its marks are those of every Mistral model.
  signs: { template: /devstral/i, name: /devstral/i },
  isForCode: true,
  thinks: "never",
  sampling: { temperature: 0.2 },
  replaysReasoning: "never",
  needsStrictTurns: true,
};
