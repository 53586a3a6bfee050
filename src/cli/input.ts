import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { codeOf, KeyholeError, messageOf } from "../errors.js";
import { decode } from "../workspace/encoding.js";
import type { Call } from "./command.js";

export interface TaskFlags {
  taskFile?: string;
}

/** Far above the longest real issue, pasted logs included. */
const MOST_TASK_CHARACTERS = 1_000_000;
/** Room for the longest task in any script, and for more of a reply than any model writes. */
const MOST_INPUT_MB = 4;

export async function readTask({ args: [argument], flags: { taskFile }, signal }: Call<TaskFlags>): Promise<string> {
  if (argument !== undefined && taskFile !== undefined) {
    throw new KeyholeError("input", "Give the task as an argument or with --task-file, not both.");
  }
  const task = (taskFile === undefined ? (argument ?? "") : await readInput(taskFile, signal))
    .replace(/\r\n?/g, "\n")
    .trim();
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
