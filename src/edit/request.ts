import type { Graph } from "../graph/graph.js";
import { findSymbols } from "../graph/lookup.js";
import { parseNotebook } from "../workspace/notebook.js";
import { isApplyPatch, readApplyPatch } from "./apply-patch.js";
import { checkComplete, checkExists, type Draft, inJson, propose } from "./draft.js";
import { createDrafts, type Drafts } from "./drafts.js";
import { looksLikeSpacedPath } from "./labels.js";
import { placeCode } from "./place-code.js";
import { placeAtTarget } from "./place-target.js";
import { type EditOptions, type Proposal, Refusal } from "./proposal.js";
import { type Replacement, replaceText } from "./replace-text.js";
import { type CodeEdit, withoutLineNumbers } from "./reply.js";
import { replaceOnce } from "./search-replace.js";
import { cutOffRefusal } from "./segments.js";
import { spliced, toSource, trimBlankLines, withText } from "./source.js";
import { type FileDiff, readDiff } from "./unified-diff.js";

/** An edit as a tool call states it. Only `rewrite` reads the index. */
export type EditRequest =
  | { kind: "replace"; path: string; edits: Replacement[] }
  /** `target` is a symbol, a path, or `PATH:FROM-TO`. */
  | { kind: "rewrite"; target: string; code: string }
  /** Creates or replaces the file with exactly this text. */
  | { kind: "write"; path: string; content: string }
  /** An `afterLine` of 0 is the top of the file. */
  | { kind: "insert"; path: string; afterLine: number; text: string }
  /** In the `*** Begin Patch` format, or a unified diff. */
  | { kind: "patch"; patch: string };

/** Turns a request into checked changes, all of its edits or none. It writes nothing. */
export function proposeRequest(graph: Graph, request: EditRequest, options: EditOptions = {}): Promise<Proposal> {
  return propose(graph.tree, options, async () => {
    if (options.cutOff) throw cutOffRefusal();
    const drafts = createDrafts(graph.tree, options);
    await perform(graph, drafts, request);
    for (const draft of drafts.all()) {
      checkComplete(draft);
      // A new file destroys nothing, and may be broken on purpose, as the input of a test is.
      draft.mayBeBroken = !draft.original.bytes && draft.movedFrom === undefined;
    }
    return drafts.all();
  });
}

async function perform(graph: Graph, drafts: Drafts, request: EditRequest): Promise<void> {
  switch (request.kind) {
    case "replace":
      return replaceText(drafts.open(request.path), request.edits);
    case "rewrite":
      return rewrite(graph, drafts, request.target, request.code);
    case "write":
      return write(drafts.open(request.path), request.content);
    case "insert":
      return insert(drafts.open(request.path), request.afterLine, request.text);
    case "patch":
      for (const file of readPatch(request.patch)) applyDiff(drafts, file);
  }
}

async function rewrite(graph: Graph, drafts: Drafts, target: string, code: string): Promise<void> {
  const lines = withoutLineNumbers(trimBlankLines(code.split(/\r?\n/)));
  const edit: CodeEdit = { kind: "code", label: undefined, lines };
  const [, path, from, to] = /^(.+):(\d+)-(\d+)$/.exec(target) ?? [];
  if (path !== undefined && !path.includes("::")) {
    const draft = drafts.open(path);
    checkExists(draft);
    const [startLine, endLine] = [Number(from), Number(to)];
    if (startLine < 1 || endLine < startLine || endLine > draft.source.lines.length) throw rangeRefusal(draft);
    return placeAtTarget(draft, { path: draft.path, startLine, endLine }, [edit]);
  }
  if (lines.length === 0) throw new Refusal("no-edit", `The new code for ${target} is empty.`);
  // A symbol that does not exist yet is added to its file.
  const [file = ""] = target.split("::");
  const name = findSymbols(graph, target).length === 0 && drafts.isFile(file) ? file : target;
  const isNewFile = name === file && looksLikeSpacedPath(name) && !drafts.isFile(name);
  await placeCode(graph, drafts, { ...edit, label: { name, by: isNewFile ? "create" : "edit" } });
}

function write(draft: Draft, content: string): void {
  const text = draft.original.bytes ? content.replace(/^\uFEFF/, "") : content;
  const put = (into: Draft) =>
    Object.assign(into, { source: withText(into.source, text), deleted: false, isVerbatim: true });
  if (draft.json && parseNotebook(text)) inJson(draft, draft.json, put);
  else put(draft);
}

function insert(draft: Draft, afterLine: number, text: string): void {
  checkExists(draft);
  if (!Number.isInteger(afterLine) || afterLine < 0 || afterLine > draft.source.lines.length) throw rangeRefusal(draft);
  draft.source = spliced(draft.source, { start: afterLine, count: 0, lines: toSource(text).lines });
  draft.isVerbatim = true;
}

function rangeRefusal({ path, source }: Draft): Refusal {
  return new Refusal("no-match", `${path} has ${source.lines.length} lines. Give line numbers inside it.`);
}

function readPatch(patch: string): FileDiff[] {
  const { lines } = toSource(patch);
  const files = isApplyPatch(lines) ? readApplyPatch(lines) : readDiff(lines);
  if (files.length === 0) throw new Refusal("no-edit", "The patch is empty.");
  return files;
}

function applyDiff(drafts: Drafts, { name, action, hunks, movedTo }: FileDiff): void {
  if (name === undefined) {
    throw new Refusal("no-edit", "The patch names no file. Start it with `--- a/PATH` and `+++ b/PATH`.");
  }
  const draft = drafts.open(name);
  if (action === "create") {
    const lines = hunks.flatMap((hunk) => hunk.replace);
    write(draft, lines.join("\n") + (lines.length === 0 || hunks.at(-1)?.finalNewline === false ? "" : "\n"));
    return;
  }
  // `diff -N` shows a new file as a change to an empty one.
  if (action === "delete" || hunks.some((hunk) => hunk.search.length > 0)) checkExists(draft);
  if (action === "delete") draft.deleted = true;
  else for (const hunk of hunks) replaceOnce(draft, hunk, undefined);
  if (movedTo !== undefined) drafts.move(name, movedTo);
}
