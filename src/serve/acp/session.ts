import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import {
  type AgentContext,
  type ContentBlock,
  RequestError,
  type SessionInfo,
  type StopReason,
} from "@agentclientprotocol/sdk";
import { type Conversation, openConversation, startConversation } from "../../agent/conversation.js";
import { paragraphs } from "../../context/wording.js";
import { withAnyMemory } from "../../memory/fresh-graph.js";
import { listConversations } from "../../memory/runs.js";
import { openTree, type Tree } from "../../workspace/tree.js";
import { slashCommands } from "../talk/commands.js";
import { Choices } from "./choices.js";
import { type Editor, reachEditor } from "./editor.js";
import { type Preferences, takeTurn } from "./turn.js";

/** One thread in the editor: a conversation about the tree at its `cwd`. It holds the model until it is closed. */
export class Session {
  private readonly tree: Tree;
  private readonly conversation: Conversation;
  readonly choices: Choices;
  private cancellation = new AbortController();
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly cwd: string,
    private readonly preferences: Preferences,
    id?: string,
  ) {
    this.tree = treeAt(cwd);
    this.choices = new Choices(this.tree, preferences.settings, preferences.yes);
    this.conversation = id === undefined ? startConversation(this.tree) : openConversation(this.tree, id);
  }

  get id(): string {
    return this.conversation.id;
  }

  /** An editor may send a prompt while the one before it is still being taken back, so it waits for that. */
  prompt(client: AgentContext, blocks: ContentBlock[], request: AbortSignal): Promise<StopReason> {
    const signal = AbortSignal.any([request, this.cancellation.signal]);
    const turn = this.lastTurn.then(() =>
      takeTurn(this.editor(client), this.conversation, blocks, { ...this.preferences, choices: this.choices, signal }),
    );
    this.lastTurn = turn.catch(() => {});
    return turn;
  }

  offerCommands(client: AgentContext): void {
    const availableCommands = slashCommands(this.tree).map(({ name, summary }) => ({ name, description: summary }));
    this.editor(client).send({ sessionUpdate: "available_commands_update", availableCommands });
  }

  /** Ends the turn that is under way, and any that wait. */
  cancel(): void {
    this.cancellation.abort();
    this.cancellation = new AbortController();
  }

  /** Shows the earlier turns again, and returns how many there were. */
  async replay(client: AgentContext): Promise<number> {
    const editor = this.editor(client);
    const turns = await this.conversation.turns();
    for (const { message, status, answer, changedFiles } of turns) {
      editor.write("user_message_chunk", message);
      const changed = changedFiles.length > 0 ? `: changed ${changedFiles.join(", ")}` : "";
      editor.say(paragraphs(answer, status !== "answered" && `**${status}**${changed}`));
    }
    await editor.flush();
    return turns.length;
  }

  async close(): Promise<void> {
    this.cancel();
    await this.lastTurn;
    await this.conversation.close();
  }

  private editor(client: AgentContext): Editor {
    return reachEditor(client, this.id, this.tree, this.cwd);
  }
}

/** The conversations that are stored in the tree at `cwd`, latest first. */
export async function storedSessions(cwd: string, warn: (text: string) => void): Promise<SessionInfo[]> {
  const stored = (await withAnyMemory(treeAt(cwd), warn, listConversations)) ?? [];
  return stored.map(({ id, task, updatedAt }) => ({ sessionId: id, cwd, title: task.split("\n", 1)[0], updatedAt }));
}

function treeAt(cwd: string): Tree {
  if (isAbsolute(cwd) && statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return openTree(cwd);
  throw RequestError.invalidParams({ cwd }, "cwd must be the absolute path of a folder");
}
