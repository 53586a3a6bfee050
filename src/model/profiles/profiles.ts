import { devstral } from "./devstral.js";
import { gemma4 } from "./gemma4.js";
import { glm } from "./glm.js";
import { gptOss } from "./gpt-oss.js";
import type { Profile, Traits } from "./profile.js";
import { qwen35, qwen36, qwen38 } from "./qwen3.5.js";
import { qwen3Coder } from "./qwen3-coder.js";
import { smolLm2, smolLm3 } from "./smollm.js";

const PROFILES = [qwen38, qwen36, qwen35, qwen3Coder, devstral, gptOss, gemma4, glm, smolLm3, smolLm2];

/** Sampling and thinking are left to the server. */
export const UNKNOWN: Profile = {
  family: "unknown",
  signs: {},
  isForCode: false,
  sampling: {},
  replaysReasoning: "turn",
};

/** Anyone can rename a model, so its name only decides what its template and architecture leave open. */
export function findProfile(traits: Traits): Profile {
  const known = { ...traits, name: traits.name.split(/[/\\]/).at(-1) };
  let candidates: Profile[] | undefined;
  for (const trait of ["architecture", "template", "name"] as const) {
    const matching = (candidates ?? PROFILES).filter(({ signs }) => signs[trait]?.test(known[trait] ?? ""));
    if (matching.length > 0) candidates = matching;
  }
  // Of versions that cannot be told apart, the oldest asks the least of the template.
  return candidates?.at(-1) ?? UNKNOWN;
}
