import { createRequire } from "node:module";
import { Command, InvalidArgumentError } from "commander";
import type { Handler } from "./command.js";

/** The command that a command line names. Its code is loaded only now, which keeps every start quick. */
export interface Choice {
  load(): Promise<Handler>;
  args: (string | undefined)[];
  flags: { repo?: string };
}

export function parseCommandLine(argv: string[]): Choice {
  const { version, description } = createRequire(import.meta.url)("../../package.json");
  const program = new Command("keyhole")
    .description(description)
    .version(version)
    .option("--repo <dir>", "the working tree (default: the one around this folder)")
    .option("--json", "print one JSON object")
    .option("--debug", "show stack traces")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();

  let choice: Choice | undefined;
  const command = (usage: string, summary: string, load: Choice["load"], parent = program) =>
    parent
      .command(usage)
      .description(summary)
      .action(function () {
        choice = { load, args: this.processedArgs, flags: this.optsWithGlobals() };
      });

  runFlags(
    taskFlag(
      command(
        "run [task]",
        "make a change, and prove it with tests",
        async () => (await import("./commands/run.js")).run,
      ),
    ),
  );
  runFlags(
    command(
      "resume [run]",
      "go on with a run that was interrupted",
      async () => (await import("./commands/run.js")).resume,
    ),
  ).option("--message <text>", "add this to the task");
  command("runs", "list past runs", async () => (await import("./commands/history.js")).runs);
  command(
    "diff [run]",
    "show a run's changes, or its best attempt",
    async () => (await import("./commands/history.js")).diff,
  );
  command("undo [run]", "take a run's changes back", async () => (await import("./commands/history.js")).undo);

  command("index", "bring the code graph up to date", async () => (await import("./commands/index.js")).index).alias(
    "ingest",
  );
  testFlags(
    taskFlag(
      command(
        "search [task]",
        "rank the code that a task concerns",
        async () => (await import("./commands/search.js")).search,
      ),
    ),
  ).option("--top <n>", "how many results", count, 10);
  taskFlag(
    command(
      "context [task]",
      "pack the code that a task needs",
      async () => (await import("./commands/context.js")).context,
    ),
  ).requiredOption("--budget <n>", "the most tokens", count);

  command(
    "apply",
    "apply a model's reply from standard input",
    async () => (await import("./commands/apply.js")).apply,
  ).option("--target <symbol-or-path>", "what a bare code fence replaces");
  testFlags(
    command(
      "verify",
      "run the tests and extract their failures",
      async () => (await import("./commands/verify.js")).verify,
    ),
  );

  testFlags(
    modelFlags(command("doctor", "check the set-up", async () => (await import("./commands/doctor.js")).doctor)),
  ).option("--smoke-test", "also make one real model call");
  modelFlags(
    command("demo", "fix a sample bug in a temporary folder", async () => (await import("./commands/demo.js")).demo),
  ).option("--scripted", "replay a written reply, with no model");

  program.parse(argv, { from: "user" });
  return choice ?? program.help({ error: true });
}

function taskFlag(command: Command): Command {
  return command.option("--task-file <file>", "read the task from a file, or - for standard input");
}

function testFlags(command: Command): Command {
  return command
    .option("--test <command>", "the test command, if not the detected one")
    .option("--test-timeout <seconds>", "the deadline for one run of the tests");
}

function modelFlags(command: Command): Command {
  return command
    .option("--model <kind/name>", "ollama/NAME, openai/NAME, local/HUB_REPO_OR_PATH or script/FILE")
    .option("--base-url <url>", "the model's server")
    .option("--window <n>", "tokens of prompt plus reply")
    .option("-y, --yes", "approve edits, the test command, and fetching the model and its runtime");
}

function runFlags(command: Command): Command {
  return testFlags(modelFlags(command))
    .option("--max-steps <n>", "the most model calls")
    .option("--lead <lead>", "harness or auto")
    .option("--reset <when>", "clear the context at every step, or at the budget")
    .option("--policy <name>", "the retention policy")
    .option("--file <path>", "start from this file")
    .option("--scope <dir>", "stay within this folder");
}

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}
