import type { Graph } from "../graph/graph.js";
import type { Span } from "../graph/symbol.js";
import { sameBytes } from "../memory/journal-files.js";
import { readBytes } from "../workspace/files.js";
import { allowPath } from "../workspace/policy.js";
import { checkComplete, checkExists, checkFresh, type Original, propose, readOriginal, startDraft } from "./draft.js";
import { createDrafts, type Drafts } from "./drafts.js";
import { isForTarget, placeCode, symbolOf } from "./place-code.js";
import { noEditRefusal, placeAtTarget } from "./place-target.js";
import { describeDoubt, type EditOptions, type Proposal, Refusal } from "./proposal.js";
import { checkSpan } from "./region.js";
import { type CodeEdit, type Edit, type ReplaceEdit, readReply } from "./reply.js";
import { findMatches, replaceOnce } from "./search-replace.js";
import { cutOffRefusal } from "./segments.js";
import { isBlank, spliced } from "./source.js";

export type { Doubt, EditOptions, Proposal, RefusalReason, Target } from "./proposal.js";

/** Turns a model's reply into checked changes, all of its edits or none. It writes nothing. */
export function proposeEdit(graph: Graph, reply: string, options: EditOptions = {}): Promise<Proposal> {
  return propose(graph.tree, options, async () => {
    if (options.cutOff) throw cutOffRefusal();
    const { target } = options;
    const drafts = createDrafts(graph.tree, options);
    const edits = readReply(reply, drafts.isFile, target?.path);

    // The target's code goes first, while its line numbers hold. Beside a real edit, a bare fence is an illustration.
    const hasBlocks = edits.some((edit) => edit.kind === "replace");
    const code = edits.filter((edit): edit is CodeEdit => edit.kind === "code");
    const illustrations = code.filter((edit) => hasBlocks && (!edit.label || edit.label.by === "mention"));
    const forTarget = code.filter((edit) => !illustrations.includes(edit) && isForTarget(drafts, edit, edits));
    const handled = new Set<Edit>([...illustrations, ...forTarget]);
    let placed = forTarget.length > 0;
    if (target && placed) await placeAtTarget(drafts.open(target.path), target, forTarget);
    for (const edit of edits) {
      if (!handled.has(edit) && (await applyEdit(graph, drafts, edit))) placed = true;
    }

    if (!placed) throw code.some((edit) => !edit.unfenced) ? unplacedRefusal() : noEditRefusal();
    for (const draft of drafts.all()) checkComplete(draft);
    return drafts.all();
  });
}

/** Line repair proposes hundreds of edits to one file, and listing the tree for each would cost more than the rest. */
const lastRead = new WeakMap<Graph, Original>();

/**
 * Replaces a span's lines verbatim. An `endLine` of `startLine - 1` inserts. These are guesses, tried by the hundred,
 * so the parser's doubt is reason enough to refuse one.
 */
export async function proposeLines(
  graph: Graph,
  span: Span,
  lines: string[],
  options: EditOptions = {},
): Promise<Proposal> {
  const { tree } = graph;
  const proposal = await propose(tree, options, async () => {
    const last = lastRead.get(graph);
    const isCurrent = last?.path === span.path && sameBytes(last.bytes, readBytes(tree, last.path));
    const original = isCurrent ? last : readOriginal(tree, allowPath(tree, span.path));
    lastRead.set(graph, original);

    const draft = startDraft(original);
    checkFresh(original, options);
    checkSpan(draft, span);
    draft.source = spliced(original.source, {
      start: span.startLine - 1,
      count: span.endLine - span.startLine + 1,
      lines: lines.flatMap((line) => line.replace(/\r$/, "").split(/\r?\n/)),
    });
    return [draft];
  });
  const doubt = proposal.ok ? proposal.doubts[0] : undefined;
  return doubt ? { ok: false, reason: "syntax", error: describeDoubt(doubt) } : proposal;
}

/** False if the edit turns out to be none. */
async function applyEdit(graph: Graph, drafts: Drafts, edit: Edit): Promise<boolean> {
  if (edit.kind === "code") return placeCode(graph, drafts, edit);
  if (edit.kind === "replace") {
    applyReplace(graph, drafts, edit);
  } else if (edit.kind === "move") {
    drafts.move(drafts.pathOf(edit.name), edit.to);
  } else {
    const draft = drafts.open(drafts.pathOf(edit.name));
    if (!draft.original.bytes) throw new Refusal("no-match", `There is no file ${draft.path} to delete.`);
    draft.deleted = true;
  }
  return true;
}

function applyReplace(graph: Graph, drafts: Drafts, edit: ReplaceEdit): void {
  const { label } = edit;
  const symbol = label && symbolOf(graph, drafts, label);
  const creates = edit.search.every(isBlank);
  const named = symbol?.path ?? (label && (creates ? label.name : drafts.pathOf(label.name, true)));
  const candidates = [...new Set([...(named ? [named] : []), ...(label && label.by !== "mention" ? [] : drafts.seen)])];
  const matching =
    candidates.length > 1 ? candidates.filter((path) => findMatches(drafts.open(path), edit).length > 0) : [];
  const [path = candidates[0], other] = matching;
  if (path === undefined) throw unplacedRefusal();
  const { target } = drafts.options;
  if (other && path !== named && path !== target?.path) {
    throw new Refusal("ambiguous", `The search text is in both ${path} and ${other}. Name the file before the block.`);
  }

  const draft = drafts.open(path);
  if (!creates) checkExists(draft);
  // The same block may come twice, once under the file's name and once not.
  const key = JSON.stringify([edit.search, edit.replace, edit.line, edit.order]);
  if (draft.rewritten.has(key)) return;
  draft.rewritten.set(key, { old: edit.search, now: edit.replace });
  replaceOnce(draft, edit, symbol ?? (target?.path === draft.path ? target : undefined));
}

function unplacedRefusal(): Refusal {
  return new Refusal(
    "no-match",
    "The reply does not say where its code goes. Write `edit PATH` on the line before it.",
  );
}
