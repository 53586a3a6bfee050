import { startConversation } from "../../agent/conversation.js";
import { describeWorkingSet } from "../../context/working-set.js";
import { KeyholeError } from "../../errors.js";
import { textOf } from "../../model/messages.js";
import { diff, redo, undo } from "../commands/history.js";
import { list, search } from "../commands/memory.js";
import { hasTerminal } from "../confirm.js";
import { pickModel } from "../first-start.js";
import { settingsOf } from "../settings.js";
import { out, plain } from "../terminal.js";
import { showMakeUp } from "./gauge.js";
import type { Session } from "./session.js";

interface SlashCommand {
  summary: string;
  /** Returns what to print. */
  perform(session: Session, argument: string): Promise<string> | string;
}

const KEYS = {
  "@name, Tab": "point at a file or symbol",
  "\\ Enter": "a new line; so is Alt-Enter",
  Esc: "interrupt, then steer",
  "Up, Down": "earlier messages",
};

export const SLASH_COMMANDS: ReadonlyMap<string, SlashCommand> = new Map<string, SlashCommand>(
  Object.entries({
    "/plan": { summary: "the latest plan", perform: showPlan },
    "/context": { summary: "what the last prompt held; add `full` to read it", perform: showContext },
    "/memory": {
      summary: "what has been learned; add words to search",
      perform: async ({ call }: Session, words: string) =>
        (await (words ? search : list)({ ...call, flags: {}, args: [words] })).text,
    },
    "/diff": { summary: "the latest change", perform: (session: Session) => onLatestChange(session, diff) },
    "/undo": { summary: "take it back", perform: (session: Session) => onLatestChange(session, undo) },
    "/redo": { summary: "put it back", perform: async ({ call }: Session) => (await redo({ ...call, args: [] })).text },
    "/model": { summary: "choose a model; or add KIND/NAME", perform: changeModel },
    "/new": { summary: "start another conversation", perform: startAfresh },
    "/help": { summary: "this list", perform: help },
    "/exit": { summary: "leave; so does Ctrl-D", perform: leave },
  }),
);

/** Undefined for a message, which may well start with a path such as `/api/users`. */
export async function performSlash(session: Session, line: string): Promise<string | undefined> {
  const [, name, argument = ""] = /^(\/[a-z]+)(?:\s+(.*))?$/s.exec(line) ?? [];
  const command = SLASH_COMMANDS.get(name ?? "");
  if (command) return command.perform(session, argument);
  if (name && argument === "") throw new KeyholeError("input", `There is no command ${name}. /help lists them.`);
  return undefined;
}

function help(): string {
  const row = (name: string, summary: string) => `${out.bold(name.padEnd(11))} ${summary}`;
  return [
    "Ask about the code, or say what should change.",
    ...[...SLASH_COMMANDS].map(([name, { summary }]) => row(name, summary)),
    ...Object.entries(KEYS).map(([name, summary]) => row(name, summary)),
  ].join("\n");
}

function showPlan({ reports }: Session): string {
  const plan = reports.findLast(({ plan }) => plan.length > 0)?.plan ?? [];
  const lines = plan.map(({ text, done }, at) => `${done ? out.green("✓") : "·"} ${at + 1}. ${plain(text)}`);
  return lines.join("\n") || "There is no plan yet. The model makes one for a task of several steps.";
}

function showContext({ lastPrompt, lastReset }: Session, argument: string): string {
  if (!lastPrompt) return "The model has not been sent anything yet.";
  if (argument !== "full")
    return [showMakeUp(lastPrompt), ...describeWorkingSet(lastReset ?? {}).map(plain)].join("\n");
  return lastPrompt.messages.map((message) => `${out.bold(message.role)}\n${plain(textOf(message))}`).join("\n\n");
}

/** Each `/undo` goes one change further back. */
async function onLatestChange({ call, conversation }: Session, command: typeof diff): Promise<string> {
  const turn = (await conversation.turns()).findLast(({ changedFiles }) => changedFiles.length > 0);
  return turn ? (await command({ ...call, args: [turn.runId] })).text : "This conversation has changed nothing.";
}

async function changeModel(session: Session, name: string): Promise<string> {
  const { call } = session;
  if (!name && !hasTerminal())
    return plain(session.reports.at(-1)?.model ?? settingsOf(call).model ?? "No model is chosen yet.");
  const choice = name ? { model: name } : await pickModel(settingsOf(call), call.signal);
  session.call = { ...call, flags: { ...call.flags, ...choice } };
  return plain(`The next message goes to ${choice.model}.`);
}

async function startAfresh(session: Session): Promise<string> {
  await session.conversation.close();
  session.conversation = startConversation(session.call.tree);
  session.lastPrompt = session.lastReset = undefined;
  return "A new conversation. What was learned stays in memory.";
}

function leave(session: Session): string {
  session.isOver = true;
  return "";
}
