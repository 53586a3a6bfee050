import { join } from "node:path";
import { bothEnds } from "../../context/output/pages.js";
import { fenced, paragraphs } from "../../context/wording.js";
import { KeyholeError } from "../../errors.js";
import { readSlash } from "../../serve/talk/commands.js";
import { runCommand } from "../../workspace/process.js";
import { stateFile } from "../../workspace/tree.js";
import { EXIT } from "../command.js";
import { Cancelled } from "../confirm.js";
import { explainError } from "../failure.js";
import { exitOf } from "../report.js";
import { settingsOf } from "../settings.js";
import { plain, showPatch, warn } from "../terminal.js";
import { type Chat, type Front, markPlace } from "./chat.js";
import { commandsOf } from "./slash.js";

const SMALL_TALK = /^(hi|hello|hey|thanks|thank you|ok|okay|help)\W*$/i;
const CHANGING = ["undo", "redo", "commit"];
const OUTPUT = { tokens: 1500, headShare: 0.4 };

/** Acts on what the user entered, and returns its exit code. Whatever goes wrong with it, the chat goes on. */
export async function respond(chat: Chat, front: Front, line: string, signal: AbortSignal): Promise<number> {
  try {
    if (line.startsWith("!")) return await runOwnCommand(chat, front, line.slice(1).trim(), signal);
    const slash = readSlash(SMALL_TALK.test(line) && chat.reports.length === 0 ? "/help" : line);
    const command = slash && commandsOf(chat).find(({ name }) => name === slash.name);
    if (slash?.argument === "" && !command) {
      throw new KeyholeError("input", `There is no command /${slash.name}. /help lists them.`);
    }
    const place = { chat, front, signal, tree: chat.call.tree, conversationId: chat.conversation.id, warn };
    const outcome = slash && command ? await command.perform(place, slash.argument) : { message: line };
    if ("message" in outcome) return await send(chat, front, outcome.message, signal);
    // The gauge would go on showing the window as it was.
    if (command?.name === "compact") chat.lastPrompt = undefined;
    // Those outputs would otherwise pass for the tree as it is.
    if (chat.outputs.length > 0 && CHANGING.includes(command?.name ?? ""))
      chat.outputs.push(`After that I entered ${line}.`);
    front.print([outcome.text, outcome.patch && showPatch(outcome.patch)].filter(Boolean).join("\n"));
    return EXIT.done;
  } catch (error) {
    const { message, exit } = explainError(error, signal);
    warn(message);
    return error instanceof Cancelled ? EXIT.done : exit;
  }
}

async function send(chat: Chat, front: Front, message: string, signal: AbortSignal): Promise<number> {
  const options = chat.permissions.over(front.host({ ...chat.call, signal }));
  // `continue` is understood only by itself.
  const outputs = chat.isInterrupted ? [] : chat.outputs.splice(0);
  chat.isInterrupted = false;
  markPlace(chat);
  const report = await chat.conversation.say(paragraphs(message, ...outputs), {
    ...options,
    onEvent(event) {
      if (event.type === "prompt" && !event.subAgent) chat.lastPrompt = event;
      if (event.type === "step" && event.result.type === "reset") chat.lastReset = event.result;
      options.onEvent?.(event);
    },
  });
  chat.reports.push(report);
  chat.isInterrupted = report.status === "interrupted" && !chat.call.flags.dryRun;
  await front.showEnding(report);
  return exitOf(report);
}

/** It is the user's own, so it runs as in their shell: from their folder, unconfined and not journalled. */
async function runOwnCommand(chat: Chat, front: Front, command: string, signal: AbortSignal): Promise<number> {
  const { tree } = chat.call;
  if (command === "") throw new KeyholeError("input", "Put a command after the !, as in !git status.");
  const { output, exitCode, timedOut } = await runCommand(command, {
    cwd: join(tree.root, tree.here ?? ""),
    timeoutSeconds: settingsOf(chat.call).testTimeout,
    logFile: stateFile(tree, "commands.log"),
    env: { CI: process.env.CI, PAGER: "cat", GIT_PAGER: "cat", GIT_EDITOR: "false", GIT_TERMINAL_PROMPT: "0" },
    shell: process.env.SHELL && process.platform !== "win32" ? [process.env.SHELL, "-c", command] : undefined,
    signal,
    onOutput: front.watch?.(command),
  });
  const ending = timedOut ? "[Timed out]" : exitCode !== 0 && `[Exit code ${exitCode ?? "unknown"}]`;
  const text = [plain(output).trimEnd(), ending].filter(Boolean).join("\n") || "[No output]";
  front.print(text);
  const shown = bothEnds(text.split("\n"), OUTPUT.tokens, OUTPUT.headShare);
  chat.outputs.push(fenced([`$ ${command}`, ...shown].join("\n")));
  return exitCode === 0 ? EXIT.done : EXIT.no;
}
