import { type KeyId, matchesKey, type SelectItem, TUI } from "@mariozechner/pi-tui";
import type { Tree } from "../../../workspace/tree.js";
import { EXIT } from "../../command.js";
import { divertProgress, out, plain, warn } from "../../terminal.js";
import { type Completer, MessageEditor } from "./editor.js";
import { choiceOf, pickerOf, type Question, type Settle, textOf } from "./question.js";
import { HistoryKeepingTerminal } from "./scrollback.js";
import { Status, TICK_MS } from "./status.js";
import { loadHighlighting } from "./theme.js";
import { fitted, Transcript, wrapped } from "./transcript.js";

/** What the chat does about the user's keys. */
export interface Handlers {
  interrupt(): void;
  nextMode(): void;
  remember(line: string): void;
  /** Whether a line has been dealt with, and so need not wait its turn. */
  takeAtOnce(line: string): boolean;
}

/** A question that the user did not ask for takes no key until they have pressed none for this long. */
const PAUSE_MS = 700;
const DOUBLE_TAP_MS = 1500;
const SECOND_TAP_MS = 3000;
const CHOOSING: KeyId[] = ["up", "down", "enter"];

/** The chat's terminal: the transcript, what is being waited for, any question, and the editor, which always takes typing. */
export class Screen {
  handlers?: Handlers;
  /** What the user has entered and the chat has yet to take. */
  readonly queue: string[] = [];
  readonly transcript = new Transcript(() => this.tui.requestRender());
  private readonly tui = new TUI(new HistoryKeepingTerminal());
  private readonly editor = new MessageEditor(this.tui, (message) => this.enter(message));
  readonly status = new Status();
  private readonly history: string[] = [];
  private footer: string[] = [];
  private asked?: { question: Question; settle: Settle; hasFocus: boolean; pause?: NodeJS.Timeout };
  private busy?: { wasInterrupted: boolean };
  private interruptedAt = Number.NEGATIVE_INFINITY;
  private askedToLeaveAt = Number.NEGATIVE_INFINITY;
  private isLeaving = false;
  private wake = () => {};
  private onDrawn = () => {};
  private readonly stop = () => this.tui.stop();

  /** Resolves once the prompt has been drawn. */
  static async open({ root }: Tree): Promise<Screen> {
    const screen = new Screen();
    const advice = out.dim("Ask, or say what should change. /help has more.");
    screen.transcript.add(`${out.bold("Keyhole")} in ${plain(root)}\n${advice}`);
    screen.start();
    await screen.drawn();
    await loadHighlighting();
    return screen;
  }

  private drawn(): Promise<void> {
    this.tui.requestRender();
    return new Promise((resolve) => {
      this.onDrawn = resolve;
    });
  }

  private start(): void {
    const root = {
      render: (width: number) => this.render(width),
      handleInput: (data: string) => this.press(data),
      invalidate() {},
    };
    this.tui.addChild(root);
    this.tui.setFocus(root);
    divertProgress({ say: (line) => this.transcript.add(line), status: (line) => this.status.update(line) });
    process.once("exit", this.stop);
    this.tui.start();
  }

  async close(): Promise<void> {
    this.leave();
    await this.drawn();
    await this.tui.terminal.drainInput();
    process.off("exit", this.stop);
    divertProgress(undefined);
    this.stop();
  }

  /** Undefined once the user wants to leave. */
  async nextMessage(): Promise<string | undefined> {
    while (!this.isLeaving && this.queue.length === 0) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    return this.isLeaving ? undefined : this.queue.shift();
  }

  async whileBusy(work: () => Promise<unknown>): Promise<void> {
    const ticker = setInterval(() => this.asked || this.tui.requestRender(), TICK_MS);
    this.busy = { wasInterrupted: false };
    this.status.begin("Working");
    try {
      await work();
    } finally {
      clearInterval(ticker);
      this.busy = undefined;
      this.tui.requestRender();
    }
  }

  leave(): void {
    this.isLeaving = true;
    this.asked?.settle(undefined);
    this.handlers?.interrupt();
    this.wake();
  }

  /** Puts what was queued back into the editor. */
  unqueue(): void {
    if (this.queue.length > 0)
      this.editor.message = [...this.queue.splice(0), this.editor.message].join("\n").trimEnd();
  }

  remember(messages: readonly string[]): void {
    this.history.push(...messages);
    for (const message of messages) this.editor.addToHistory(message);
  }

  completeWith(complete: Completer): void {
    this.editor.completeWith(complete);
  }

  setFooter(parts: string[]): void {
    this.footer = parts;
    this.tui.requestRender();
  }

  async choose(title: string, options: string[]): Promise<string | undefined> {
    return this.noted(title, await this.ask((settle) => choiceOf(title, options, settle)));
  }

  async askText(title: string, initial = ""): Promise<string | undefined> {
    return this.noted(title, await this.ask((settle) => textOf(title, initial, settle)));
  }

  pick(title: string, choices: SelectItem[]): Promise<string | undefined> {
    return this.ask((settle) => pickerOf(title, choices, settle), { isExpected: true });
  }

  private noted(title: string, answer: string | undefined): string | undefined {
    if (answer !== undefined) this.transcript.add(`${out.dim(`◇ ${title}`)} ${plain(answer)}`);
    return answer;
  }

