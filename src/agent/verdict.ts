import { showFailures } from "../context/failures.js";
import { paragraphs } from "../context/wording.js";
import { type EntryOf, entriesOf, lastOf, since } from "../memory/log.js";
import type { Verdict } from "../proof/records.js";
import { uses } from "../settings/schema.js";
import { refusalByHooks } from "./hooks.js";
import type { Session } from "./session.js";
import { callsLeft } from "./stall.js";

const MOST_OBJECTIONS = 4;
const NOT_DONE = { status: "stopped", proof: undefined } as const;
const FAILURES = { share: 0.12, most: 1500 };
const objections = new WeakMap<Session, Verdict | undefined>();

/** Has the gate judge the tree. Its objection goes to the model, unless that has heard one and changed nothing since. */
export async function judge(
  session: Session,
  { answer, isLast }: { answer?: string; isLast?: boolean },
): Promise<EntryOf<"verdict">> {
  const { graph, log, model, settings } = session;
  session.begin({ move: "judge" });
  const refusal = answer !== undefined && (await refusalByHooks(session, { verb: "done", argument: answer, body: "" }));
  // A model that answers an objection with no call has left nothing new to test.
  const objected = lastOf(since(log, "user", "resume", "result", "repair"), "verdict") && objections.get(session);
  const judged = objected || (await session.gate.judge());
  objections.set(session, judged.objection ? judged : undefined);
  const { why, objection, ...verdict } = refusal
    ? { ...judged, ...NOT_DONE, why: refusal, objection: refusal }
    : judged;
  const heard = entriesOf(since(log, "user", "resume"), "verdict").length;
  const insists = heard > 0 && !entriesOf(since(log, "verdict"), "result").some(({ changed }) => changed);
  const isFinal = !objection || isLast || insists || heard >= MOST_OBJECTIONS || callsLeft(session) <= 0;
  const failures = uses(settings, "feedback") ? verdict.failures : [];
  const shown = isFinal ? "" : showFailures(graph, failures, Math.min(FAILURES.most, model.window * FAILURES.share));
  const reason = verdict.status === "stopped" || verdict.status === "failed" ? why : undefined;
  const entry: EntryOf<"verdict"> = {
    ...{ type: "verdict", ...verdict, failures, answer: answer || undefined },
    ...(isFinal ? { reason } : { objection: paragraphs(objection, shown) }),
  };
  session.append(entry);
  return entry;
}

/** Ends a run at a limit or a stall. Its work stays, and the gate says which tests fail with it. */
export async function stop(session: Session, reason: string): Promise<EntryOf<"verdict">> {
  session.begin({ move: "judge" });
  const { route, failures, stillFailing } = await session.gate.judge();
  const entry: EntryOf<"verdict"> = { type: "verdict", ...NOT_DONE, reason, route, failures, stillFailing };
  session.append(entry);
  return entry;
}
