import { oneLine } from "../../context/clip.js";
import { compact } from "../../context/compact.js";
import { findSkills } from "../../context/guidance.js";
import { paragraphs } from "../../context/wording.js";
import { formatPatch } from "../../edit/patch.js";
import { bestAttempt, keptChanges, keptPaths } from "../../memory/journal.js";
import { type Memory, withMemory } from "../../memory/memory.js";
import { type RunRecord, runsOfConversation } from "../../memory/runs.js";
import { isCommitted, uncommittedChanges } from "../../memory/uncommitted.js";
import { describeReversal, redoRun, undoneRuns, undoRun } from "../../memory/undo.js";
import { withWriter } from "../../memory/writer.js";
import { commitChanges, requireCommittable } from "../../workspace/commit.js";
import type { Tree } from "../../workspace/tree.js";

// The slash commands that the chat and editors share.

export interface Place {
  tree: Tree;
  conversationId: string;
  signal?: AbortSignal;
  warn(text: string): void;
}

/** Something to show the user, or a message to send in the command's place. */
export type Outcome = { text: string; patch?: string } | { message: string };

export interface SlashCommand<Context = Place> {
  name: string;
  summary: string;
  perform(context: Context, argument: string): Promise<Outcome> | Outcome;
}

const UNCHANGED = "This conversation has changed nothing.";
const INIT = `Write AGENTS.md at the root of this repository, or improve the one that is there.

It is read before every task, so keep it under 30 lines. Look at the README, the build files and some of the code first. \
Give the commands that build, test and lint, how to run one test, what the main folders hold, and the conventions that a \
newcomer would get wrong. State only what you have seen.`;

const HASH_LENGTH = 8;
const QUOTED_TOKENS = 20;
const quoted = ({ task }: RunRecord) => `"${oneLine(task, QUOTED_TOKENS)}"`;

const COMMANDS: SlashCommand[] = [
  {
    name: "diff",
    summary: "show the latest change",
    perform: ({ tree, warn, conversationId }) =>
      withMemory(tree, warn, (memory) => latestChange(memory, conversationId)),
  },
  {
    name: "undo",
    summary: "take it back; each goes one further back",
    perform: ({ tree, warn, conversationId }) =>
      withWriter(tree, warn, (memory) => {
        const run = runsOfConversation(memory, conversationId).findLast(({ id }) => keptPaths(memory, id).length > 0);
        if (!run) return { text: "There is nothing to take back." };
        const note =
          isCommitted(memory, run.id) && "That change was committed, and the commit stays. /redo puts it back.";
        const text = `Undoing ${quoted(run)}\n${describeReversal(tree, undoRun(memory, run.id), "take back")}`;
        return { text: paragraphs(text, note) };
      }),
  },
  {
    name: "redo",
    summary: "put back what undo took out",
    perform: ({ tree, warn, conversationId }) =>
      withWriter(tree, warn, (memory) => {
        const own = runsOfConversation(memory, conversationId);
        const [run] = undoneRuns(memory).flatMap((id) => own.filter((one) => one.id === id));
        if (!run) return { text: "There is nothing to put back." };
        return { text: `Redoing ${quoted(run)}\n${describeReversal(tree, redoRun(memory, run.id), "put back")}` };
      }),
  },
  {
    name: "commit",
    summary: "commit this conversation's changes, and none of yours; add the message",
    perform: (place, message) => withWriter(place.tree, place.warn, (memory) => commit(memory, place, message)),
  },
  {
    name: "compact",
    summary: "clear the window, and keep the code at hand and a summary",
    perform: ({ tree, warn, conversationId }) =>
      withMemory(tree, warn, (memory) => ({
        text: compact(memory, conversationId)
          ? "Compacted. The next message starts from the code at hand and a summary."
          : "There is nothing to compact.",
      })),
  },
  {
    name: "init",
    summary: "have the model write an AGENTS.md",
    perform: (_, wishes) => ({ message: paragraphs(INIT, wishes) }),
  },
];

/** The built-in commands, then one for each skill. */
export function slashCommands(tree: Tree): SlashCommand[] {
  const skills = findSkills(tree).map(
    ({ name, description, body, folder }): SlashCommand => ({
      name,
      summary: description.split("\n", 1)[0] || "a skill",
      perform: (_, argument) => ({
        message: paragraphs(argument, `Follow the skill ${name}:`, `${body}\n(Its files are in ${folder}.)`),
      }),
    }),
  );
  return [...COMMANDS, ...skills.filter(({ name }) => !COMMANDS.some((command) => command.name === name))];
}

/** Undefined for a message, which may well start with a path such as `/api/users`. */
export function readSlash(line: string): { name: string; argument: string } | undefined {
  const [, name, argument = ""] = /^\/([\w-]+)(?:\s+(.*))?$/s.exec(line.trim()) ?? [];
  return name === undefined ? undefined : { name, argument };
}

async function commit(memory: Memory, { tree, conversationId, signal }: Place, message: string): Promise<Outcome> {
  const branch = requireCommittable(tree);
  const runs = runsOfConversation(memory, conversationId);
  const changes = uncommittedChanges(
    memory,
    runs.map(({ id }) => id),
  );
  if (!runs[0] || changes.length === 0) return { text: "This conversation has no change that is not committed." };
  const paths = changes.map(({ path }) => path).join(", ");
  if (message === "") return { text: `To commit the changes to ${paths}, enter /commit with a message.` };
  const hash = await commitChanges(tree, changes, { message, branch, startedAt: runs[0].startedAt, signal });
  return { text: `Committed ${hash.slice(0, HASH_LENGTH)} on ${branch}: ${paths}` };
}

function latestChange(memory: Memory, conversationId: string): Outcome {
  for (const { id, status } of runsOfConversation(memory, conversationId).reverse()) {
    const kept = keptChanges(memory, id);
    if (kept.length > 0) return { text: "", patch: formatPatch(kept) };
    const attempt = status === "undone" ? [] : bestAttempt(memory, id);
    if (attempt.length > 0)
      return { text: "This is the best attempt. It is not in the tree.", patch: formatPatch(attempt) };
  }
  return { text: UNCHANGED };
}
