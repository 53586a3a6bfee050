import { stripVTControlCharacters } from "node:util";
import picocolors from "picocolors";

function coloursFor(stream: NodeJS.WriteStream) {
  const { NO_COLOR, FORCE_COLOR = "0", TERM } = process.env;
  return picocolors.createColors(!NO_COLOR && (FORCE_COLOR !== "0" || (stream.isTTY === true && TERM !== "dumb")));
}

/** Colours for results, on standard output, and for progress, on standard error. */
export const out = coloursFor(process.stdout);
export const err = coloursFor(process.stderr);

/** Text from a task, file or model, with nothing left in it that a terminal would act on. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

let showsStatus = false;
let isMidLine = false;

/** One line of progress that stays. */
export function say(line: string): void {
  if (isMidLine) stream("\n");
  stream(`${line}\n`);
}

export function stream(text: string): void {
  clearStatus();
  process.stderr.write(text);
  const visible = stripVTControlCharacters(text);
  if (visible !== "") isMidLine = !visible.endsWith("\n");
}

export function warn(text: string): void {
  say(err.yellow(plain(text)));
}

/** One line of progress that the next replaces. Only a terminal shows it. */
export function status(line: string): void {
  if (!process.stderr.isTTY) return;
  if (isMidLine) stream("\n");
  const fitted = plain(line)
    .replaceAll("\n", " ")
    .slice(0, (process.stderr.columns || 80) - 1);
  process.stderr.write(`\r\x1b[2K${err.dim(fitted)}`);
  showsStatus = true;
}

export function clearStatus(): void {
  if (showsStatus) process.stderr.write("\r\x1b[2K");
  showsStatus = false;
}

export function bar(done: number, total: number, width = 20): string {
  const filled = Math.min(width, Math.ceil((width * done) / Math.max(1, total)));
  return "█".repeat(filled) + "░".repeat(width - filled);
}

export function showProgress(label: string, done: number, total: number): void {
  if (done >= total) clearStatus();
  else status(`${bar(done, total)} ${Math.floor((100 * done) / total)}% ${label}`);
}

export function counted(count: number, noun: string): string {
  // `toLocaleString` would first spend 20 ms on loading its tables.
  const digits = String(count).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${digits} ${noun}${count === 1 ? "" : "s"}`;
}

/** A patch for a person to read; through a pipe it stays exact, so that `git apply` takes it. */
export function showPatch(patch: string): string {
  if (!process.stdout.isTTY && !out.isColorSupported) return patch;
  const colour = (line: string) => {
    if (/^(diff |--- |\+\+\+ )/.test(line)) return out.bold(line);
    if (line.startsWith("@@")) return out.cyan(line);
    return line.startsWith("+") ? out.green(line) : line.startsWith("-") ? out.red(line) : line;
  };
  return plain(patch).split("\n").map(colour).join("\n");
}
