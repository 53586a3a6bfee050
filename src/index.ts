export type { RunEvent, RunReport } from "./agent/events.js";
export { type ResumeOptions, type RunOptions, resumeRun, startRun } from "./agent/run.js";
export { type Pack, packContext } from "./context/pack.js";
export { type ErrorKind, KeyholeError } from "./errors.js";
export { type Graph, type IndexSummary, openGraph } from "./graph/graph.js";
export type { CodeSymbol, Edge, EdgeKind, Span, SymbolKind } from "./graph/symbol.js";
export type { Query } from "./search/query.js";
export { type Ranked, search } from "./search/search.js";
export { openTree, type Tree } from "./workspace/tree.js";
