import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import type { Duplex, Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { KeyholeError, messageOf } from "../errors.js";
import { redactingWriter } from "../secrets/stream.js";
import { childEnvironment, redact } from "../secrets.js";
import { OutputLog } from "./output-log.js";
import type { RunSandbox } from "./sandbox/run-sandbox.js";
import { activeSandbox, confine } from "./sandbox.js";

export interface CommandOptions {
  cwd: string;
  timeoutSeconds: number;
  /** Absolute. The command and its output are appended. */
  logFile: string;
  /** Laid over Keyhole's own environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** Gets the end of the output so far, with secrets masked, a few times a second while it grows. */
  onOutput?(tail: string): void;
  /**
   * A model made the command up. The sandbox hides the tree's secret files from it, and what it leaves running lasts
   * until the sandbox ends.
   */
  isMadeUp?: boolean;
  /** The program and arguments that run the command, in place of the system's shell. */
  shell?: string[] | undefined;
}

export interface CommandResult {
  /** Undefined if a signal ended the command. */
  exitCode: number | undefined;
  timedOut: boolean;
  /** Standard output and error as one text. Very long output loses its middle. */
  output: string;
  seconds: number;
}

/** Time for a command to say where it hung before it is killed, and for its last output to arrive. */
const GRACE_MS = 500;
/** The same, for a command that has ended and left a server holding its output open. */
const LAST_OUTPUT_MS = 250;
const TAIL = { characters: 2000, everyMs: 200 };
/** A longer delay overflows a timer, which then fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * No handler runs on `kill -9`, but the system does close Keyhole's end of descriptor 3. A watcher inside the
 * command's process group waits for that and kills the group. It is forked twice, so the command has no stray child.
 */
const WATCHER = "( (trap '' TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & );";
/** A sandbox's supervisor takes the watcher's place, so descriptor 3 is closed only after the launcher. */
const UNWATCHED = ["/bin/sh", "-c", 'exec "$@" 3<&-', "sh"];

/** Runs a shell command with no terminal and no input. Unless the model made it up, its process group ends with it. */
export async function runCommand(command: string, options: CommandOptions): Promise<CommandResult> {
  const { signal } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const log = new OutputLog(options.logFile, redact(command));
  let [tail, told] = ["", ""];
  const ticker = setInterval(() => {
    if (tail !== told) options.onOutput?.(tail);
    told = tail;
  }, TAIL.everyMs);
  try {
    const { launcher, env } = await confine(command, options);
    const child = await startShell(launcher, command, { ...options, env });
    const write = (text: string) => {
      log.write(Buffer.from(text));
      tail = (tail + text).slice(-TAIL.characters);
    };
    const flushes = [child.stdout, child.stderr].map((stream) => copyRedacted(stream, write));
    const { exitCode, timedOut } = await supervise(child, options);
    for (const flush of flushes) flush();
    signal?.throwIfAborted();
    return { exitCode, timedOut, output: log.text(), seconds: (performance.now() - started) / 1000 };
  } finally {
    clearInterval(ticker);
    log.close();
  }
}

/** Starts a confined program that talks over its standard input and output. It ends with Keyhole, or when stopped. */
export async function startServer(command: string, cwd: string) {
  const { launcher, env } = await confine(command, {});
  const quiet = process.platform === "win32" ? command : `${command} 2>/dev/null`;
  const child = await startShell(launcher, quiet, { cwd, env }, "pipe");
  // A program that has died closes the pipe, and `ended` reports that.
  const input = (child.stdin as Writable).on("error", () => {});
  child.stderr?.resume();
  const stop = () => {
    endGroup(child, "SIGKILL");
    for (const stream of child.stdio) stream?.destroy();
  };
  return { input, output: child.stdout as Readable, ended: once(child, "exit"), stop };
}

/** A word that the shell reads back as exactly this text. */
export function quote(text: string): string {
  if (process.platform === "win32") return quoteForCmd(text);
  return /^[\w@+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function quoteForCmd(text: string): string {
  if (/^[\w@+:./\\-]+$/.test(text)) return text;
  if (/[\r\n]/.test(text)) throw new KeyholeError("input", "Windows cannot pass a line break to a command.");
  // cmd.exe expands %NAME% even inside quotes, and to the program a backslash before a quote is an escape.
  const quoted = (part: string) => `"${part.replace(/(\\*)("|$)/g, "$1$1$2$2")}"`;
  return text.replace(/[^%]+|^$/g, quoted).replaceAll("%", "^%");
}

/** Returns what flushes the output that is still held back. */
function copyRedacted(stream: Readable | null, write: (text: string) => void): () => void {
  const writer = redactingWriter(write);
  stream?.on("data", writer.write);
  return writer.end;
}

async function startShell(
  launcher: string[],
  command: string,
  options: Pick<CommandOptions, "cwd" | "env" | "shell">,
  input: "ignore" | "pipe" = "ignore",
): Promise<ChildProcess> {
  const { cwd, env: extra, shell } = options;
  // What the user has let into the sandbox by name gets through, API key or not.
  const granted = (activeSandbox()?.grant.variables ?? []).map((name) => [name, process.env[name]]);
  const own = childEnvironment({ CI: "true", NoDefaultCurrentDirectoryInExePath: undefined, ...extra });
  const env = { ...Object.fromEntries(granted), ...own };
  const [program = command, ...words] = shell ?? [];
  const script = `${activeSandbox()?.mechanism?.isSupervised ? "" : WATCHER} exec "$@" 2>&1`;
  const watched = ["-c", script, "sh", ...launcher, ...UNWATCHED, ...(shell ?? ["/bin/sh", "-c", command])];
  try {
    const child =
      process.platform === "win32"
        ? spawn(program, words, { cwd, env, shell: !shell, windowsHide: true, stdio: [input, "pipe", "pipe"] })
        : spawn("/bin/sh", watched, { cwd, env, detached: true, stdio: [input, "pipe", "pipe", "pipe"] });
    await once(child, "spawn");
    return child;
  } catch (error) {
    throw new KeyholeError("input", `Could not start a command in ${cwd}: ${messageOf(error)}`, { cause: error });
  }
}

async function supervise(child: ChildProcess, { timeoutSeconds, signal, isMadeUp }: CommandOptions) {
  const exited = once(child, "exit");
  const closed = once(child, "close");
  const kill = () => endGroup(child, "SIGKILL");
  let timedOut = false;
  let timer = setTimeout(
    () => {
      timedOut = true;
      endGroup(child, "SIGTERM");
      timer = setTimeout(kill, GRACE_MS);
    },
    Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS),
  );
  signal?.addEventListener("abort", kill);
  if (signal?.aborted) kill();

  await exited;
  clearTimeout(timer);
  signal?.removeEventListener("abort", kill);
  const drained = () => Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
  // On SIGTERM the shell goes first, while its children may still be writing their last words.
  if (timedOut && child.stdout?.readable) await Promise.race([once(child.stdout, "close"), drained()]);
  const end = async () => {
    kill();
    (child.stdio[3] as Duplex | undefined)?.on("error", () => {}).end();
    // With no sandbox, a daemon that left the group can hold the pipes open for ever.
    await drained();
    for (const stream of child.stdio) stream?.destroy();
  };
  const sandbox = activeSandbox();
  if (sandbox && isMadeUp && !timedOut && !signal?.aborted) await leaveRunning(child, end, sandbox);
  else await end();
  return { exitCode: child.exitCode ?? undefined, timedOut };
}

/** Lets what a command has started go on until the sandbox ends. Their output is read and dropped, or they would block. */
async function leaveRunning(child: ChildProcess, end: () => Promise<void>, sandbox: RunSandbox): Promise<void> {
  const { stdout, stderr } = child;
  if (stdout?.readable) await Promise.race([once(stdout, "close"), sleep(LAST_OUTPUT_MS)]);
  for (const stream of [stdout, stderr]) stream?.removeAllListeners("data").resume();
  // Once the group has gone, its id may be given to another.
  child.once("close", sandbox.atEnd(end));
}

function endGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  const { pid, exitCode, signalCode } = child;
  if (pid === undefined) return;
  try {
    if (process.platform !== "win32") process.kill(-pid, signal);
    // Windows has no groups. It finds a tree by its living root, and soon gives a dead one's id to another process.
    else if (exitCode === null && signalCode === null) {
      spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" });
      child.kill();
    }
  } catch {
    // The group has already gone.
  }
}
