import type { ContentBlock, StopReason } from "@agentclientprotocol/sdk";
import type { Conversation } from "../../agent/conversation.js";
import type { RunReport } from "../../agent/events.js";
import type { RunOptions } from "../../agent/run.js";
import { fenced, paragraphs } from "../../context/wording.js";
import { messageOf } from "../../errors.js";
import { describeProof } from "../../proof/describe.js";
import { type Outcome, readSlash, slashCommands } from "../talk/commands.js";
import { meaningOf } from "../talk/meaning.js";
import { type FileAccess, unsavedBuffers } from "./buffers.js";
import type { Choices } from "./choices.js";
import type { Editor } from "./editor.js";
import { narrate } from "./narrator.js";
import { askInEditor } from "./permissions.js";
import { messageFrom } from "./prompt.js";

/** What the command line and the editor have said for every session. */
export interface Preferences {
  settings: RunOptions["settings"];
  /** Ask nothing, as `run --yes` does. */
  yes: boolean;
  /** The editor can put a question to the user as a form. */
  hasForms?: boolean;
  files?: FileAccess;
}

const AT_LIMIT = { steps: "max_turn_requests", tokens: "max_tokens" } as const;

/** Answers one prompt. Whatever goes wrong is told as a message, so the session lives on. */
export async function takeTurn(
  editor: Editor,
  conversation: Conversation,
  blocks: ContentBlock[],
  { yes, hasForms, files = {}, choices, signal: cancelled }: Preferences & { choices: Choices; signal: AbortSignal },
): Promise<StopReason> {
  const own = new AbortController();
  const signal = AbortSignal.any([cancelled, own.signal]);
  const narrator = narrate(editor);
  const questions = yes
    ? { confirm: async () => true }
    : askInEditor(editor, narrator, { signal, interrupt: (why) => own.abort(why) }, hasForms);

  let ending: string | undefined;
  let stopReason: StopReason = "end_turn";
  try {
    signal.throwIfAborted();
    const outcome = await outcomeOf(editor, conversation, messageFrom(editor, blocks));
    if ("message" in outcome) {
      const host = { ...questions, ...unsavedBuffers(editor, files), signal, onEvent: narrator.onEvent };
      const options = choices.permissions.over({ ...host, settings: choices.settings });
      const report = await conversation.say(outcome.message, options);
      if (!signal.aborted || report.status !== "interrupted") ending = summaryOf(report);
      if (report.limit) stopReason = AT_LIMIT[report.limit];
    } else {
      ending = paragraphs(outcome.text, outcome.patch && fenced(outcome.patch).replace("\n", "diff\n"));
    }
  } catch (error) {
    if (!signal.aborted) ending = messageOf(error);
  }

  const isPlanRefused = own.signal.reason === "plan refused";
  editor.failUnfinished();
  if (isPlanRefused) editor.say("The plan was not followed. Say what to do differently.");
  else if (ending) editor.say(ending);
  await editor.flush();
  return cancelled.aborted || own.signal.reason === "cancelled" ? "cancelled" : stopReason;
}

async function outcomeOf({ tree, say }: Editor, { id }: Conversation, message: string): Promise<Outcome> {
  const slash = readSlash(message);
  const command = slash && slashCommands(tree).find(({ name }) => name === slash.name);
  return slash && command ? command.perform({ tree, conversationId: id, warn: say }, slash.argument) : { message };
}

function summaryOf(report: RunReport): string {
  const { status, answer, error, stillFailing, commit } = report;
  const isDone = status === "verified" || status === "unverified";
  return paragraphs(
    error,
    answer,
    status !== "answered" && `**${status}**: ${meaningOf(report, { goOn: "Saying `continue`", diff: "/diff" })}`,
    ...(report.proof ? describeProof(report.proof) : []),
    commit && `Committed as ${commit}.`,
    isDone && stillFailing.length > 0 && `Some tests failed before the run too, such as \`${stillFailing[0]}\`.`,
  );
}
