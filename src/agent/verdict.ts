import { showFailures } from "../context/failures.js";
import { paragraphs } from "../context/wording.js";
import { type EntryOf, entriesOf, since } from "../memory/log.js";
import { uses } from "../settings/schema.js";
import type { Session } from "./session.js";
import { callsLeft } from "./stall.js";

const MOST_OBJECTIONS = 4;
const FAILURES = { share: 0.12, most: 1500 };

/** Has the gate judge the tree. Its objection goes to the model, unless that has heard one and changed nothing since. */
export async function judge(
  session: Session,
  { answer, isLast }: { answer?: string; isLast?: boolean },
): Promise<EntryOf<"verdict">> {
  const { graph, log, model, settings } = session;
  session.begin({ move: "judge" });
  const { objection, ...verdict } = await session.gate.judge();
  const heard = entriesOf(since(log, "user", "resume"), "verdict").length;
  const insists = heard > 0 && !entriesOf(since(log, "verdict"), "result").some(({ changed }) => changed);
  const isFinal = !objection || isLast || insists || heard >= MOST_OBJECTIONS || callsLeft(session) <= 0;
  const failures = uses(settings, "feedback") ? verdict.failures : [];
  const shown = isFinal ? "" : showFailures(graph, failures, Math.min(FAILURES.most, model.window * FAILURES.share));
  const entry: EntryOf<"verdict"> = {
    ...{ type: "verdict", ...verdict, failures, answer: answer || undefined },
    ...(isFinal
      ? { reason: ["stopped", "failed"].includes(verdict.status) ? objection : undefined }
      : { objection: paragraphs(objection, shown) }),
  };
  session.append(entry);
  return entry;
}

/** Ends a run at a limit or a stall. Its work stays. */
export function stop(session: Session, reason: string): EntryOf<"verdict"> {
  const entry: EntryOf<"verdict"> = { type: "verdict", status: "stopped", reason, failures: [], stillFailing: [] };
  session.begin({ move: "judge" });
  session.append(entry);
  return entry;
}
