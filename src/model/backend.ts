import type { Settings } from "../settings/schema.js";
import {
  type Message,
  type ModelHost,
  type Reply,
  type Scorer,
  type ToolDefinition,
  type Usage,
  WindowOverflow,
} from "./model.js";
import type { Effort, Profile, Sampling } from "./profiles/profile.js";

/** All that decides the text that the model reads. */
export interface Prompt {
  /** Every call in them has a JSON object as its arguments. */
  messages: Message[];
  /** Never empty. */
  tools?: ToolDefinition[];
  /** Undefined leaves it to the server. */
  thinking?: boolean;
  /** Present only for a model that takes a level. */
  effort?: Effort;
}

/** One reply to produce. Its prompt and cap are known to fit the window. What is undefined is left to the server. */
export interface Generation extends Prompt, Sampling {
  maxTokens: number;
  /** How many of those tokens may go to reasoning. */
  thinkingBudget?: number;
  seed?: number;
  signal: AbortSignal;
  /** Told how many of the tokens that have to be read anew have been. */
  onRead?(done: number, total: number): void;
}

/** Usage may come at any time and in parts, since a reply can be stopped before its end. */
export type Chunk =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "call"; name: string }
  /** More of the arguments of the reply's call with this index. */
  | { type: "arguments"; index: number; text: string }
  | { type: "malformed"; reason: string }
  | { type: "usage"; usage: Partial<Usage> }
  | { type: "finish"; finish: Reply["finish"] };

export function wholeCall(index: number, name: string, text: string): Chunk[] {
  return [
    { type: "call", name },
    { type: "arguments", index, text },
  ];
}

/** What differs between ways of running a model. `supervise` adds all that they share. */
export interface Backend {
  id: string;
  baseUrl?: string;
  window: number;
  parameters?: number;
  profile: Profile;
  supportsTools: boolean;
  scorer?: Scorer;
  /** It has a server, and still holds one conversation at a time. */
  takesTurns?: boolean;
  /** Present where the count is exact. */
  count?(prompt: Prompt, signal: AbortSignal): Promise<number>;
  generate(generation: Generation): AsyncIterable<Chunk>;
  close?(): Promise<void>;
}

export type OpenBackend = (name: string, settings: Settings, host: ModelHost) => Promise<Backend>;

/** A template that supports tools shows this one's name. */
export const SAMPLE_TOOL: ToolDefinition = {
  name: "sample_tool",
  description: "Does nothing.",
  parameters: {
    type: "object",
    properties: { text: { type: "string", description: "Any text." } },
    required: ["text"],
  },
};

/** The window to assume where nothing tells. */
export const DEFAULT_WINDOW = 4096;

/** A server's own word that the prompt was too long, with its window if it named one. */
export class ServerOverflow extends WindowOverflow {
  constructor(
    message: string,
    readonly limit?: number,
  ) {
    super(message);
  }
}

/** The user's window, unless the model has less. */
export function capWindow(wanted: number | undefined, available: number, host: ModelHost): number {
  if (wanted !== undefined && wanted > available) {
    host.emit({ type: "notice", text: `The model holds ${available} tokens, so that is the window, not ${wanted}.` });
  }
  return Math.min(wanted ?? available, available);
}

/** Billions of parameters, from a name such as `qwen2.5-coder:7b` or `SmolLM2-135M`. */
export function parametersIn(name: string): number | undefined {
  const [, size, unit] = /(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])/i.exec(name) ?? [];
  return size === undefined ? undefined : Number(size) / (unit?.toLowerCase() === "m" ? 1000 : 1);
}
