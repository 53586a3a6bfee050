import { onTestFinished } from "vitest";
import { proposeEdit } from "../../src/edit/propose.js";
import { proposeRequest } from "../../src/edit/request.js";
import { resolveTarget } from "../../src/edit/target.js";
import { openGraph } from "../../src/graph/graph.js";
import { makeTree } from "../support/tree.js";

export function fence(code: string, language = "python") {
  return `\`\`\`${language}\n${code.replace(/\n$/, "")}\n\`\`\`\n`;
}

export function block(search: string, replace: string) {
  return `<<<<<<< SEARCH\n${search && `${search}\n`}=======\n${replace && `${replace}\n`}>>>>>>> REPLACE\n`;
}

export async function indexed(files) {
  const tree = makeTree(files);
  const graph = await openGraph(tree);
  onTestFinished(() => graph.close());
  await graph.refresh();
  return { tree, graph };
}

/** Proposes a reply in a new tree. `files` is the new text of each changed file, or null if it is deleted. */
export async function edit(files, reply: string, { target = undefined, ...options } = {}) {
  const { graph } = await indexed(files);
  const resolved = typeof target === "string" ? resolveTarget(graph, target) : target;
  return withFiles(await proposeEdit(graph, reply, { ...options, target: resolved }));
}

/** As `edit`, for a request. Only a rewrite is given an index. */
export async function request(files, what, options = {}) {
  const graph = what.kind === "rewrite" ? (await indexed(files)).graph : { tree: makeTree(files) };
  return withFiles(await proposeRequest(graph, what, options));
}

function withFiles(proposal) {
  const changed = proposal.changes?.map(({ path, after }) => [path, after?.toString() ?? null]);
  return { ...proposal, files: changed ? Object.fromEntries(changed) : proposal.error };
}
