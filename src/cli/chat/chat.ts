import { type Conversation, openConversation, startConversation } from "../../agent/conversation.js";
import type { RunEvent, RunReport } from "../../agent/events.js";
import type { RunOptions } from "../../agent/run.js";
import type { EntryOf } from "../../memory/log.js";
import { Permissions } from "../../serve/talk/modes.js";
import type { Call } from "../command.js";
import { latestConversation, type RunFlags } from "../commands/run.js";
import { type LastChat, readLastChat, saveLastChat } from "./last-chat.js";

export type ChatFlags = RunFlags & { model?: string; baseUrl?: string; continue?: boolean; json?: boolean };

export interface Choice {
  value: string;
  label: string;
  description?: string;
}

/** Where a chat is shown: on a screen that it draws, or as lines of output. */
export interface Front {
  print(text: string): void;
  /** Shows what a command of the user's prints, until it ends. */
  watch?(command: string): (tail: string) => void;
  /** How a run reaches the user. */
  host(call: Call<ChatFlags>): RunOptions;
  showEnding(report: RunReport): Promise<void> | void;
  /** Undefined if the user chooses none. */
  pick?(title: string, choices: Choice[]): Promise<string | undefined>;
  /** Shows a conversation's earlier turns, in place of all that is shown. */
  replay?(conversationId: string): Promise<void>;
}

/** What a chat knows beyond what is stored. */
export interface Chat {
  /** `/model` changes its flags. */
  call: Call<ChatFlags>;
  choice?: LastChat["choice"];
  conversation: Conversation;
  permissions: Permissions;
  reports: RunReport[];
  lastPrompt?: Extract<RunEvent, { type: "prompt" }>;
  lastReset?: EntryOf<"reset">;
  /** What the user's own commands printed. It goes along with their next message. */
  outputs: string[];
  /** The next message steers a run that was interrupted. */
  isInterrupted: boolean;
  isOver: boolean;
}

export async function openChat(call: Call<ChatFlags>): Promise<Chat> {
  const { tree, flags } = call;
  const last = flags.continue ? readLastChat(tree) : undefined;
  const earlier = flags.continue ? await latestConversation(tree, "chat", last?.conversation) : undefined;
  const choice = flags.model === undefined ? last?.choice : undefined;
  const permissions = new Permissions(tree, flags.yes ?? false);
  if (last?.isReadOnly) permissions.mode = "read-only";
  return {
    call: { ...call, flags: { ...flags, ...choice } },
    conversation: earlier ? openConversation(tree, earlier) : startConversation(tree),
    ...{ choice, permissions, reports: [], outputs: [], isInterrupted: false, isOver: false },
  };
}

/** Has `--continue` come back to the chat as it now is. */
export function markPlace({ call, conversation, choice, permissions }: Chat): void {
  saveLastChat(call.tree, { conversation: conversation.id, choice, isReadOnly: permissions.mode === "read-only" });
}

/** Leaves the conversation for an earlier one, or for a new one. */
export async function switchConversation(chat: Chat, id?: string): Promise<void> {
  const { tree } = chat.call;
  await chat.conversation.close();
  chat.conversation = id ? openConversation(tree, id) : startConversation(tree);
  Object.assign(chat, { lastPrompt: undefined, lastReset: undefined, outputs: [], isInterrupted: false });
  if (id) markPlace(chat);
}
