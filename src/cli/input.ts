import { readFile } from "node:fs/promises";
import { addAbortSignal } from "node:stream";
import { buffer } from "node:stream/consumers";
import { codeOf, KeyholeError, messageOf } from "../errors.js";
import { decode } from "../workspace/encoding.js";
import type { Call } from "./command.js";

export interface TaskFlags {
  taskFile?: string;
}

/** Far above the longest real issue, pasted logs included. */
const MOST_TASK_CHARACTERS = 1_000_000;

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

/** The text of a file, or of standard input for `-`. */
export async function readInput(file: string, signal: AbortSignal): Promise<string> {
  const name = file === "-" ? "Standard input" : file;
  const reading = file === "-" ? buffer(addAbortSignal(signal, process.stdin)) : readFile(file);
  const bytes = await reading.catch((error: unknown) => {
    const why = codeOf(error) === "ENOENT" ? "does not exist" : `cannot be read: ${messageOf(error)}`;
    throw new KeyholeError("input", `${name} ${why}.`);
  });
  const decoded = decode(bytes);
  if (!decoded) throw new KeyholeError("input", `${name} is not text. Save it as UTF-8.`);
  return decoded.encoding === "latin1" ? new TextDecoder("windows-1252").decode(bytes) : decoded.text;
}
