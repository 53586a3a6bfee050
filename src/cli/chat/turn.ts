import type { RunEvent } from "../../agent/events.js";
import type { RunOptions } from "../../agent/run.js";
import type { Answer } from "../command.js";
import { runOptions } from "../commands/run.js";
import { type Around, Cancelled, hasTerminal } from "../confirm.js";
import { runAnswer } from "../report.js";
import { watchKeys } from "./keys.js";
import type { Session } from "./session.js";

const STEERING = "Interrupted. Say what to do differently, or `continue`.";

/** Sends one message. `draft` is what the user typed meanwhile. */
export async function takeTurn(session: Session, message: string): Promise<Omit<Answer, "json"> & { draft: string }> {
  const { call, conversation, approved } = session;
  const controller = new AbortController();
  const keys = hasTerminal() ? watchKeys(() => controller.abort()) : undefined;
  const around: Around = (ask) =>
    (keys ? keys.lend(ask) : ask()).catch((error) => {
      if (error instanceof Cancelled) controller.abort();
      throw error;
    });
  const options = runOptions({ ...call, signal: AbortSignal.any([call.signal, controller.signal]) }, around);
  const seen = { edits: false };

  const watched: RunOptions = {
    ...options,
    onEvent(event: RunEvent) {
      if (event.type === "prompt" && !event.subAgent) session.lastPrompt = event;
      if (event.type === "step" && event.result.type === "reset") session.lastReset = event.result;
      if (event.type !== "start") options.onEvent?.(event);
    },
  };
  const { approveTests, approveEdit } = options;
  if (approveTests && approveEdit) {
    watched.approveTests = async (question) => {
      const approval = approved.has(question) || (await approveTests(question));
      if (approval) approved.add(question);
      return approval;
    };
    watched.approveEdit = (edit) => {
      seen.edits = true;
      return approveEdit(edit);
    };
  }

  try {
    const report = await conversation.say(message, watched);
    session.reports.push(report);
    const answer = await runAnswer(call.tree, report, { patch: !seen.edits, goOn: "`continue`" });
    return { ...answer, ...(controller.signal.aborted && { text: STEERING }), draft: keys?.release() ?? "" };
  } catch (error) {
    const draft = keys?.release() ?? "";
    if (controller.signal.aborted) return { text: "Interrupted.", draft };
    throw error;
  }
}
