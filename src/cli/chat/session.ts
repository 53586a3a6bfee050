import type { Conversation } from "../../agent/conversation.js";
import type { RunEvent, RunReport } from "../../agent/events.js";
import type { EntryOf } from "../../memory/log.js";
import type { Call } from "../command.js";
import type { RunFlags } from "../commands/run.js";

export type ChatFlags = RunFlags & {
  model?: string;
  baseUrl?: string;
  window?: string;
  continue?: boolean;
  json?: boolean;
};

/** What a chat knows beyond what is stored. */
export interface Session {
  /** `/model` changes its flags. */
  call: Call<ChatFlags>;
  conversation: Conversation;
  reports: RunReport[];
  lastPrompt?: Extract<RunEvent, { type: "prompt" }>;
  lastReset?: EntryOf<"reset">;
  /** A yes to running the tests holds for the whole chat. */
  approved: Set<string>;
  isOver: boolean;
}
