import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { KeyholeError } from "../errors.js";
import type { Graph } from "../graph/graph.js";
import { findSymbols, requireSymbol } from "../graph/lookup.js";
import { readSource } from "../workspace/files.js";
import { allowPath } from "../workspace/policy.js";
import { looksLikePath, looksLikeSpacedPath } from "./labels.js";
import type { Target } from "./proposal.js";
import { toSource } from "./source.js";

/** What `apply --target` names: a symbol, a file, or a file that does not exist yet. */
export function resolveTarget(graph: Graph, symbolOrPath: string): Target {
  const { tree } = graph;
  if (symbolOrPath.trim() === "") throw new KeyholeError("input", "The target is empty. Name a symbol or a file.");
  const [file = "", name] = symbolOrPath.split("::");
  if (name !== undefined) {
    // A forbidden file is not in the graph, and should be refused for what it is.
    if (looksLikePath(file)) allowPath(tree, file);
    return requireSymbol(graph, symbolOrPath);
  }

  const exists = existsSync(resolve(tree.root, file));
  const isPath = file.includes("/") || looksLikeSpacedPath(file);
  // A route's name holds a slash too, but a heading that reads like a path does not stand in for the file.
  const isSymbol = findSymbols(graph, file).some(
    ({ kind }) => kind !== "module" && !(kind === "section" && file.includes("/")),
  );
  if (!(exists && isPath) && (isSymbol || (!exists && !isPath))) return requireSymbol(graph, symbolOrPath);
  const path = allowPath(tree, file);
  return {
    path,
    name: path,
    kind: "module",
    startLine: 1,
    endLine: toSource(readSource(tree, path) ?? "").lines.length,
  };
}
