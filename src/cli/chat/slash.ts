import { describeWorkingSet } from "../../context/working-set.js";
import { KeyholeError } from "../../errors.js";
import { withMemory } from "../../memory/memory.js";
import { listConversations } from "../../memory/runs.js";
import { textOf } from "../../model/messages.js";
import { offeredModels } from "../../model/offers.js";
import { openModel } from "../../model/open.js";
import { type Outcome, type Place, type SlashCommand, slashCommands } from "../../serve/talk/commands.js";
import { list, search } from "../commands/memory.js";
import { settingsOf } from "../settings.js";
import { counted, out, plain, status } from "../terminal.js";
import { type Chat, type Front, markPlace, switchConversation } from "./chat.js";
import { showMakeUp } from "./gauge.js";

type InChat = Place & { chat: Chat; front: Front; signal: AbortSignal };

const KEYS = {
  "@name": "point at a file or symbol",
  "!command": "run it yourself, and show the model what it printed",
  Enter: "send; during a run, the model gets it at its next step",
  "Alt-Enter": "a new line; so are Shift-Enter, Ctrl-J and \\ Enter",
  Esc: "interrupt, then steer",
  "Shift-Tab": "ask before edits, accept them, or read only",
  "Ctrl-O": "expand output and reasoning",
  "Up, Ctrl-R": "recall or search earlier messages",
  "Ctrl-G": "write the message in $EDITOR",
};

/** These only look, so they need not wait for a run to end. */
export const AT_ANY_TIME = ["plan", "context", "memory", "diff", "help"];

const OWN: SlashCommand<InChat>[] = [
  { name: "plan", summary: "show the latest plan", perform: showPlan },
  { name: "context", summary: "show what the last prompt held; add `full` to read it", perform: showContext },
  {
    name: "memory",
    summary: "show what has been learned; add words to search",
    perform: ({ chat }, words) => (words ? search : list)({ ...chat.call, flags: {}, args: [words] }),
  },
  { name: "model", summary: "choose a model; or add KIND/NAME", perform: changeModel },
  { name: "resume", summary: "go back to an earlier conversation", perform: resume },
  { name: "new", summary: "start another conversation", perform: startAfresh },
  { name: "clear", summary: "the same, on a clean screen", perform: clear },
  { name: "help", summary: "list commands and keys", perform: help },
  { name: "exit", summary: "leave; so does Ctrl-D", perform: leave },
  { name: "quit", summary: "the same", perform: leave },
];

export function commandsOf({ call }: Chat): SlashCommand<InChat>[] {
  const shared = slashCommands(call.tree).filter(({ name }) => !OWN.some((own) => own.name === name));
  return [...shared.map(madePlain), ...OWN];
}

/** A shared command knows of no terminal, and its text may name a file that a model has named. */
function madePlain(command: SlashCommand): SlashCommand {
  return {
    ...command,
    async perform(place, argument) {
      const outcome = await command.perform(place, argument);
      return "text" in outcome ? { ...outcome, text: plain(outcome.text) } : outcome;
    },
  };
}

function help({ chat }: InChat): Outcome {
  const row = (name: string, summary: string) => `${out.bold(plain(name).padEnd(11))} ${plain(summary)}`;
  const rows = [
    ...commandsOf(chat).map(({ name, summary }) => row(`/${name}`, summary)),
    ...Object.entries(KEYS).map(([name, summary]) => row(name, summary)),
  ];
  return { text: ["Ask about the code, or say what should change.", ...rows].join("\n") };
}

function showPlan({ chat }: InChat): Outcome {
  const plan = chat.reports.findLast(({ plan }) => plan.length > 0)?.plan ?? [];
  const lines = plan.map(({ text, done }, at) => `${done ? out.green("✓") : "·"} ${at + 1}. ${plain(text)}`);
  return { text: lines.join("\n") || "There is no plan yet. The model makes one for a task of several steps." };
}

function showContext({ chat: { lastPrompt, lastReset } }: InChat, argument: string): Outcome {
  if (!lastPrompt) return { text: "There is no prompt to show until you send a message." };
  const parts =
    argument === "full"
      ? lastPrompt.messages.map((message) => `${out.bold(message.role)}\n${plain(textOf(message))}\n`)
      : [showMakeUp(lastPrompt), ...describeWorkingSet(lastReset ?? {}).map(plain)];
  return { text: parts.join("\n") };
}

async function changeModel({ chat, front, signal }: InChat, name: string): Promise<Outcome> {
  const settings = settingsOf(chat.call);
  const current = chat.reports.at(-1)?.model ?? settings.model;
  status("Looking for model servers");
  const offers = name || front.pick ? await offeredModels(settings, signal) : [];
  const choices = offers.map(({ model, hint }) => ({ value: model, label: model, description: hint }));
  const given = name || (await front.pick?.("Which model?", choices));
  if (!given) return { text: plain(current ? `The model is ${current}.` : "No model is chosen yet.") };

  const spellings = (whole: string) => [whole, whole.replace(/^\w+\//, "")];
  const offer = offers.find((one) => spellings(one.model).some((name) => [given, `${given}:latest`].includes(name)));
  const model = offer?.model ?? given;
  // Some servers answer to any name, with the one model that they have.
  const ofKind = offers.filter((one) => one.baseUrl && one.model.split("/")[0] === model.split("/")[0]);
  if (!offer && ofKind.length > 0) {
    const names = ofKind.map((one) => one.model).join(", ");
    throw new KeyholeError("input", `No running server has ${model}. There are: ${names}.`);
  }
  const choice = { model, ...(offer?.baseUrl && { baseUrl: offer.baseUrl }) };
  const call = { ...chat.call, flags: { ...chat.call.flags, ...choice } };
  const { confirm, onEvent = () => {} } = front.host({ ...call, signal });
  // Two sets of weights may not fit in memory.
  if (model.startsWith("local/")) await chat.conversation.close();
  await (await openModel(settingsOf(call), { confirm, emit: onEvent, signal })).close();
  Object.assign(chat, { call, choice });
  markPlace(chat);
  return { text: plain(`The next message goes to ${model}.`) };
}

async function resume({ chat, front, tree, warn }: InChat, given: string): Promise<Outcome> {
  const stored = await withMemory(tree, warn, listConversations);
  const choices = stored.map(({ id, task, turns, updatedAt }) => ({
    value: id,
    label: task.split("\n", 1)[0] ?? "",
    description: `${new Date(updatedAt).toLocaleString("sv").slice(0, 16)}, ${counted(turns, "message")}`,
  }));
  if (stored.length === 0) return { text: "This tree has no conversations yet." };
  if (!given && !front.pick) return { text: plain(choices.map(({ value, label }) => `${value}  ${label}`).join("\n")) };
  const currentLast = choices.toSorted(
    (a, b) => +(a.value === chat.conversation.id) - +(b.value === chat.conversation.id),
  );
  const id = given || (await front.pick?.("Which conversation?", currentLast));
  if (!id) return { text: "" };
  if (!stored.some((one) => one.id === id)) throw new KeyholeError("input", `There is no conversation ${id}.`);
  await switchConversation(chat, id);
  await front.replay?.(id);
  return { text: "" };
}

async function startAfresh({ chat }: InChat): Promise<Outcome> {
  await switchConversation(chat);
  return { text: "A new conversation. /resume goes back to the last." };
}

async function clear(place: InChat): Promise<Outcome> {
  const outcome = await startAfresh(place);
  await place.front.replay?.(place.chat.conversation.id);
  return outcome;
}

function leave({ chat }: InChat): Outcome {
  chat.isOver = true;
  return { text: "" };
}
