import { EventEmitter, once } from "node:events";
import type { CopilotSession, Tool } from "@github/copilot-sdk";
import type { Prompt } from "../backend.js";
import { isObject, parseJson } from "../json.js";
import type { Message, ToolDefinition } from "../model.js";
import type { WrittenCall } from "../syntax/syntax.js";
import { sameMessages } from "./relay.js";

/** A session cannot be given a history, and starts with a user's message. The model never sees this one. */
const PLACEHOLDER: Message = { role: "user", content: "Go on." };

type StartSession = (system: string, tools: Tool[]) => Promise<CopilotSession>;

/** An SDK session, and how much of Keyhole's messages it stands for. A tool's handler waits for Keyhole's result. */
export class Conversation {
  readonly session: Promise<CopilotSession>;
  /** What the SDK has been given or has written, and so what its next request must hold. */
  readonly given: Message[] = [];
  /** The last prompt and its reply. */
  private history: Message[] = [];
  /** The SDK's ids for the calls of that reply. */
  private awaited: string[] = [];
  private readonly results = new Map<string, string>();
  private readonly arrivals = new EventEmitter();
  private readonly tools: ToolDefinition[];

  constructor({ messages: [first], tools = [] }: Prompt, start: StartSession) {
    if (first?.role === "system" && first.content.trim() !== "") this.given.push(first);
    this.tools = tools;
    const handler: Tool["handler"] = async (_arguments, { toolCallId }) => {
      if (!this.results.has(toolCallId)) await once(this.arrivals, toolCallId);
      return this.results.get(toolCallId);
    };
    const handled = tools.map((tool) => ({ ...tool, handler }));
    this.arrivals.setMaxListeners(0);
    this.session = start(this.given[0]?.content ?? "", handled);
  }

  /** Whether the prompt adds just what the session waits for: the results of its calls, or else a user's message. */
  isContinuedBy({ messages, tools = [] }: Prompt): boolean {
    const added = messages.slice(this.history.length).map(({ role }) => role);
    const wanted = this.awaited.length > 0 ? this.awaited.map(() => "tool") : ["user"];
    return (
      JSON.stringify([tools, added]) === JSON.stringify([this.tools, wanted]) &&
      sameMessages(messages.slice(0, this.history.length), this.history)
    );
  }

  /** Gives the SDK the end of the prompt, upon which it asks the model. */
  async advance(messages: Message[]): Promise<void> {
    const last = messages.at(-1);
    if (this.awaited.length === 0) {
      const message = last?.role === "user" ? last : PLACEHOLDER;
      this.given.push(message);
      await (await this.session).send({ prompt: message.content });
      return;
    }
    const results = messages.slice(-this.awaited.length);
    this.given.push(...results);
    for (const [index, id] of this.awaited.entries()) {
      this.results.set(id, results[index]?.content ?? "");
      this.arrivals.emit(id);
    }
  }

  idOf(call: number): string {
    return `call_${this.given.length}_${call}`;
  }

  /** Notes a whole reply. False if the session cannot go on from it, since the SDK would answer it by itself. */
  record(messages: Message[], text: string, calls: WrittenCall[]): boolean {
    const reply = { role: "assistant", content: text } as const;
    this.awaited = calls.map((_, index) => this.idOf(index));
    this.history = [...messages, reply];
    this.given.push(reply);
    const isValid = (call: WrittenCall) =>
      this.tools.some(({ name }) => name === call.name) && isObject(parseJson(call.arguments));
    return calls.length > 0 ? calls.every(isValid) : text.trim() !== "";
  }

  /** Nothing waits for this, and a session that is gone already needs no ending. */
  discard(): void {
    this.session
      .then(async (session) => {
        await session.abort();
        await session.disconnect();
      })
      .catch(() => {});
  }
}
