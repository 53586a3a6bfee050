import type { Settings } from "../settings/schema.js";
import type { Generation, Prompt } from "./backend.js";
import type { ChatRequest } from "./model.js";
import type { Profile, Sampling } from "./profiles/profile.js";

/** For a request with a temperature of its own, which draws candidates: a server's defaults must not change those. */
const FOR_CANDIDATES: Sampling = { topP: 0.95, topK: 40, presencePenalty: 0 };

const MOST_THINKING = { low: 1024, medium: 4096, high: Infinity };
/** The rest of the reply's cap is for the answer. */
const THINKING_SHARE = 0.6;

type Thinking = Pick<Prompt, "thinking" | "effort">;

/** What the user's wish comes to for this family. */
export function chooseThinking({ thinks, efforts }: Profile, wish: Settings["thinking"]): Thinking {
  if (thinks === "never") return {};
  if (wish === false || wish === "off")
    return thinks === "always" ? { thinking: true, effort: efforts && "low" } : { thinking: false };
  if (wish === undefined && thinks === undefined) return {};
  // Some families default to their highest effort, which no small window has room for.
  return { thinking: true, effort: efforts && (typeof wish === "string" ? wish : "medium") };
}

export function thinkingBudget(wish: Settings["thinking"], maxTokens: number): number {
  const level = wish === "low" || wish === "high" ? wish : "medium";
  return Math.min(MOST_THINKING[level], Math.floor(maxTokens * THINKING_SHARE));
}

/** The user's settings, else the request's, else the maker's. */
export function chooseSampling(
  settings: Settings,
  request: ChatRequest,
  profile: Profile,
  { thinking }: Thinking,
): Sampling & Pick<Generation, "seed"> {
  const advised = (thinking === false && profile.samplingWithoutThinking) || profile.sampling;
  const base = request.temperature === undefined ? advised : { ...FOR_CANDIDATES, temperature: request.temperature };
  const isSeeded = settings.seed !== undefined || request.seed !== undefined;
  return {
    temperature: settings.temperature ?? base.temperature,
    topP: settings.topP ?? base.topP,
    topK: settings.topK ?? base.topK,
    minP: base.minP,
    presencePenalty: base.presencePenalty,
    seed: isSeeded ? (settings.seed ?? 0) + (request.seed ?? 0) : undefined,
  };
}

/** Families name the switch differently, and a template ignores the names that it does not know. */
export function templateVariables({ efforts, templateVariables }: Profile, { thinking, effort }: Thinking) {
  return {
    ...(thinking !== undefined && { enable_thinking: thinking, thinking }),
    ...(effort && { reasoning_effort: efforts?.[effort] }),
    ...templateVariables,
  };
}
