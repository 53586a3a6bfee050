import { findingsIn } from "../context/findings.js";
import { handoffOf, withNotes } from "../context/handoff.js";
import { taskOf } from "../context/situation.js";
import { type FixedPrompt, fittingReset, hasReplied, promptOf, resetDue } from "../context/window.js";
import { Refusal } from "../edit/proposal.js";
import { type EntryOf, entriesOf, type Log, planOf, since } from "../memory/log.js";
import { newCallId } from "../model/messages.js";
import { type Reply, ToolsUnsupported } from "../model/model.js";
import { awaitsResult, hasSaidEnough, MOST_CALLS, readActions } from "../tools/action-lines.js";
import { definitionOf, VERBS } from "../tools/table.js";
import { consult } from "./consult.js";
import { fixedPrompt, HANDOFF_PROMPT, SLIPS } from "./prompts.js";
import type { Session } from "./session.js";

/** Other agents end a turn by calling one of these. */
const FINISHING = ["done", "finish", "attempt_completion"];
const NO_CALLS: Omit<EntryOf<"reply">, "text"> = { type: "reply", calls: [], encoding: "native" };
const HANDOFF_REQUEST = { replyTokens: { least: 120, most: 400 }, thinking: false, startsEpisode: false } as const;

/** Asks the model for its next step, and stores the reply. If the server turns the request away, nothing is stored. */
export async function nextReply(session: Session): Promise<void> {
  const { conversation, log, settings } = session;
  const fixed = fixedPrompt(session);
  const reason = await resetDue(session, fixed);
  if (reason) await reset(session, fixed, reason);
  const request = promptOf(conversation, fixed, session.model);
  // Once a model has made a native call, its prose is prose.
  const readsLines =
    !request.tools ||
    !entriesOf(conversation, "reply").some(({ encoding, calls }) => encoding === "native" && calls.length > 0);
  session.begin({ move: "reply", item: planOf(log).find(({ done }) => !done)?.text });
  let written = "";
  try {
    const reply = await consult(session, {
      ...request,
      knownTools: session.tools.flatMap((tool) =>
        [tool.name, ...Object.keys(tool.verbs)].map((name) => ({ ...definitionOf(tool), name })),
      ),
      seed: settings.seed === undefined ? undefined : log.length,
      isComplete(text) {
        written = text;
        return readsLines && hasSaidEnough(text);
      },
    });
    if (reply) session.append(entryOf(reply, readsLines, log));
  } catch (error) {
    // The user's next message may well be about what they have just read.
    if (session.signal?.aborted && written.trim())
      session.append({ ...NO_CALLS, text: written, slip: SLIPS.interrupted });
    if (!(error instanceof ToolsUnsupported) || settings.protocol === "native") throw error;
    session.emit({ type: "notice", text: "The server takes no tools, so the model is asked for action lines." });
  }
}

async function reset(session: Session, fixed: FixedPrompt, reason: EntryOf<"reset">["reason"]): Promise<void> {
  const { conversation, log, graph, model, settings } = session;
  const goal = await session.gate.goal();
  session.begin({ move: "reset" });
  let handoff = hasReplied(conversation) ? handoffOf(conversation, taskOf(log)) : undefined;
  if (handoff && settings.handoff === "model") {
    // The last step is what no longer fits, and it is carried over anyway.
    const earlier = conversation.slice(0, -1 - since(conversation, "reply").length);
    const request = promptOf([...earlier, { type: "note", text: HANDOFF_PROMPT }], fixed, model);
    handoff = withNotes(handoff, (await consult(session, { ...request, ...HANDOFF_REQUEST }))?.text);
  }
  const findings = await findingsIn(graph, since(conversation, "reset"), handoff?.learned ?? []);
  session.append(await fittingReset(session, fixed, { reason, handoff, goal }), findings);
}

function entryOf(reply: Reply, readsLines: boolean, log: Log): EntryOf<"reply"> {
  const { text, calls, finish, malformed } = reply;
  const said = { ...NO_CALLS, text, reasoning: reply.reasoning || undefined };
  if (finish === "length") return { ...said, slip: SLIPS.cutOff };
  const [first] = calls;
  if (first && calls.length === 1 && FINISHING.includes(first.name)) {
    const answer = text.trim() || (/: *"(.*)"/s.exec(first.arguments)?.[1]?.replaceAll("\\n", "\n") ?? "");
    return { ...said, text: answer, answer };
  }
  if (first) return { ...said, calls: calls.slice(0, MOST_CALLS) };
  if (malformed) return { ...said, slip: SLIPS.malformed(malformed) };
  const hasWorked = entriesOf(since(log, "user"), "result").some(({ changed }) => changed);
  if (text.trim() === "" && !hasWorked) return { ...said, slip: SLIPS.empty };
  return { ...said, ...((readsLines && actionsIn(text)) || { answer: text.trim() }) };
}

function actionsIn(text: string): Partial<EntryOf<"reply">> | undefined {
  try {
    const actions = readActions(text).calls.slice(0, MOST_CALLS);
    const calls = actions.flatMap(({ verb, argument, body }) => {
      const line = VERBS.get(verb);
      const args = JSON.stringify(line?.read(argument, body));
      return line ? { id: newCallId(), name: line.tool.name, arguments: args } : [];
    });
    // A model that asks to read something and says done in one breath has not seen it yet.
    const done = actions.some(awaitsResult) ? undefined : actions.find(({ verb }) => verb === "done");
    return actions.length > 0
      ? { encoding: "text", calls, answer: done && `${done.argument}\n${done.body}`.trim() }
      : undefined;
  } catch (error) {
    if (error instanceof Refusal) return { encoding: "text", slip: error.message };
    throw error;
  }
}
