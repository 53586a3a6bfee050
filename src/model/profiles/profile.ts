import type { Model } from "../model.js";

export type Effort = "low" | "medium" | "high";

export interface Sampling {
  temperature?: number;
  topP?: number;
  topK?: number;
  minP?: number;
  presencePenalty?: number;
}

/** What a backend can find out about a model. */
export interface Traits {
  name: string;
  /** As a GGUF names it. */
  architecture?: string;
  /** The source of its chat template, or the name of the renderer that Ollama has in place of one. */
  template?: string;
}

/** How a family of models wants to be used, according to its maker. */
export interface Profile {
  family: string;
  /** For each trait, what tells this family from the others. */
  signs: Partial<Record<keyof Traits, RegExp>>;
  /** It was trained to work in a repository, so it is chosen unasked. */
  isForCode: boolean;
  /** `switch` is on unless the user turns it off. Undefined where nothing is known. */
  thinks?: "never" | "switch" | "always";
  sampling: Sampling;
  /** In place of `sampling`, where that differs with thinking off. */
  samplingWithoutThinking?: Sampling;
  /** The template's own word for each level of effort, if it takes one. */
  efforts?: Record<Effort, string>;
  replaysReasoning: Model["replaysReasoning"];
  /** More variables for the chat template. */
  templateVariables?: Record<string, unknown>;
  /** Its template refuses a user's message that does not follow a reply. */
  needsStrictTurns?: boolean;
  /** Its template shows only the text of a reply, so an earlier call must be written into that. */
  needsCallsInText?: boolean;
  /** It often leaves the tags around a call out, also after calls that had them. */
  dropsCallTags?: boolean;
}
