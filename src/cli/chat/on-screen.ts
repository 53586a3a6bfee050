import { existsSync } from "node:fs";
import { join } from "node:path";
import type { RunEvent } from "../../agent/events.js";
import { indexInBackground } from "../../graph/background.js";
import { readSlash } from "../../serve/talk/commands.js";
import { MODES } from "../../serve/talk/modes.js";
import { type Answer, type Call, EXIT } from "../command.js";
import { runOptions } from "../commands/run.js";
import { Cancelled } from "../confirm.js";
import type { Asker } from "../questions.js";
import { settingsOf } from "../settings.js";
import { bar, digits, out, plain } from "../terminal.js";
import { type Chat, type ChatFlags, type Front, openChat } from "./chat.js";
import { createCompleter } from "./complete.js";
import { addToHistory, readHistory } from "./history.js";
import { Narrator } from "./narrator.js";
import { respond } from "./respond.js";
import type { Screen } from "./screen/screen.js";
import { AT_ANY_TIME, commandsOf } from "./slash.js";
import { showWaits } from "./waits.js";

const GAUGE_WIDTH = 10;
const MODE_COLOURS = { ask: out.dim, accept: out.green, "read-only": out.cyan };

/** The chat in a terminal. What the user enters during a run waits in the screen's queue. */
export async function chatOnScreen(call: Call<ChatFlags>, screen: Screen): Promise<Answer> {
  const { tree, args, signal } = call;
  const chat = await openChat(call);
  const narrator = new Narrator(screen.transcript, tree);
  let turn: AbortController | undefined;
  const { model } = settingsOf(call);
  const showFooter = () => screen.setFooter(footerOf(chat, model));
  const front = frontOf(screen, narrator, { interrupt: () => turn?.abort(), refresh: showFooter });

  // The time that the user takes to write is time to index in. A folder outside git may be a whole home, so that waits.
  let indexing = existsSync(join(tree.root, ".git")) ? indexInBackground(tree) : undefined;
  const index = () => {
    indexing ??= indexInBackground(tree);
    return indexing.wait("briefly");
  };
  screen.completeWith(createCompleter(tree, () => commandsOf(chat), index));
  screen.handlers = {
    interrupt() {
      if (!turn) chat.conversation.dropUnfinished();
      chat.isInterrupted = false;
      turn?.abort();
      showFooter();
    },
    nextMode() {
      const { modes, mode } = chat.permissions;
      chat.permissions.mode = modes[(modes.indexOf(mode) + 1) % modes.length] ?? mode;
      showFooter();
    },
    remember: (line) => addToHistory(tree, line),
    takeAtOnce(line) {
      const name = turn && readSlash(line)?.name;
      if (name === "exit" || name === "quit") screen.leave();
      if (!name || !AT_ANY_TIME.includes(name)) return false;
      screen.transcript.addMessage(line);
      void respond(chat, front, line, signal);
      return true;
    },
  };
  screen.remember(readHistory(tree));
  if (call.flags.continue) await narrator.replay(chat.conversation.id);
  if (args[0]) screen.queue.push(args[0]);
  signal.addEventListener("abort", () => screen.leave());

  try {
    while (!chat.isOver && !signal.aborted) {
      showFooter();
      const line = await screen.nextMessage();
      if (line === undefined) break;
      screen.transcript.addMessage(line);
      turn = new AbortController();
      const stopped = AbortSignal.any([signal, turn.signal]);
      await screen.whileBusy(() => respond(chat, front, line, stopped));
      // What was written for a run that went on is not right for one that was stopped.
      if (stopped.aborted) screen.unqueue();
      turn = undefined;
    }
  } finally {
    await Promise.all([chat.conversation.close(), indexing?.release()]);
  }
  if (chat.reports.length > 0) screen.transcript.add(out.dim("`keyhole --continue` goes on with this conversation."));
  const json = { conversation: chat.conversation.id, turns: chat.reports };
  return { json, text: "", exit: signal.aborted ? EXIT.interrupted : EXIT.done };
}

function frontOf(
  screen: Screen,
  narrator: Narrator,
  { interrupt, refresh }: { interrupt(): void; refresh(): void },
): Front {
  const { transcript, queue } = screen;
  const required = async (asked: Promise<string | undefined>) => {
    const answer = await asked;
    if (answer !== undefined) return answer;
    interrupt();
    throw new Cancelled();
  };
  const asker: Asker = {
    confirm: async (question, initial) =>
      (await asker.choose(question, initial ? ["Yes", "No"] : ["No", "Yes"])) === "Yes",
    choose: (question, options) => required(screen.choose(question, options)),
    text: (question, initial) => required(screen.askText(question, initial)),
    note: (title, text) => transcript.add(`${out.bold(title)}\n${text}`),
    showPatch: (patch) => narrator.showForApproval(patch),
  };
  const takeMessages = () => {
    const command = queue.findIndex((line) => line.startsWith("!") || readSlash(line));
    const messages = queue.splice(0, command < 0 ? queue.length : command);
    for (const message of messages) transcript.addMessage(message);
    return messages;
  };
  return {
    print: (text) => transcript.add(text),
    watch(command) {
      screen.status.begin(plain(command));
      return (tail) => screen.status.showOutput(tail);
    },
    host(call) {
      const showWait = showWaits(screen.status);
      const onEvent = (event: RunEvent) => {
        showWait(event);
        narrator.tell(event);
        // An answer of "always" changes the mode.
        if (event.type === "prompt" || event.type === "edit") refresh();
      };
      return { ...runOptions(call, asker), takeMessages, onEvent };
    },
    showEnding: (report) => narrator.showEnding(report),
    pick: (title, choices) => screen.pick(title, choices),
    replay: (id) => narrator.replay(id),
  };
}

function footerOf({ call, permissions: { mode }, reports, lastPrompt, isInterrupted }: Chat, named?: string): string[] {
  const model = call.flags.model ?? reports.at(-1)?.model ?? named;
  const { tokens = 0, window } = lastPrompt ?? {};
  return [
    `${MODE_COLOURS[mode](MODES[mode].name)} ${out.dim("(Shift-Tab)")}`,
    isInterrupted && out.yellow("Your next message steers the task. Esc drops it."),
    window && out.dim(`${bar(tokens, window, GAUGE_WIDTH)} ${digits(tokens)} / ${digits(window)}`),
    model && out.dim(plain(model)),
  ].filter((part) => typeof part === "string");
}
