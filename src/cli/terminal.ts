import { stripVTControlCharacters } from "node:util";
import picocolors from "picocolors";

function coloursFor(stream: NodeJS.WriteStream) {
  const { NO_COLOR, FORCE_COLOR = "0", TERM } = process.env;
  return picocolors.createColors(!NO_COLOR && (FORCE_COLOR !== "0" || (stream.isTTY === true && TERM !== "dumb")));
}

/** Colours for results, on standard output, and for progress, on standard error. */
export const out = coloursFor(process.stdout);
export const err = coloursFor(process.stderr);

/** Control characters but line feed and tab, and the marks that reorder text. */
const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a task, file or model, with nothing left in it that a terminal would act on. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, "");
}

/** For text that someone is to approve: what a terminal would act on is spelt out, so that nothing can hide in it. */
export function visible(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, escaped);
}

/** JSON leaves some characters raw that a terminal acts on. */
export function jsonLine(value: object): string {
  return `${JSON.stringify(value).replace(CONTROLS, escaped)}\n`;
}

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** A screen that draws itself, and so takes the progress that would go to standard error. */
interface Screen {
  say(line: string): void;
  status(line: string): void;
}

let screen: Screen | undefined;

export function divertProgress(to: Screen | undefined): void {
  screen = to;
}

let showsStatus = false;
let isMidLine = false;

/** One line of progress that stays. */
export function say(line: string): void {
  if (screen) screen.say(line);
  else stream(`${isMidLine ? "\n" : ""}${line}\n`);
}

/** A result, on standard output. */
export function print(text: string): void {
  endLine();
  if (text !== "") process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

/** Puts the cursor at the start of an empty line. */
export function endLine(): void {
  stream(isMidLine ? "\n" : "");
}

export function stream(text: string): void {
  clearStatus();
  process.stderr.write(text);
  const shown = stripVTControlCharacters(text);
  if (shown !== "") isMidLine = !shown.endsWith("\n");
}

export function warn(text: string): void {
  say(err.yellow(plain(text)));
}

/** One line of progress that the next replaces. Only a terminal shows it. */
export function status(line: string): void {
  screen?.status(plain(line));
  if (screen || !process.stderr.isTTY) return;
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

/** `toLocaleString` would first spend 20 ms on loading its tables. */
export const digits = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export function counted(count: number, noun: string): string {
  return `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A patch for standard output. Through a pipe it stays exact, so that `git apply` takes it, unless it holds escapes. */
export function showPatch(patch: string): string {
  if (process.stdout.isTTY || out.isColorSupported) return colourPatch(patch, out);
  const safe = patch.replace(CONTROLS, (character) => ("\r\f".includes(character) ? character : escaped(character)));
  if (safe !== patch)
    warn("This patch holds control characters, which are spelt out. `keyhole diff --json` has it exactly.");
  return safe;
}

export function colourPatch(patch: string, colours: typeof out): string {
  const colour = (line: string) => {
    if (/^(diff |--- |\+\+\+ )/.test(line)) return colours.bold(line);
    if (line.startsWith("@@")) return colours.cyan(line);
    return line.startsWith("+") ? colours.green(line) : line.startsWith("-") ? colours.red(line) : line;
  };
  return visible(patch).split("\n").map(colour).join("\n");
}
