import type { Graph } from "../graph/graph.js";
import type { Memory } from "../memory/memory.js";
import type { Model } from "../model/model.js";
import type { SearchOptions } from "../search/search.js";
import type { Settings } from "../settings/schema.js";
import type { Meter } from "./cost.js";
import type { Rules } from "./decide.js";
import type { RunEvent } from "./events.js";
import type { Tester } from "./tester.js";

/** Where a run starts looking, and where it may edit. */
export interface Bounds {
  file?: string;
  scope?: string;
}

/** What the moves of a run work with. What they learn goes into its steps, never in here. */
export interface Run extends Bounds {
  id: string;
  graph: Graph;
  memory: Memory;
  model: Model;
  meter: Meter;
  /** Undefined if the tree has no test command. */
  tester?: Tester;
  settings: Settings;
  /** The policy's signals, the ranker and the embedder. */
  search: SearchOptions;
  rules: Rules;
  signal?: AbortSignal;
  emit(event: RunEvent): void;
}
