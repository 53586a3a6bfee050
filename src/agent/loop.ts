import { type EntryOf, type Log, lastOf, since } from "../memory/log.js";
import { performCalls } from "./perform.js";
import { nextReply } from "./reply.js";
import type { Session } from "./session.js";
import { reasonToStop } from "./stall.js";
import { judge, stop } from "./verdict.js";

/**
 * Asks the model, performs its calls, and has the gate judge each turn that it ends. All state is in the log, so this
 * goes on from wherever a run stands, and a kill loses at most the step in flight.
 */
export async function loop(session: Session): Promise<EntryOf<"verdict">> {
  for (;;) {
    session.signal?.throwIfAborted();
    await performCalls(session);
    const answer = answerIn(session.log);
    if (answer !== undefined) {
      const verdict = await judge(session, { answer });
      if (!verdict.objection) return verdict;
    }
    const reason = reasonToStop(session);
    if (reason) return stop(session, reason);
    for (const text of await session.takeMessages()) session.append({ type: "user", text });
    await nextReply(session);
  }
}

/** The model's last word, if it has ended its turn and has yet to hear what came of that. */
function answerIn(log: Log): string | undefined {
  const turn = since(log, "user", "verdict");
  const hasFailed = since(turn, "reply").some((entry) => entry.type === "result" && entry.isError);
  return hasFailed ? undefined : lastOf(turn, "reply")?.answer;
}
