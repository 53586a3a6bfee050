import { once } from "node:events";
import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { fenced } from "../context/wording.js";
import { codeOf, KeyholeError, messageOf } from "../errors.js";
import { decode } from "../workspace/encoding.js";
import type { Call } from "./command.js";
import { warn } from "./terminal.js";

export interface TaskFlags {
  taskFile?: string;
}

/** Far above the longest real issue, pasted logs included. */
const MOST_TASK_CHARACTERS = 1_000_000;
/** Room for the longest task in any script, and for more of a reply than any model writes. */
const MOST_INPUT_MB = 4;

/** A caller that leaves standard input open, and never writes to it, is waited for this long. */
const PIPE_WAIT_MS = 3000;

/** The task, and after it whatever is piped in. */
export async function readTaskAndPipe(call: Call<TaskFlags>): Promise<string> {
  const { args, flags, signal } = call;
  if (flags.taskFile === "-" || process.stdin.isTTY) return readTask(call);
  const task = args[0] === undefined && flags.taskFile === undefined ? "" : await readTask(call);
  const piped = (await hasInput(signal)) ? (await readInput("-", signal)).replace(/\r\n?/g, "\n").trimEnd() : "";
  return checked(task && piped ? `${task}\n\n${fenced(piped)}` : task || piped);
}

async function hasInput(signal: AbortSignal): Promise<boolean> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PIPE_WAIT_MS);
  try {
    await once(process.stdin, "readable", { signal: AbortSignal.any([signal, patience.signal]) });
    return process.stdin.readableLength > 0;
  } catch {
    signal.throwIfAborted();
    const advice = "For a slow command, save its output and pass it with < FILE. < /dev/null skips this wait.";
    if (patience.signal.aborted) warn(`Nothing came on standard input, so the task is taken as it is. ${advice}`);
    process.stdin.destroy();
    return false;
  } finally {
    clearTimeout(timer);
  }
}

export async function readTask({ args: [argument], flags: { taskFile }, signal }: Call<TaskFlags>): Promise<string> {
  if (argument !== undefined && taskFile !== undefined) {
    throw new KeyholeError("input", "Give the task as an argument or with --task-file, not both.");
  }
  return checked(taskFile === undefined ? (argument ?? "") : await readInput(taskFile, signal));
}

function checked(given: string): string {
  const task = given.replace(/\r\n?/g, "\n").trim();
  if (task === "") throw new KeyholeError("input", "There is no task. Give it as an argument or with --task-file.");
  if (task.length > MOST_TASK_CHARACTERS) {
    throw new KeyholeError("input", "The task is over a million characters long. Cut it to what matters.");
  }
  return task;
}

/** The text of a file, or of standard input for `-`. Reading stops at the limit, so an endless one is refused too. */
export async function readInput(file: string, signal: AbortSignal): Promise<string> {
  const name = file === "-" ? "Standard input" : file;
  const bytes = await readUpToLimit(file, signal).catch((error: unknown) => {
    const why = codeOf(error) === "ENOENT" ? "does not exist" : `cannot be read: ${messageOf(error)}`;
    throw new KeyholeError("input", `${name} ${why}.`);
  });
  if (!bytes) throw new KeyholeError("input", `${name} is over ${MOST_INPUT_MB} MB. Cut it to what matters.`);
  const decoded = decode(bytes);
  if (!decoded) throw new KeyholeError("input", `${name} is not text. Save it as UTF-8.`);
  return decoded.text;
}

async function readUpToLimit(file: string, signal: AbortSignal): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, file === "-" ? process.stdin : createReadStream(file))) {
    size += chunk.length;
    if (size > MOST_INPUT_MB * 2 ** 20) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
