import { randomUUID } from "node:crypto";
import { join } from "node:path";
import {
  type AgentContext,
  type CreateElicitationRequest,
  CreateElicitationResponse,
  type ElicitationSchema,
  type PermissionOption,
  type RequestPermissionOutcome,
  type RequestPermissionRequest,
  type SessionUpdate,
  type ToolCall,
  type ToolCallContent,
} from "@agentclientprotocol/sdk";
import { fenced } from "../../context/wording.js";
import { redact } from "../../secrets.js";
import type { Tree } from "../../workspace/tree.js";

export type Card = Omit<ToolCall, "toolCallId">;
type Chunk = "user_message_chunk" | "agent_message_chunk" | "agent_thought_chunk";

/** The editor, as one turn of one session reaches it. A tool call is shown as a card, which is updated by its id. */
export interface Editor {
  tree: Tree;
  /** The tree's root as the editor spells it, which may be through a link. */
  cwd: string;
  absolute(path: string): string;
  send(update: SessionUpdate): void;
  write(kind: Chunk, text: string): void;
  /** A paragraph for the user. */
  say(text: string): void;
  show(card: Card): string;
  update(id: string, change: Partial<Card>): void;
  /** Marks each card that is still pending or in progress as failed. */
  failUnfinished(): void;
  /** Rejects as soon as the signal aborts, whether or not the editor answers. */
  ask(id: string, card: Card, options: PermissionOption[], signal: AbortSignal): Promise<RequestPermissionOutcome>;
  /** Asks for some text in a form. Undefined if the user declines or dismisses it. */
  elicit(question: string, signal: AbortSignal): Promise<string | undefined>;
  /** The file as the editor holds it, saved or not. */
  readFile(path: string): Promise<string>;
  writeFile(path: string, content: string): Promise<void>;
  /** Settles once all that was sent is on its way. */
  flush(): Promise<void>;
}

const ONE_ANSWER: ElicitationSchema = {
  type: "object",
  properties: { answer: { type: "string", title: "Answer" } },
  required: ["answer"],
};

export function reachEditor(client: AgentContext, sessionId: string, tree: Tree, cwd: string): Editor {
  const unfinished = new Set<string>();
  let sent = Promise.resolve();

  const send = (update: SessionUpdate) => {
    // An editor that has gone cannot be told, and the run still has its step to take back.
    sent = client.notify("session/update", { sessionId, update }).catch(() => {});
  };
  const write = (sessionUpdate: Chunk, text: string) =>
    send({ sessionUpdate, content: { type: "text", text: redact(text) } });
  const track = (id: string, { status }: Partial<Card>) => {
    if (status === "pending" || status === "in_progress") unfinished.add(id);
    else if (status) unfinished.delete(id);
  };
  const update = (toolCallId: string, change: Partial<Card>) => {
    track(toolCallId, change);
    send({ sessionUpdate: "tool_call_update", toolCallId, ...change });
  };

  return {
    ...{ tree, cwd, send, write, update },
    absolute: (path) => join(cwd, path),
    say: (text) => write("agent_message_chunk", `${text}\n\n`),
    show(card) {
      const toolCallId = randomUUID();
      track(toolCallId, card);
      send({ sessionUpdate: "tool_call", toolCallId, ...card });
      return toolCallId;
    },
    failUnfinished() {
      for (const id of unfinished) update(id, { status: "failed" });
    },
    async ask(toolCallId, card, options, cancellationSignal) {
      const request: RequestPermissionRequest = { sessionId, toolCall: { toolCallId, ...card }, options };
      const waiting = { cancellationSignal, stopWaitingOnCancel: true };
      return (await client.request("session/request_permission", request, waiting)).outcome;
    },
    async elicit(question, cancellationSignal) {
      const request: CreateElicitationRequest = {
        sessionId,
        mode: "form",
        message: redact(question),
        requestedSchema: ONE_ANSWER,
      };
      const reply = await client.request("elicitation/create", request, {
        cancellationSignal,
        stopWaitingOnCancel: true,
      });
      return CreateElicitationResponse.isAccept(reply) ? reply.content?.answer?.toString() : undefined;
    },
    readFile: async (path) => (await client.request("fs/read_text_file", { sessionId, path: join(cwd, path) })).content,
    async writeFile(path, content) {
      await client.request("fs/write_text_file", { sessionId, path: join(cwd, path), content });
    },
    flush: () => sent,
  };
}

/** A card's text. An editor reads it as Markdown, so a fence keeps it as it is. */
export function verbatim(text: string): ToolCallContent[] {
  return text === "" ? [] : [{ type: "content", content: { type: "text", text: fenced(redact(text)) } }];
}
