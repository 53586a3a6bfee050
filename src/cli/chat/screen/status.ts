import { out, plain } from "../../terminal.js";
import { wrapped } from "./transcript.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const TICK_MS = 150;
const THOUGHT = { lines: 3, characters: 1000 };
/** A shorter silence is usual while a prompt is read. */
const LONG_SILENCE_SECONDS = 45;
const OUTPUT_LINES = 5;

/** The line that says what the user is waiting for, under the model's latest thoughts or a command's latest lines. */
export class Status {
  private text = "";
  private thought = "";
  private output = "";
  private silence = 0;
  private since = 0;

  /** A new wait, whose clock starts now. */
  begin(text: string): void {
    [this.thought, this.output, this.since] = ["", "", performance.now()];
    this.update(text);
  }

  /** More news of the same wait. */
  update(text: string): void {
    [this.text, this.silence] = [text, 0];
  }

  noteSilence(seconds: number): void {
    this.silence = seconds;
  }

  think(more: string): void {
    this.thought = (this.thought + more).slice(-THOUGHT.characters);
  }

  showOutput(tail: string): void {
    this.output = tail;
  }

  render(width: number): string[] {
    const now = performance.now();
    const latest = this.thought.replace(/\s+/g, " ").trim();
    const thought = latest ? wrapped(latest, width - 2).slice(-THOUGHT.lines) : [];
    const printed = plain(this.output).replaceAll("\t", "    ").split("\n").filter(Boolean).slice(-OUTPUT_LINES);
    const mark = out.cyan(SPINNER[Math.floor(now / TICK_MS) % SPINNER.length]);
    const clock = out.dim(`(${Math.floor((now - this.since) / 1000)} s; Esc interrupts)`);
    const isSilent = this.silence >= LONG_SILENCE_SECONDS;
    return [
      ...(isSilent
        ? [out.yellow(`  No word from the model for ${this.silence} s. It may be slow, busy or stuck.`)]
        : []),
      ...thought.map((line) => `  ${out.dim(out.italic(line))}`),
      ...printed.map((line) => `  ${out.dim(line)}`),
      `${mark} ${this.text.replace(/\s+/g, " ")} ${clock}`,
    ];
  }
}
