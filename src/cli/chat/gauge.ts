import { bar, digits, out } from "../terminal.js";
import type { Chat } from "./chat.js";

const LONGEST_BAR = 40;
const LABELS_WIDTH = 22;

const columns = () => process.stderr.columns || 80;

/** What the last prompt was made of, against the window. */
export function showMakeUp({ sections, tokens, window }: NonNullable<Chat["lastPrompt"]>): string {
  const width = Math.max(0, Math.min(LONGEST_BAR, columns() - LABELS_WIDTH));
  const estimated = Object.values(sections).reduce((sum, size) => sum + size, 0);
  const row = (name: string, size: number) =>
    `${name.padEnd(13)}${digits(size).padStart(7)} ${bar(size, window, width)}`;
  return [
    ...Object.entries(sections).map(([name, size]) => row(name, Math.round((size * tokens) / estimated))),
    out.bold(row("in all", tokens)),
    out.dim(`The window is ${digits(window)}.`),
  ].join("\n");
}
