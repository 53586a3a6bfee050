import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fingerprint } from "../workspace/fingerprint.js";
import type { Tree } from "../workspace/tree.js";
import { runFile } from "./run-log.js";

const ID_LENGTH = 5;

export const outputFile = (tree: Tree, runId: string, id: string) => runFile(tree, runId, `output-${id}.txt`);

/** Stores an action's whole output, and returns its id. That depends on the text alone, so a resumed step agrees. */
export function storeOutput(tree: Tree, runId: string, text: string): string {
  const id = Buffer.from(fingerprint(text), "base64url").toString("hex").slice(0, ID_LENGTH);
  writeFileSync(outputFile(tree, runId, id), text);
  return id;
}

export function readOutput(tree: Tree, runId: string, id: string): string | undefined {
  const file = /^[\da-f]+$/.test(id) ? outputFile(tree, runId, id) : "";
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}
