import { AsyncLocalStorage } from "node:async_hooks";
import { lstatSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { KeyholeError } from "../errors.js";
import { isWithin } from "./sandbox/paths.js";
import { secretVariables } from "./sandbox/rules.js";
import { RunSandbox, type Sandbox, type SandboxSettings } from "./sandbox/run-sandbox.js";
import { noteUnwatched } from "./sandbox/write-log.js";
import type { Tree } from "./tree.js";

export type { Grant } from "../grant.js";
export type { Sandbox, SandboxSettings };

interface Context {
  sandbox?: RunSandbox;
  isRequired?: boolean;
  watch?: Watch;
}

export interface Watch {
  /** Where the commands' writes to the tree are noted. */
  log: string;
  /** Absolute paths of files that the journal could not bring back. Confined commands may not change them. */
  irreplaceable: readonly string[];
}

/** Ambient, so that no caller can forget to pass it on and so run a command unconfined. */
const context = new AsyncLocalStorage<Context>();
const current = (): Context => context.getStore() ?? {};
const within = <Result>(more: Context, work: () => Result) => context.run({ ...current(), ...more }, work);

/**
 * Confines every command that `work` starts, if the settings ask for that and the machine can. Background processes and
 * temporary files end with it.
 */
export async function withSandbox<Result>(
  tree: Tree,
  settings: SandboxSettings,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  const sandbox = new RunSandbox(tree, settings);
  try {
    return await within({ sandbox, isRequired: false }, () => work(sandbox));
  } finally {
    await sandbox.end();
  }
}

/** The same, for where there is nobody to ask: if no sandbox works here, and it is not turned off, commands are refused. */
export function withRequiredSandbox<Result>(
  tree: Tree,
  settings: SandboxSettings,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  return withSandbox(tree, settings, (sandbox) => within({ isRequired: settings.sandbox }, () => work(sandbox)));
}

export const activeSandbox = () => current().sandbox;

/** Where Keyhole exchanges files with tests and checkers. The model's own commands cannot write there. */
export function scratchFolder(): string {
  return activeSandbox()?.folder("scratch") ?? tmpdir();
}

/** Where commands may keep temporary files. Both folders have the same path inside the sandbox and outside. */
export function temporaryFolder(): string {
  return activeSandbox()?.folder("tmp") ?? tmpdir();
}

/**
 * The real path of a file that the model names in its temporary folder, such as `/tmp/repro.py`. Undefined if the path is
 * not in that folder, or is in the tree. The file need not exist.
 */
export function temporaryFile(path: string): string | undefined {
  const sandbox = activeSandbox();
  if (!sandbox) return undefined;
  const named = resolve(sandbox.tree.root, path.replace(/^\$(TMPDIR|\{TMPDIR\})(?=\/)/, temporaryFolder));
  if (isWithin(named, sandbox.tree.root)) return undefined;
  const folder = temporaryFolder();
  const base = [folder, ...(sandbox.mechanism?.hasMounts ? ["/tmp"] : [])].find((one) => isWithin(named, one));
  if (base === undefined) return undefined;
  const file = join(folder, relative(base, named));
  // Keyhole itself is not confined, so it must not follow a link that a command has left there.
  for (let part = file; part !== folder; part = dirname(part)) {
    if (isSpecial(part))
      throw new KeyholeError("refused", `${path} is a link or a device, or lies behind one. Use the shell.`);
  }
  return file;
}

function isSpecial(path: string): boolean {
  try {
    const stats = lstatSync(path);
    return !stats.isFile() && !stats.isDirectory();
  } catch {
    return false;
  }
}

/** The tree, with its state where commands may keep their caches: a sandbox closes `.keyhole/` to them. */
export function forCaches(tree: Tree): Tree {
  const sandbox = activeSandbox();
  return sandbox?.isEnforced ? { ...tree, stateFolder: sandbox.folder() } : tree;
}

/** Notes which of the tree's files the commands of `work` change. */
export const withWatch = <Result>(watch: Watch, work: () => Result) => within({ watch }, work);
export const isWatched = () => current().watch !== undefined;

/** The words to put before a command's own, and what to lay over its environment. */
export async function confine(
  command: string,
  { env = {}, isMadeUp = false }: { env?: NodeJS.ProcessEnv; isMadeUp?: boolean },
): Promise<{ launcher: string[]; env: NodeJS.ProcessEnv }> {
  const { sandbox, isRequired, watch } = current();
  const mechanism = sandbox?.mechanism;
  if (isRequired && !mechanism) {
    throw new KeyholeError("input", `${sandbox?.summary} To run commands with your full rights, add --no-sandbox.`);
  }
  if (watch && !mechanism?.isSupervised) noteUnwatched(watch.log);
  if (!sandbox || !mechanism) return { launcher: [], env };

  const temporary = temporaryFolder();
  const confined = {
    ...Object.fromEntries(secretVariables(sandbox.grant).map((name) => [name, undefined])),
    // With no network, npm would retry for over a minute before it said so.
    ...(!sandbox.grant.network && { npm_config_fetch_retries: "0" }),
    ...env,
    TMPDIR: mechanism.hasMounts ? "/tmp" : temporary,
    PERL_BADLANG: "0",
  };
  const request = {
    isMadeUp,
    texts: [command],
    env: { ...process.env, ...confined },
    irreplaceable: watch?.irreplaceable ?? [],
  };
  const { words, gitIndex } = await sandbox.launcher(mechanism, request, watch?.log);
  return { launcher: words, env: { ...confined, KEYHOLE_GIT_INDEX: gitIndex } };
}
