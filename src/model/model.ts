import { KeyholeError } from "../errors.js";
import type { Settings } from "../settings/schema.js";

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  /** Unique, and never empty. */
  id: string;
  name: string;
  /** The JSON text as the model wrote it, which may not parse. */
  arguments: string;
}

export type Message =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; reasoning?: string; calls?: ToolCall[] }
  | { role: "tool"; callId: string; name: string; content: string };

export interface Usage {
  promptTokens: number;
  /** The part of `promptTokens` that was not evaluated again. */
  cachedTokens: number;
  completionTokens: number;
}

export interface ChatRequest {
  messages: Message[];
  /** Offered to the model natively. */
  tools?: ToolDefinition[];
  /** Not sent. Calls that the model writes into its text are read if this or `tools` is given, by the schemas of both. */
  knownTools?: ToolDefinition[];
  /** The reply's cap, reasoning included. It is lowered if prompt plus reply would exceed the window. */
  maxTokens: number;
  /** Used unless the user set one. With neither, sampling is as the model's maker advises, or else the server's. */
  temperature?: number;
  /** Asks for no thinking, whatever the user set. */
  thinking?: false;
  /** Added to the user's seed, so that a second sample differs from the first. */
  seed?: number;
  signal?: AbortSignal;
  /** Receives the reply as it streams, without reasoning or calls. Return `"stop"` to end it early, with finish `stop`. */
  onText?(text: string): "stop" | undefined;
  onReasoning?(text: string): void;
  /** All text and reasoning given so far is void, and the reply starts again: after a retry, for one. */
  onRestart?(): void;
}

export interface Completion {
  text: string;
  /** `length` covers every reply that was cut off, an endless repetition included. */
  finish: "stop" | "length";
  usage: Usage;
}

export interface Reply extends Completion {
  reasoning: string;
  /** If the reply was cut off, the last one's arguments may be unfinished. */
  calls: ToolCall[];
  /** Why a call that the model wrote could not be read. That is the model's slip, not an outage. */
  malformed?: string;
}

export interface TokenChoice {
  text: string;
  logprob: number;
}

/** A token of scored text, and what the model would rather have written there, likeliest first. */
export interface ScoredToken extends TokenChoice {
  /** Where it starts in the scored text, as a string index. */
  offset: number;
  alternatives: TokenChoice[];
}

/** Plain text in, with no chat template. Text that extends or cuts back the last call's is not read again. */
export interface Scorer {
  /** Scores each token of `text` as it follows `prefix`. */
  score(prefix: string, text: string, signal?: AbortSignal): Promise<{ tokens: ScoredToken[]; usage: Usage }>;
  /** Continues `prefix` greedily up to the next line end, which is left off. `length` means that none came. */
  finishLine(prefix: string, maxTokens: number, signal?: AbortSignal): Promise<Completion>;
}

export interface Model {
  /** As `--model` takes it, so that `resume` can open it again. */
  readonly id: string;
  readonly baseUrl?: string;
  /** Tokens of prompt plus reply; never more than the server has loaded. */
  readonly window: number;
  /** In billions, where the backend or the name tells. */
  readonly parameters?: number;
  /** Several requests may be in flight at once. */
  readonly isConcurrent?: boolean;
  /** Present where the backend gives token probabilities. */
  readonly scorer?: Scorer;
  /** Whether it takes `tools`. It turns false once the server has refused them. */
  readonly supportsTools: boolean;
  /** Which of its earlier reasoning it was trained to see: none, that since the user's last message, or all. */
  readonly replaysReasoning: "never" | "turn" | "always";
  /** The prompt's size, template included: exact where the backend can count, else a cautious estimate. */
  countTokens(messages: Message[], tools?: ToolDefinition[]): Promise<number>;
  /**
   * Throws `WindowOverflow` if the prompt does not fit, `ToolsUnsupported` if the server refuses `tools`, and any
   * other `KeyholeError` of kind `model` if the model is lost.
   */
  chat(request: ChatRequest): Promise<Reply>;
  close(): Promise<void>;
}

/** The prompt did not fit, or the server cut it. No reply was kept: shrink the prompt and ask again. */
export class WindowOverflow extends Error {
  override readonly name = "WindowOverflow";
}

/** The server refused `tools`. Ask again without them. */
export class ToolsUnsupported extends KeyholeError {
  constructor(message: string) {
    super("model", message);
  }
}

/** What opening and using a model tells the user. */
export type ModelEvent =
  | { type: "notice"; text: string }
  | { type: "progress"; label: string; done: number; total: number }
  /** `isSilence`: nothing is known to be wrong, and the model has just not said anything yet. */
  | { type: "waiting"; text: string; seconds: number; isSilence?: boolean }
  /** How far the model is through the part of a prompt that it has not cached, where the backend tells. */
  | { type: "reading"; done: number; total: number }
  /** The reply so far, and the time since its first token. */
  | { type: "writing"; tokens: number; seconds: number };

/** How a backend reaches the user, since it does no terminal I/O of its own. */
export interface ModelHost {
  /** Asked before anything is fetched. */
  confirm(question: string): Promise<boolean>;
  emit(event: ModelEvent): void;
  signal?: AbortSignal;
}

/** Opens a model for a run, which closes it. */
export type ModelSource = (settings: Settings, host: ModelHost) => Promise<Model>;
