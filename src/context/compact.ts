import type { Memory } from "../memory/memory.js";
import { openLog } from "../memory/open-log.js";
import { runsOfConversation } from "../memory/runs.js";
import { handoffOf } from "./handoff.js";
import { taskOf } from "./situation.js";
import { hasReplied } from "./window.js";

/** Ends a conversation's episode, so that its next prompt is made from the working set. False if none is open. */
export function compact(memory: Memory, conversationId: string): boolean {
  const latest = runsOfConversation(memory, conversationId).at(-1);
  if (!latest) return false;
  const { conversation, log, store } = openLog(memory, latest, conversationId);
  if (!hasReplied(conversation)) return false;
  const handoff = handoffOf(conversation, taskOf(log));
  store({ type: "reset", text: "", sections: {}, carried: 0, reason: "asked", handoff }, []);
  return true;
}
