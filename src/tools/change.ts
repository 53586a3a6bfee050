import { changedFile, changedLabels, viewChange } from "../context/change-view.js";
import { paragraphs } from "../context/wording.js";
import { describeDoubt, type EditOptions, type Proposal } from "../edit/proposal.js";
import { KeyholeError } from "../errors.js";
import { outdatedUsers } from "../graph/users.js";
import { someOf } from "../lists.js";
import { entriesOf, hashesSeen, passageLabel } from "../memory/log.js";
import { readText } from "../workspace/files.js";
import type { Output, ToolContext } from "./tool.js";

// What the tools that change files have in common.

const MOST_LISTED = 8;

/** The files and symbols that the model has read settle which of several namesakes it means. */
export function editOptions({ graph, conversation, scope }: ToolContext): EditOptions {
  const passages = entriesOf(conversation, "result").flatMap((result) => result.passages ?? []);
  const shown = Object.keys(hashesSeen(conversation)).flatMap((path) => {
    const text = readText(graph.tree, path);
    return text === undefined ? [] : [[path, text] as const];
  });
  return { scope, shown: new Map(shown), opened: passages.reverse().slice(0, 50).map(passageLabel) };
}

/**
 * Makes a proposed change, and shows it as it now is. One that `overwrites` does not quote what it replaces, so it is
 * refused if someone else has changed the file since the model saw it.
 */
export async function applyProposal(
  context: ToolContext,
  proposal: Proposal,
  { overwrites = false } = {},
): Promise<Output> {
  if (!proposal.ok) throw new KeyholeError("refused", proposal.error);
  const { changes, notes, doubts, leftovers = [] } = proposal;
  const files = await Promise.all(changes.map(changedFile));
  const seen = hashesSeen(context.conversation);
  const stale = overwrites && files.find(({ path, before }) => before && seen[path] && seen[path] !== before.hash);
  if (stale) throw new KeyholeError("refused", `${stale.path} has changed since you read it. Read it again.`);

  const changed = files.flatMap(changedLabels);
  const outdated = files.flatMap(({ before, after }) =>
    before ? outdatedUsers(context.graph, before.symbols, after?.symbols ?? []) : [],
  );
  const toUpdate = outdated.filter((user) => !changed.includes(user) && !files.some(({ path }) => path === user));
  await context.write(changes);
  const errors = await context.gate.diagnose(changes);
  const view = viewChange(files);
  const listed = (title: string, items: string[]) =>
    items.length > 0 ? `${title}\n${someOf(items, MOST_LISTED)}` : [];
  const news = [
    [...notes, ...doubts.map(describeDoubt)],
    listed("New type errors:", errors),
    listed("These use a name or a signature that has changed:", toUpdate),
    listed(
      "The old name is still at:",
      leftovers.map(({ path, line, text }) => `${path}:${line} \`${text}\``),
    ),
  ].flat();
  return { ...view, changed, text: paragraphs(view.text, news.join("\n")), gist: ["Done.", ...news].join("\n") };
}
