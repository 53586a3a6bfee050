import { CommanderError } from "commander";
import { codeOf } from "../errors.js";
import { redact, redactedJson } from "../secrets.js";
import { openTree } from "../workspace/tree.js";
import { type Answer, EXIT } from "./command.js";
import { buildProgram, type Choice, parseCommandLine } from "./program.js";
import { jsonLine, plain, print, say } from "./terminal.js";

/** Runs one command line and returns its exit code. */
export async function main(argv: string[]): Promise<number> {
  const flags = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const wantsJson = flags.includes("--json");
  const signal = abortOnInterrupt();
  // Windows would otherwise find a `git.exe` in the tree before the real one.
  if (process.platform === "win32") process.env.NoDefaultCurrentDirectoryInExePath = "1";
  process.stdout.on("error", (error) => {
    // The reader of a pipe, such as `head`, has seen enough.
    if (codeOf(error) !== "EPIPE") throw error;
  });

  try {
    const { json, text, exit = EXIT.done } = await answer(parseCommandLine(argv), signal);
    print(wantsJson ? jsonLine(json) : text);
    return exit;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
    const { message, exit } = (await import("./failure.js")).explainError(error, signal);
    const stack = flags.includes("--debug") && error instanceof Error ? error.stack : undefined;
    say(plain(redact(stack ?? `keyhole: ${message}`)));
    if (wantsJson) print(jsonLine({ error: message }));
    else if (flags.includes("--events")) print(jsonLine({ type: "error", error: message }));
    return exit;
  }
}

async function answer({ load, args, flags, quotesTree }: Choice, signal: AbortSignal): Promise<Answer> {
  const tree = openTree(flags.repo);
  const handler = await load();
  const given = await handler({ tree, args, flags: flags as never, signal, program: () => buildProgram(() => {}) });
  return quotesTree ? { ...given, json: JSON.parse(redactedJson(given.json)), text: redact(given.text) } : given;
}

/** The first Ctrl-C lets the command tidy up and report. A second ends it at once, which the journal survives. */
function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => (controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort()));
  }
  return controller.signal;
}