  private ask(make: (settle: Settle) => Question, { isExpected = false } = {}): Promise<string | undefined> {
    this.asked?.settle(undefined);
    if (this.isLeaving) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const settle: Settle = (answer) => {
        clearTimeout(this.asked?.pause);
        this.asked = undefined;
        this.tui.requestRender();
        resolve(answer);
      };
      this.asked = { question: make(settle), settle, hasFocus: isExpected };
      if (!isExpected) this.awaitPause();
      this.tui.requestRender();
    });
  }

  /** What is being typed as a question appears is no answer to it. With half a message written, the user must turn to it. */
  private awaitPause(): void {
    const { asked } = this;
    if (!asked) return;
    clearTimeout(asked.pause);
    asked.hasFocus = false;
    asked.pause = setTimeout(() => {
      asked.pause = undefined;
      asked.hasFocus = this.editor.message === "";
      this.tui.requestRender();
    }, PAUSE_MS);
  }

  private enter(message: string): void {
    if (message === "") return;
    this.remember([message]);
    this.handlers?.remember(message);
    if (!this.handlers?.takeAtOnce(message)) this.queue.push(message);
    this.wake();
  }

  private press(data: string): void {
    const { asked, editor } = this;
    const is = (...keys: KeyId[]) => keys.some((key) => matchesKey(data, key));
    const isEmpty = editor.message === "";
    if (is("escape") && editor.isShowingAutocomplete()) editor.handleInput(data);
    else if (is("escape", "ctrl+c") && asked) asked.settle(undefined);
    else if (is("escape")) this.handlers?.interrupt();
    else if (is("ctrl+c")) this.cancel();
    else if (is("ctrl+o")) this.transcript.toggleExpanded();
    else if (is("shift+tab")) this.handlers?.nextMode();
    else if (is("ctrl+z") && process.platform !== "win32") this.released(() => void process.kill(0, "SIGTSTP"));
    else if (asked?.hasFocus && (asked.question.takesText || is(...CHOOSING))) asked.question.body.handleInput(data);
    else if (asked && !asked.pause && is("up", "down") && !editor.isShowingAutocomplete()) asked.hasFocus = true;
    else if (is("ctrl+d") && isEmpty) this.leave();
    else if (is("ctrl+g")) this.released(() => editor.editOutside());
    else if (is("ctrl+r") && !asked) void this.searchHistory();
    else if (is("up") && isEmpty && this.queue.length > 0) this.unqueue();
    else {
      // An arrow that comes too early for the question must not recall a message, which Enter would then send.
      if (!(asked && isEmpty && is("up", "down"))) editor.handleInput(data);
      this.awaitPause();
    }
  }

  /** Ctrl-C: interrupts, and again ends a run that is slow to stop. With no run it clears the line, and twice it leaves. */
  private cancel(): void {
    // A double tap to stop a reply must not also end the chat.
    if (performance.now() - this.interruptedAt < DOUBLE_TAP_MS) return;
    if (this.busy?.wasInterrupted) process.exit(EXIT.interrupted);
    if (this.busy) {
      this.busy.wasInterrupted = true;
      this.interruptedAt = performance.now();
      this.handlers?.interrupt();
    } else if (this.editor.message !== "") this.editor.message = "";
    else if (performance.now() - this.askedToLeaveAt < SECOND_TAP_MS) this.leave();
    else {
      this.askedToLeaveAt = performance.now();
      this.transcript.add(out.dim("Press Ctrl-C again to leave."));
    }
  }

  private async searchHistory(): Promise<void> {
    const choices = [...new Set(this.history.toReversed())].map((value) => ({ value, label: value }));
    this.editor.message = (await this.pick("Which earlier message?", choices)) ?? this.editor.message;
  }

  /** Lends the terminal to something else, which may return a complaint. */
  private released(work: () => string | undefined): void {
    this.tui.stop();
    const complaint = work();
    this.tui.start();
    this.tui.requestRender(true);
    if (complaint) warn(complaint);
  }

  private render(width: number): string[] {
    const { asked, editor } = this;
    const { rows } = this.tui.terminal;
    this.onDrawn();
    if (this.isLeaving) return this.transcript.render(width, 0, rows);
    editor.focused = !asked?.hasFocus;
    const below = [
      "",
      ...(asked
        ? this.drawQuestion(asked.question, asked.hasFocus, width)
        : this.busy
          ? this.status.render(width)
          : []),
      ...this.queue.map((message) => out.dim(`Queued: ${plain(message).replace(/\s+/g, " ")}`)),
      ...editor.render(width),
      ...wrapped(this.footer.join(out.dim("  ·  ")), width),
    ];
    return [...this.transcript.render(width, below.length, rows), ...below.map((line) => fitted(line, width))];
  }

  private drawQuestion({ title, body }: Question, hasFocus: boolean, width: number): string[] {
    body.focused = hasFocus;
    const lines = body.render(width);
    if (hasFocus) return [...wrapped(`${out.cyan("◆")} ${out.bold(title)}`, width), ...lines];
    const hint = this.editor.message === "" ? " (pause to answer)" : " (↓ to answer)";
    return [...wrapped(out.dim(`· ${title}${hint}`), width), ...lines.map((line) => out.dim(plain(line)))];
  }
}
