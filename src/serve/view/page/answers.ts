// What the server answers and the page draws. Both builds read this file, so it imports nothing.

export interface Answers {
  state: State;
  step: StepDetail;
  changes: Changes;
  tests: Tests;
  findings: Finding[];
  graph: Around;
}

export type Tone = "good" | "warn" | "bad" | "plain";

export interface State {
  treeName: string;
  /** Newest first. */
  runs: RunSummary[];
  run?: RunDetail;
}

export interface RunSummary {
  id: string;
  title: string;
  /** As stored, or `killed` for a run that says it is running and has no process. */
  status: string;
  startedAt: string;
}

export interface RunDetail extends RunSummary {
  task: string;
  /** Changes whenever the run has done anything. */
  revision: string;
  setup?: { route: string; model: string; window: number };
  totals: Totals;
  answer?: string;
  /** What was shown, and what was not. */
  proof?: string[];
  /** Why it is over without being done. */
  ending?: string;
  plan: { text: string; state: "done" | "current" | "open" }[];
  /** The timeline from `firstRow` on. The page has the rest already. */
  firstRow: number;
  rows: Row[];
}

export interface Totals {
  steps: number;
  modelCalls: number;
  resets: number;
  promptTokens: number;
  cachedTokens: number;
  completionTokens: number;
  peakPromptTokens: number;
  sections: Record<string, number>;
}

export interface Row {
  /** Its place on the timeline. A step that was cut short and taken again has two rows. */
  index: number;
  step: number;
  move: string;
  title: string;
  tone: Tone;
  state: "done" | "running" | "cut";
  seconds: number;
  /** The number of the episode that this step opens. */
  episode?: number;
  /** A candidate that came to nothing, of which there can be hundreds in a row. */
  isMinor: boolean;
  prompts: PromptSize[];
  tests: TestRun[];
  /** Grows with each of the step's events. */
  revision: number;
}

export interface PromptSize {
  tokens: number;
  window: number;
  /** Shares of `tokens`. */
  sections: Record<string, number>;
  /** Both are known once the model has replied. */
  cached?: number;
  written?: number;
  subAgent?: string;
}

export interface TestRun {
  scope: string;
  status: string;
  passed: number;
  failed: number;
  seconds: number;
}

export interface Failure {
  test: string;
  message: string;
}

export interface Passage {
  title: string;
  text: string;
}

export interface Exchange {
  messages: { role: string; content: string }[];
  reply?: { text: string; isCutOff: boolean };
}

export interface StepDetail {
  row: Row;
  /** One for each of the row's prompts. */
  exchanges: Exchange[];
  patch: string;
  failures: Failure[];
  passages: Passage[];
  /** The code that the step concerns, as the graph finds it. */
  places: string[];
  logs: Passage[];
}

export interface Changes {
  patch: string;
  /** If not, the patch is the run's best attempt. */
  isApplied: boolean;
}

export interface Tests {
  command?: string;
  goal: { test: string; passes: boolean }[];
  failures: Failure[];
}

export interface Finding {
  id: number;
  kind: string;
  text: string;
  places: string[];
  isStale: boolean;
  runId: string | null;
}

export type Role = "edited" | "suspect" | "read" | "ranked";

export interface GraphNode {
  /** Finds this very symbol again, among namesakes too. */
  place: string;
  name: string;
  path: string;
  kind: string;
  role?: Role;
}

export interface Neighbour extends GraphNode {
  edge: string;
  guessed: boolean;
}

export interface Side {
  nodes: Neighbour[];
  /** How many are left out. */
  more: number;
}

export interface Around {
  starts: GraphNode[];
  /** Absent if there is no such symbol, or no code at all. */
  centre?: GraphNode & { incoming: Side; outgoing: Side; startLine: number; endLine: number; lines: string[] };
}
