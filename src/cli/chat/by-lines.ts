import { createInterface } from "node:readline";
import { type Answer, type Call, EXIT } from "../command.js";
import { runOptions } from "../commands/run.js";
import { answered, hasTerminal, prompts } from "../confirm.js";
import { FROM_THE_CHAT, runAnswer } from "../report.js";
import { print, say } from "../terminal.js";
import { type ChatFlags, type Front, openChat } from "./chat.js";
import { respond } from "./respond.js";

/** The chat with no screen to draw on. Each line is a message, and the exit code is the last that was not 0. */
export async function chatByLines(call: Call<ChatFlags>): Promise<Answer> {
  const { tree, args, flags, signal } = call;
  const show = flags.json ? say : print;
  const front: Front = {
    print: show,
    host: runOptions,
    showEnding: async (report) => show((await runAnswer(tree, report, FROM_THE_CHAT)).text),
  };
  const chat = await openChat(call);
  let exit: number = EXIT.done;
  try {
    for await (const line of hasTerminal() ? typedLines(args[0]) : createInterface({ input: process.stdin, signal })) {
      if (line.trim() !== "") exit = (await respond(chat, front, line.trim(), signal)) || exit;
      if (chat.isOver || signal.aborted) break;
    }
  } finally {
    await chat.conversation.close();
  }
  const json = { conversation: chat.conversation.id, turns: chat.reports };
  return { json, text: "", exit: signal.aborted ? EXIT.interrupted : exit };
}

/** For a user whose standard output goes to a file. */
async function* typedLines(first = ""): AsyncIterable<string> {
  const { text } = await prompts();
  for (let line: string | undefined = first; line !== undefined; ) {
    yield line;
    line = await answered(text({ message: "›", defaultValue: "", output: process.stderr })).catch(() => undefined);
  }
}
