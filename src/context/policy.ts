import type { Embedder } from "../model/embed/open.js";
import type { SearchOptions } from "../search/search.js";
import { DEFAULT_SIGNALS, type SignalName } from "../search/signals.js";
import type { Mechanism } from "../settings/schema.js";
import type { PackOptions } from "./pack.js";

/** A retention policy decides which code stays in the window: how it is ranked, and how it is packed. */
export interface Policy extends Pick<PackOptions, "signals" | "rank" | "rescore" | "retain" | "fills" | "weighLines"> {
  /** Ranks by the default embedder too, which code otherwise is not. */
  embeds?: boolean;
}

/** The options that the settings give, as a policy changes them. */
export function underPolicy(
  { search, embedder }: { search: SearchOptions; embedder?: Embedder },
  { embeds, ...policy }: Policy,
): PackOptions {
  return { ...search, ...(embeds && { embedder }), ...policy };
}

const SIGNALS_OF: Partial<Record<Mechanism, SignalName[]>> = {
  graph: ["nearness", "tests", "reach"],
  coverage: ["coverage", "execution"],
  memory: ["findings"],
};

/** The options, less the ranking signals of the mechanisms that are switched off. */
export function withoutMechanisms(options: PackOptions, without: readonly Mechanism[]): PackOptions {
  const off = without.flatMap((mechanism) => SIGNALS_OF[mechanism] ?? []);
  return { ...options, signals: (options.signals ?? DEFAULT_SIGNALS).filter((signal) => !off.includes(signal)) };
}
