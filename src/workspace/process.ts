import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { KeyholeError, messageOf } from "../errors.js";
import { redactingWriter } from "../secrets/stream.js";
import { childEnvironment, redact } from "../secrets.js";
import { OutputLog } from "./output-log.js";
import { confine } from "./sandbox.js";

export interface CommandOptions {
  cwd: string;
  timeoutSeconds: number;
  /** Absolute. The command and its output are appended. */
  logFile: string;
  /** Laid over Keyhole's own environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** A model made the command up, so a sandbox also hides the tree's secret files from it. */
  isMadeUp?: boolean;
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
/** A longer delay overflows a timer, which then fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * No handler runs on `kill -9`, but the system does close Keyhole's end of descriptor 3. A watcher inside the
 * command's process group waits for that and kills the group. It is forked twice, so the command has no stray child.
 */
const WATCHED_SHELL = `( (trap '' TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec /bin/sh -c "$1" 2>&1 3<&-`;

/** Runs a shell command with no terminal and no input. However it ends, its whole process group ends with it. */
export async function runCommand(command: string, options: CommandOptions): Promise<CommandResult> {
  const { signal } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const log = new OutputLog(options.logFile, redact(command));
  try {
    const confined = confine(command, options);
    const child = await startShell(confined.command, { ...options, env: confined.env });
    const flushes = [child.stdout, child.stderr].map((stream) => copyRedacted(stream, log));
    const { exitCode, timedOut } = await supervise(child, options);
    for (const flush of flushes) flush();
    signal?.throwIfAborted();
    return { exitCode, timedOut, output: log.text(), seconds: (performance.now() - started) / 1000 };
  } finally {
    log.close();
  }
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
function copyRedacted(stream: Readable | null, log: OutputLog): () => void {
  const writer = redactingWriter((text) => log.write(Buffer.from(text)));
  stream?.on("data", writer.write);
  return writer.end;
}

async function startShell(command: string, { cwd, env: extra }: CommandOptions): Promise<ChildProcess> {
  const env = childEnvironment({ CI: "true", NoDefaultCurrentDirectoryInExePath: undefined, ...extra });
  try {
    const child =
      process.platform === "win32"
        ? spawn(command, { cwd, env, shell: true, windowsHide: true, stdio: ["ignore", "pipe", "pipe"] })
        : spawn("/bin/sh", ["-c", WATCHED_SHELL, "sh", command], {
            cwd,
            env,
            detached: true,
            stdio: ["ignore", "pipe", "pipe", "pipe"],
          });
    await once(child, "spawn");
    return child;
  } catch (error) {
    throw new KeyholeError("input", `Could not start a command in ${cwd}: ${messageOf(error)}`, { cause: error });
  }
}

async function supervise(child: ChildProcess, { timeoutSeconds, signal }: CommandOptions) {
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
  kill();
  // A daemon that left the group can hold the pipes open for ever.
  await drained();
  for (const stream of child.stdio) stream?.destroy();
  return { exitCode: child.exitCode ?? undefined, timedOut };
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
