import type { Settings } from "../settings/schema.js";
import { type Message, type ModelHost, type Reply, type Scorer, type Usage, WindowOverflow } from "./model.js";

/** One reply to produce. Its prompt and cap are known to fit the window. */
export interface Generation {
  messages: Message[];
  maxTokens: number;
  temperature: number;
  topP: number;
  topK: number;
  seed: number | undefined;
  thinking: boolean;
  signal: AbortSignal;
}

/** Usage may come at any time and in parts, since a reply can be stopped before its end. */
export type Chunk =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "usage"; usage: Partial<Usage> }
  | { type: "finish"; finish: Reply["finish"] };

/** What differs between ways of running a model. `supervise` adds all that they share. */
export interface Backend {
  id: string;
  baseUrl?: string;
  window: number;
  parameters?: number;
  scorer?: Scorer;
  /** It has a server, and still holds one conversation at a time. */
  takesTurns?: boolean;
  /** Present where the count is exact. */
  count?(messages: Message[], thinking: boolean, signal: AbortSignal): Promise<number>;
  generate(generation: Generation): AsyncIterable<Chunk>;
  close?(): Promise<void>;
}

export type OpenBackend = (name: string, settings: Settings, host: ModelHost) => Promise<Backend>;

/** The window to assume where nothing tells. */
export const DEFAULT_WINDOW = 4096;

/** The window to ask for where the choice is ours. Its state is set aside at once: 1.6 GB, for some small models. */
export const ROOMY_WINDOW = 8192;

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
