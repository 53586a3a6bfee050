import { existsSync, mkdtempSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { type CommandOptions, type CommandResult, runCommand } from "./process.js";
import { temporaryFolder } from "./sandbox.js";
import { STATE_FOLDER, type Tree } from "./tree.js";

export interface ShellOptions extends Pick<CommandOptions, "timeoutSeconds" | "logFile" | "signal" | "onOutput"> {
  /** Return after a moment with the output so far, and leave the command running. */
  isBackground?: boolean | undefined;
}

const PYTHON_ENVIRONMENTS = [".venv", "venv", "env", ".conda"];

const UNATTENDED = {
  ...{ PAGER: "cat", GIT_PAGER: "cat", MANPAGER: "cat", EDITOR: "false", VISUAL: "false", GIT_EDITOR: "false" },
  ...{ TERM: "dumb", NO_COLOR: "1", GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", PYTHONUNBUFFERED: "1" },
  // Python would trust its bytecode after an edit that keeps a file's size and falls in the same second.
  PYTHONDONTWRITEBYTECODE: "1",
};

/** Keyhole's logs and copies would drown what `grep -r` finds. BusyBox's grep, a link, lacks the option. */
const GREP = `if [ ! -L /bin/grep ]; then grep() { command grep --exclude-dir=${STATE_FOLDER} "$@"; }; fi; `;
/** See `sandbox/git-index.ts`. The copy of the index is right only for the tree's own repository. */
const GIT = `if [ "$KEYHOLE_GIT_INDEX" ]; then keyhole_top=$(git rev-parse --show-toplevel); git() {
  if [[ " $* " =~ ^(\\ --no-pager)?\\ (status|diff)\\  && $(command git rev-parse --show-toplevel 2>&1) = "$keyhole_top" ]]
  then GIT_INDEX_FILE=$KEYHOLE_GIT_INDEX command git "$@"; else command git "$@"; fi; }; fi; `;
/** Node gives a child sockets for its output, and Linux cannot open those by name. */
const THROUGH_PIPE = "exec > >(cat) 2>&1; ";
/** The command comes in a variable, so that `pkill -f server.py` does not find it in its own shell's arguments. */
const FOREGROUND = 'eval "$KEYHOLE_COMMAND"';
const BACKGROUND = `: >"$KEYHOLE_OUTPUT"; (${FOREGROUND}) >>"$KEYHOLE_OUTPUT" 2>&1 &
  for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 $! 2>/dev/null && sleep 0.2; done
  cat "$KEYHOLE_OUTPUT"
  if kill -0 $! 2>/dev/null; then echo "[Still running as process $!. Its output goes to $KEYHOLE_OUTPUT]"; else wait $!; fi`;

/**
 * Runs a command of the model's, from the tree's root, in bash if there is one. What it leaves running lasts until the
 * sandbox ends.
 */
export function runShell(
  tree: Tree,
  command: string,
  { isBackground, ...options }: ShellOptions,
): Promise<CommandResult> {
  const bash = findBash();
  const program = bash ?? (process.platform === "win32" ? undefined : "/bin/sh");
  const environment = PYTHON_ENVIRONMENTS.map((name) => join(tree.root, name)).find(pythonFolder);
  const tools = [environment && pythonFolder(environment), ...packageTools(tree.root), process.env.PATH];
  const env = {
    ...UNATTENDED,
    ...(environment && existsSync(join(environment, "pyvenv.cfg")) && { VIRTUAL_ENV: environment }),
    PATH: tools.filter(Boolean).join(delimiter),
    TMPDIR: temporaryFolder(),
    KEYHOLE_COMMAND: command.replaceAll("\0", ""),
    KEYHOLE_OUTPUT: isBackground ? join(mkdtempSync(join(temporaryFolder(), "job-")), "output.log") : undefined,
    // With this inherited from a test that started Keyhole, `node --test` would run nothing.
    NODE_TEST_CONTEXT: undefined,
  };
  const prelude = bash ? GREP + GIT + (/\/dev\/std(out|err)/.test(command) ? THROUGH_PIPE : "") : "";
  const shell = program === undefined ? undefined : [program, "-c", prelude + (isBackground ? BACKGROUND : FOREGROUND)];
  return runCommand(command, { ...options, cwd: tree.root, env, shell, isMadeUp: true });
}

function findBash(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  // The `bash` on Windows's own path starts WSL, which is another machine. Git for Windows brings a real one.
  const places =
    process.platform === "win32"
      ? folders
          .filter((folder) => existsSync(join(folder, "git.exe")))
          .map((folder) => join(folder, "..", "bin", "bash.exe"))
      : [...folders, "/bin"].map((folder) => join(folder, "bash"));
  return places.find(existsSync);
}

function pythonFolder(environment: string): string | undefined {
  const python = ["bin/python", "Scripts/python.exe"].map((path) => join(environment, path)).find(existsSync);
  return python && dirname(python);
}

/** As a package manager does, look for tools in `node_modules` here and in every folder above. */
export function packageTools(folder: string): string[] {
  const here = join(folder, "node_modules", ".bin");
  return dirname(folder) === folder ? [here] : [here, ...packageTools(dirname(folder))];
}
