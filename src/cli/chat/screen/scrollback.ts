import { ProcessTerminal } from "@mariozechner/pi-tui";

/** To draw everything again, the library first erases the terminal's history. That holds the user's own earlier output. */
export class HistoryKeepingTerminal extends ProcessTerminal {
  override write(data: string): void {
    super.write(data.replace("\x1b[3J", ""));
  }
}

/**
 * A line that has scrolled off the top can be changed only by drawing everything again, as a table that is still being
 * written would need at each row. So such lines stay as they were first drawn.
 */
export class Scrollback {
  /** As they were drawn. */
  private gone: string[] = [];
  private last: string[] = [];

  /** The first `passed` lines are in the terminal's history already, and are not drawn again. */
  constructor(private passed = 0) {}

  /** The transcript as it can be drawn, with `below` lines under it in a terminal of so many `rows`. */
  settle(lines: string[], below: number, rows: number): string[] {
    // Where a passage has been taken out, what follows it is drawn again below.
    if (lines.length < this.last.length) {
      this.passed = Math.min(
        this.passed,
        this.last.findIndex((line, at) => line !== lines[at]),
      );
    }
    this.last = lines;
    const drawn = this.gone.concat(lines.slice(this.passed));
    const top = Math.min(drawn.length, drawn.length + below - rows);
    if (top > this.gone.length) {
      this.passed += top - this.gone.length;
      this.gone = drawn.slice(0, top);
    }
    return drawn;
  }
}
