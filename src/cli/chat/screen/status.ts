import { out } from "../../terminal.js";
import { wrapped } from "./transcript.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const TICK_MS = 150;
const THOUGHT = { lines: 3, characters: 1000 };

/** The line that says what the user is waiting for, under the model's latest thoughts. */
export class Status {
  private text = "";
  private thought = "";
  private since = 0;

  /** A new wait, whose clock starts now. */
  begin(text: string): void {
    [this.text, this.thought, this.since] = [text, "", performance.now()];
  }

  /** More news of the same wait. */
  update(text: string): void {
    this.text = text;
  }

  think(more: string): void {
    this.thought = (this.thought + more).slice(-THOUGHT.characters);
  }

  render(width: number): string[] {
    const now = performance.now();
    const latest = this.thought.replace(/\s+/g, " ").trim();
    const thought = latest ? wrapped(latest, width - 2).slice(-THOUGHT.lines) : [];
    const mark = out.cyan(SPINNER[Math.floor(now / TICK_MS) % SPINNER.length]);
    const clock = out.dim(`(${Math.floor((now - this.since) / 1000)} s; Esc interrupts)`);
    return [
      ...thought.map((line) => `  ${out.dim(out.italic(line))}`),
      `${mark} ${this.text.replace(/\s+/g, " ")} ${clock}`,
    ];
  }
}
