import { relative } from "node:path";
import { KeyholeError } from "../errors.js";
import { openGraph } from "../graph/graph.js";
import { writeAtomically } from "../workspace/files.js";
import { temporaryFile, temporaryFolder } from "../workspace/sandbox.js";
import type { Tree } from "../workspace/tree.js";
import { type EditRequest, proposeRequest } from "./request.js";

// Models write a script to /tmp and run it next. That is the sandbox's own folder, so nothing there is journalled.

export interface Scratch {
  tree: Tree;
  path: string;
}

export function scratchFile(written: string): Scratch | undefined {
  const file = temporaryFile(written);
  const tree = file && { root: temporaryFolder() };
  return tree ? { tree, path: relative(tree.root, file) } : undefined;
}

export async function editScratch({ tree, path }: Scratch, request: EditRequest): Promise<{ text: string }> {
  const placed =
    request.kind === "rewrite" ? ({ kind: "write", path, content: request.code } as const) : { ...request, path };
  const proposal = await proposeRequest(openGraph(tree), placed);
  if (!proposal.ok) throw new KeyholeError("refused", proposal.error);
  for (const change of proposal.changes) if (change.after) writeAtomically(tree, change.path, change.after);
  return { text: "Written." };
}
