import { clip } from "../context/clip.js";
import { headingOf } from "../context/prompt.js";
import { fitResult, newRules, readerFor, resultBudget } from "../context/results.js";
import { paragraphs } from "../context/wording.js";
import { KeyholeError } from "../errors.js";
import { type EntryOf, entriesOf, lastOf, planOf, since } from "../memory/log.js";
import type { ToolCall } from "../model/model.js";
import { redact } from "../secrets.js";
import { resolveCall } from "../tools/calls.js";
import type { Action, Output } from "../tools/tool.js";
import { fingerprint } from "../workspace/fingerprint.js";
import { withoutGuessedRoot } from "../workspace/guessed-root.js";
import { NotPermitted } from "./approvals.js";
import { refusalByHooks } from "./hooks.js";
import type { Session } from "./session.js";

const MOST_LOCATIONS = 10;
const DURATION = /\d[\d.]* ?m?s\b|duration_ms:? [\d.]+/g;

type Performed = Action & Output & { isError?: boolean };

/** Performs the calls of the last reply that have no result yet, in their order. Sub-agents may work side by side. */
export async function performCalls(session: Session): Promise<void> {
  const { log, model, settings } = session;
  const turn = since(log, "user", "verdict");
  const answered = entriesOf(since(turn, "reply"), "result").length;
  const waiting = lastOf(turn, "reply")?.calls.slice(answered) ?? [];
  const slots = model.isConcurrent ? settings.parallel : 1;
  while (waiting.length > 0) {
    session.signal?.throwIfAborted();
    const others = waiting.findIndex(({ name }) => name !== "ask");
    const share = resultBudget(session, waiting.length);
    const batch = waiting.splice(0, Math.max(1, Math.min(slots, others < 0 ? waiting.length : others)));
    const settled = await Promise.allSettled(batch.map((call) => perform(session, call, share)));
    for (const [at, one] of settled.entries()) {
      if (one.status === "rejected") throw one.reason;
      record(session, batch[at] as ToolCall, one.value);
    }
  }
}

/** Whatever is wrong with a call, the model gets the reason as its result. */
async function perform(session: Session, call: ToolCall, budget: number): Promise<Performed> {
  let action: Action = { verb: call.name, argument: "", body: "" };
  try {
    const { tool, args } = resolveCall(call);
    if (["read", "edit"].includes(tool.name)) args.path = withoutGuessedRoot(session.graph.tree, String(args.path));
    const [verb, argument = ""] = tool.action(args);
    action = { verb, argument, body: String(args.body ?? args.content ?? args.code ?? "") };
    session.begin({ move: "call", call: headingOf(action) });
    if (!session.tools.includes(tool) && !["ask_user", "fetch"].includes(tool.name))
      throw new KeyholeError("refused", `${verb} is not available in this run.`);
    const refusal = await refusalByHooks(session, action);
    if (refusal) throw new KeyholeError("refused", refusal);

    const reader = readerFor(session, action, budget);
    const output = await tool.run(args, { ...session, reader });
    // A hook gets the whole output. If it leaves that as it is, the model is shown the tool's shorter view of it.
    const whole = redact(output.whole ?? output.text);
    let told = whole;
    for (const hook of session.hooks()) told = (await hook.after?.(action, told)) ?? told;
    const text = told.startsWith(whole) ? redact(output.text) + told.slice(whole.length) : told;
    return { ...action, ...output, text: paragraphs(fitResult(text, reader), newRules(session, output)), whole: told };
  } catch (error) {
    if (!(error instanceof KeyholeError) || error.kind === "model" || error instanceof NotPermitted) throw error;
    return { ...action, text: clip(error.message, budget), isError: true };
  }
}

function record(session: Session, call: ToolCall, { body: _, whole, learned, ...performed }: Performed): void {
  const { verb, argument, text, isError = false, passages = [], plan, changed, hashes } = performed;
  // Code that is read again is shown as a pointer, so there it is the file that says whether anything is new.
  const news = verb === "open" && hashes ? JSON.stringify(hashes) : (whole ?? text).replace(DURATION, "");
  const said = [call.name, call.arguments, news].join("\n");
  const result: EntryOf<"result"> = { type: "result", callId: call.id, fingerprint: fingerprint(said), ...performed };
  const isNew =
    changed !== undefined || !entriesOf(session.log, "result").some((old) => old.fingerprint === result.fingerprint);
  session.meter.add({ actions: 1, usefulActions: isNew && !isError ? 1 : 0 });
  const locations = passages
    .filter((one, at) => one.by === "match" || one.path !== passages[at - 1]?.path)
    .map(({ path, line }) => ({ path, line }))
    .slice(0, MOST_LOCATIONS);
  session.emit({ type: "action", verb, argument, output: text, refused: isError, locations });
  session.append(result, learned);
  const current = planOf(session.log).findIndex(({ done }) => !done);
  if (plan) session.emit({ type: "plan", items: plan.map((item, at) => ({ ...item, current: at === current })) });
}
