import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { expect, onTestFinished } from "vitest";
import { CLI, environment } from "./cli.js";

const PATIENCE_MS = 40_000;

export const KEYS = {
  enter: "\r",
  up: "\x1b[A",
  down: "\x1b[B",
  escape: "\x1b",
  tab: "\t",
  shiftTab: "\x1b[Z",
  ctrlC: "\x03",
  ctrlD: "\x04",
  ctrlG: "\x07",
  ctrlO: "\x0f",
  ctrlR: "\x12",
};

/** Starts the built command in a real pseudo-terminal, and reads its screen as a terminal emulator draws it. */
export function inTerminal(tree, args: string[], { env = {}, cols = 100, cwd = tree.root } = {}) {
  const size = { cols, rows: 40 };
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
  const variables = Object.entries(
    environment(tree, { CI: undefined, NO_COLOR: undefined, TERM: "xterm-256color", ...env }),
  );
  const child = spawn(process.execPath, [CLI, ...args], {
    ...size,
    cwd,
    env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
  });
  let raw = "";
  child.onData((data) => {
    raw += data;
    terminal.write(data);
  });
  const exitCode = new Promise((resolve) => child.onExit((exit) => terminal.write("", () => resolve(exit.exitCode))));
  onTestFinished(() => child.kill("SIGKILL"));

  const screen = () => {
    const { active } = terminal.buffer;
    const lines = Array.from({ length: active.length }, (_, at) => active.getLine(at));
    return lines
      .map((line) => (line.isWrapped ? "" : "\n") + line.translateToString(true))
      .join("")
      .replace(/ +$/gm, "")
      .trim();
  };
  const shows = (text: string | RegExp) => expect.poll(screen, { timeout: PATIENCE_MS }).toMatch(text);
  return {
    exitCode,
    screen,
    shows,
    /** Without what has scrolled off the top. */
    view: () => screen().split("\n").slice(terminal.buffer.active.baseY).join("\n"),
    raw: () => raw,
    type: (keys: string) => child.write(keys),
    resize(columns: number, rows: number) {
      terminal.resize(columns, rows);
      child.resize(columns, rows);
    },
    /** Waits for a question that is still open, and presses these keys. */
    async answer(question: string, ...keys: string[]) {
      await shows(new RegExp(`◆ +[^\n]*${question}`));
      const before = screen().split("◇").length;
      child.write(`${keys.join("")}${KEYS.enter}`);
      await expect.poll(() => screen().split("◇").length, { timeout: PATIENCE_MS }).toBeGreaterThan(before);
    },
  };
}

/** The chat in a terminal. `say` waits until it is idle, and sends a message. */
export function inChat(tree, flags: string[], options = {}) {
  const session = inTerminal(tree, flags, options);
  const isIdle = () => /\n›\n─+\n.*Shift-Tab/.test(session.screen()) && !/Esc interrupts|◆/.test(session.screen());
  const ready = () => expect.poll(() => isIdle() || session.screen(), { timeout: PATIENCE_MS }).toBe(true);
  const enter = async (text: string) => {
    session.type(text);
    await session.shows(`─\n› ${text}\n`);
    session.type(KEYS.enter);
    await expect.poll(session.screen, { timeout: PATIENCE_MS }).not.toContain(`─\n› ${text}\n`);
  };
  return { ...session, ready, enter, say: (text: string) => ready().then(() => enter(text)) };
}
