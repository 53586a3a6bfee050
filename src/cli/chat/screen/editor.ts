import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type AutocompleteItem, Editor, matchesKey, type TUI } from "@mariozechner/pi-tui";
import { out, plain } from "../../terminal.js";
import { LIST_THEME } from "./theme.js";

export type Completer = (word: string) => Promise<AutocompleteItem[]>;

/** The library turns tabs into spaces. This character, which Unicode keeps for a program's own use, holds their place. */
const TAB = "\ufdd0";
const PASTE = { start: "\x1b[200~", end: "\x1b[201~" };
/** The library folds a long paste into a marker, which cannot be edited. That is left to those too long to lay out at each key. */
const LONGEST_EDITABLE = 20_000;
const ESCAPE = "\x1b";

const held = (text: string) => plain(text.replace(/\r\n?/g, "\n")).replaceAll("\t", TAB);
const released = (text: string) => text.replaceAll(TAB, "\t");

/** Where the user writes a message. */
export class MessageEditor extends Editor {
  /** The text for which the completions on show were made. */
  private completed = "";

  constructor(tui: TUI, onMessage: (message: string) => void) {
    super(tui, { borderColor: out.dim, selectList: LIST_THEME }, { paddingX: 2, autocompleteMaxVisible: 8 });
    this.onSubmit = (text) => onMessage(released(text).trim());
  }

  get message(): string {
    return released(this.getExpandedText());
  }

  set message(text: string) {
    this.setText(held(text));
  }

  override addToHistory(message: string): void {
    super.addToHistory(held(message));
  }

  override handleInput(data: string): void {
    if (data.startsWith(PASTE.start)) {
      const text = held(data.slice(PASTE.start.length, -PASTE.end.length));
      if (text.length > LONGEST_EDITABLE) super.handleInput(PASTE.start + text + PASTE.end);
      else this.insertTextAtCursor(text);
      return;
    }
    // Someone who types faster than completions arrive means what they typed.
    const isStale = this.isShowingAutocomplete() && this.completed !== this.getText();
    if (isStale && (matchesKey(data, "enter") || matchesKey(data, "tab"))) super.handleInput(ESCAPE);
    super.handleInput(data);
  }

  override render(width: number): string[] {
    const lines = super.render(width).map((line) => line.replaceAll(TAB, "⇥"));
    return lines.map((line, at) => (at === 1 ? out.cyan("›") + line.slice(1) : line));
  }

  completeWith(complete: Completer): void {
    this.setAutocompleteProvider({
      getSuggestions: async (lines, row, column) => {
        const before = lines[row]?.slice(0, column) ?? "";
        const [prefix] = (row === 0 && /^\/\S*$/.exec(before)) || /(?<!\S)@\S*$/.exec(before) || [];
        const items = prefix ? await complete(prefix).catch(() => []) : [];
        this.completed = lines.join("\n");
        // A word that is complete needs no list, which would take the Enter that is meant to send it.
        return prefix && !items.some(({ value }) => value === prefix) ? { items, prefix } : null;
      },
      applyCompletion(lines, row, column, { value }, prefix) {
        const [line = "", start] = [lines[row], column - prefix.length];
        const completed = line.slice(0, start) + value + line.slice(column);
        return { lines: lines.with(row, completed), cursorLine: row, cursorCol: start + value.length };
      },
    });
  }

  /** Hands the message to the user's own editor. The terminal must have been released. Returns what went wrong, if anything. */
  editOutside(): string | undefined {
    const { VISUAL, EDITOR } = process.env;
    const isWindows = process.platform === "win32";
    const program = VISUAL || EDITOR || (isWindows ? "notepad" : "vi");
    const folder = mkdtempSync(join(tmpdir(), "keyhole-message-"));
    const file = join(folder, "message.md");
    try {
      writeFileSync(file, this.message);
      // The variable may hold flags, as in `code --wait`, so a shell reads it.
      const command = `${program} "${isWindows ? "%KEYHOLE_MESSAGE%" : "$KEYHOLE_MESSAGE"}"`;
      const { status } = spawnSync(command, {
        shell: true,
        stdio: "inherit",
        env: { ...process.env, KEYHOLE_MESSAGE: file },
      });
      if (status !== 0)
        return `${program} did not end well, so the message is as it was. Set EDITOR to choose an editor.`;
      this.message = readFileSync(file, "utf8").trimEnd();
      return undefined;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}
