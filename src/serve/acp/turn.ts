import type { ContentBlock, StopReason } from "@agentclientprotocol/sdk";
import type { Conversation } from "../../agent/conversation.js";
import type { RunReport } from "../../agent/events.js";
import { meaningOf } from "../../agent/report.js";
import type { RunOptions } from "../../agent/run.js";
import { paragraphs } from "../../context/wording.js";
import { messageOf } from "../../errors.js";
import { describeProof } from "../../proof/describe.js";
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
}

const AT_LIMIT = { steps: "max_turn_requests", tokens: "max_tokens" } as const;

/** Answers one prompt. Whatever goes wrong is told as a message, so the session lives on. */
export async function takeTurn(
  editor: Editor,
  conversation: Conversation,
  blocks: ContentBlock[],
  { settings, yes, hasForms, signal: cancelled }: Preferences & { signal: AbortSignal },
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
    const options = { ...questions, settings, signal, onEvent: narrator.onEvent };
    const report = await conversation.say(messageFrom(editor, blocks), options);
    if (!signal.aborted || report.status !== "interrupted") ending = summaryOf(report);
    if (report.limit) stopReason = AT_LIMIT[report.limit];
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

function summaryOf(report: RunReport): string {
  const { status, answer, error, stillFailing, commit } = report;
  const isDone = status === "verified" || status === "unverified";
  return paragraphs(
    error,
    answer,
    status !== "answered" && `**${status}**: ${meaningOf(report, "Saying `continue`")}`,
    ...(report.proof ? describeProof(report.proof) : []),
    commit && `Committed as ${commit}.`,
    isDone && stillFailing.length > 0 && `Some tests failed before the run too, such as \`${stillFailing[0]}\`.`,
  );
}
