import { createRequire } from "node:module";
import { Argument, Command, Option } from "commander";
import type { Handler } from "./command.js";
import { ablateFlags, benchFlags, count } from "./lab-flags.js";

/** The command that a command line names. Its code is loaded only now, which keeps every start quick. */
export interface Choice {
  load(): Promise<Handler>;
  args: (string | undefined)[];
  flags: { repo?: string; print?: boolean };
  /** What it prints is often pasted into a prompt, so secrets are masked. A patch has to stay exact. */
  quotesTree: boolean;
}

const FILES = {
  ablate: () => import("./commands/ablate.js"),
  acp: () => import("./commands/acp.js"),
  apply: () => import("./commands/apply.js"),
  bench: () => import("./commands/bench.js"),
  chat: () => import("./commands/chat.js"),
  completion: () => import("./commands/completion.js"),
  init: () => import("./commands/init.js"),
  schema: () => import("./commands/schema.js"),
  context: () => import("./commands/context.js"),
  demo: () => import("./commands/demo.js"),
  doctor: () => import("./commands/doctor.js"),
  export: () => import("./commands/export.js"),
  graph: () => import("./commands/graph.js"),
  history: () => import("./commands/history.js"),
  index: () => import("./commands/index.js"),
  learn: () => import("./commands/learn.js"),
  map: () => import("./commands/map.js"),
  mcp: () => import("./commands/mcp.js"),
  memory: () => import("./commands/memory.js"),
  run: () => import("./commands/run.js"),
  search: () => import("./commands/search.js"),
  seed: () => import("./commands/seed.js"),
  trust: () => import("./commands/trust.js"),
  verify: () => import("./commands/verify.js"),
  view: () => import("./commands/view.js"),
};

const QUOTING: unknown[] = [FILES.search, FILES.context, FILES.map, FILES.graph, FILES.verify];

const flag = (usage: string, summary: string) => new Option(usage, summary);

const TASK = [flag("--task-file <file>", "read the task from a file, or - for standard input")];
const budget = () => flag("--budget <n>", "the most tokens").argParser(count);
const kind = () => [flag("--kind <kind>", "note, decision, finding, cause, error, fix, link, plan, todo or summary")];
const FORMAT = [flag("--format <format>", "a list or a flowchart").choices(["text", "mermaid"]).default("text")];
const TEST = [
  flag("--test <command>", "the test command, if not the detected one"),
  flag("--test-timeout <seconds>", "the deadline for one run of the tests"),
  flag("--sandbox", "run tests and commands with no network, writing only to the tree (the default)"),
  flag("--no-sandbox", "run them with your full rights"),
];
const MODEL = [
  flag("--model <kind/name>", "ollama/NAME, openai/NAME, copilot/NAME, local/HUB_REPO_OR_PATH or script/FILE"),
  flag("--base-url <url>", "the model's server"),
  flag("--window <n>", "tokens of prompt plus reply"),
  flag("--thinking [level]", "how long a reasoning model thinks").choices(["off", "low", "medium", "high"]),
  flag("--protocol <protocol>", "how the model calls tools").choices(["auto", "native", "text"]),
  flag("-y, --yes", "approve edits, plans, the test command, and fetching the model and its runtime"),
];
const POLICY = [flag("--policy <name>", "the retention policy: full, sliding-window, rag, verifier or learned")];
const RUN = [
  ...MODEL,
  ...TEST,
  flag("--max-steps <n>", "the most model calls"),
  flag("--max-tokens <n>", "stop calling the model once it has read anew or written this many tokens"),
  flag("--route <route>", "the proof that is wanted").choices([
    "fix",
    "feature",
    "refactor",
    "tests",
    "explain",
    "auto",
  ]),
  flag("--lead <lead>", "whether a search for a small fix comes before the model").choices([
    "harness",
    "model",
    "auto",
  ]),
  flag("--parallel <n>", "how many sub-agents may ask a server at once"),
  flag("--reset <when>", "when to clear the context").choices(["step", "budget"]),
  flag("--handoff <who>", "who writes what the next episode is told").choices(["harness", "model"]),
  ...POLICY,
  flag("--without <mechanisms>", "turn off any of graph,coverage,line-repair,memory,feedback,sub-agents"),
  flag("--resample", "ask one fixed prompt again and again, as a control"),
  flag("--file <path>", "start from this file"),
  flag("--scope <dir>", "stay within this folder"),
  flag("--dry-run", "print the patch, and leave the tree as it was"),
  flag("--format", "run the project's formatter on the changed files"),
  flag("--commit", "commit the run's own changes"),
];

const PRINT = [flag("-p, --print", "print the answer to one message, and leave")];
const EXAMPLES = `Examples:
  keyhole                               open a chat in this repository
  keyhole "Where are retries limited?"  open it with a first message
  keyhole run "test_parse_dates fails"  fix it, and prove the fix
  keyhole --continue                    go on with the last conversation
  keyhole --model ollama/qwen3.6:35b    name a model; \`keyhole chat --help\` has all flags
  git diff | keyhole -p "Review this"   print one answer
  keyhole undo                          take the last change back
`;

const EVENTS = [flag("--events", "print each event as a line of JSON")];

type NameIn<Usage> = Usage extends `${infer Name} ${string}` ? Name : Usage & string;

/** Declares a command. Its handler is the export of `file` that has the command's name, which the compiler checks. */
type Add = <Usage extends string>(
  usage: Usage,
  summary: string,
  file: () => Promise<Record<NameIn<Usage>, Handler>>,
  ...flags: Option[][]
) => Command;

function declareCommands(program: Command, addTo: (parent: Command) => Add): void {
  const add = addTo(program);
  const goOn = () => [flag("-c, --continue", "go on with the latest conversation")];
  program.commandsGroup("Work:");
  add("chat [message]", "talk about the code and change it; the default", FILES.chat, goOn(), PRINT, RUN);
  add("run [task]", "make a change and prove it, or answer a question", FILES.run, TASK, goOn(), RUN, EVENTS);
  add("resume [run]", "go on with a run that was interrupted", FILES.run, RUN, EVENTS).option(
    "--message <text>",
    "add this to the task",
  );

  program.commandsGroup("Review:");
  add("runs", "list past runs", FILES.history);
  add("diff [run]", "show a run's changes, or its best attempt", FILES.history);
  add("undo [run]", "take a run's changes back", FILES.history);
  add("redo [run]", "put back what undo took out", FILES.history);
  add("view [run]", "watch runs in a browser", FILES.view).option("--port <n>", "the port (default: a free one)");

  program.commandsGroup("Explore the code, with no model:");
  add("index", "bring the code graph up to date", FILES.index).alias("ingest");
  add("search [task]", "rank the code that a task concerns", FILES.search, TASK, TEST, MODEL)
    .option("--top <n>", "how many results", count, 10)
    .option("--explain", "show each signal's share in each result")
    .option("--rerank", "let the model choose among the top candidates");
  add("context [task]", "pack the code that a task needs", FILES.context, TASK, POLICY, TEST, [
    budget().makeOptionMandatory(),
  ]);
  add("map [task]", "show the repository's shape, around a task if given", FILES.map, TASK, [budget().default(1000)]);

  const addToGraph = addTo(program.command("graph").description("follow the code graph"));
  addToGraph("callers <symbol>", "list what calls a symbol", FILES.graph, FORMAT);
  addToGraph("callees <symbol>", "list what a symbol calls", FILES.graph, FORMAT);
  addToGraph("path <from> <to>", "show how one symbol leads to another", FILES.graph, FORMAT);
  addToGraph("impact <symbol>", "list what a change can reach, and the tests that cover it", FILES.graph, FORMAT);
  addToGraph("outline <path>", "list the symbols in a file", FILES.graph, FORMAT);

  const addToMemory = addTo(program.command("memory").description("what Keyhole has learned about this tree"));
  addToMemory("list", "show the entries, newest first", FILES.memory, kind());
  addToMemory("search <words>", "recall entries by their words, meaning and place", FILES.memory, kind());
  addToMemory("add <text>", "store an entry", FILES.memory, kind()).option(
    "--symbol <symbol...>",
    "the code that it is about; for a link, the caller and then the called",
  );
  addToMemory("forget [ids...]", "remove entries", FILES.memory).option("--stale", "all whose code has changed");

  program.commandsGroup("Set up:");
  add("init", "choose a model, a window and a test command, and save them", FILES.init, MODEL, TEST);
  add("trust [run]", "let this tree's keyhole.json, or a run, run commands and name servers", FILES.trust).option(
    "--revoke",
    'take that back, and forget every "always"',
  );
  add("doctor", "check the set-up", FILES.doctor, MODEL, TEST).option("--smoke-test", "also make one real model call");
  add("demo", "fix a sample bug in a temporary folder", FILES.demo, MODEL).option(
    "--scripted",
    "replay a written reply, with no model",
  );
  add("schema", "print the JSON Schema of keyhole.json", FILES.schema);
  add("completion", "print a shell's completion script", FILES.completion).addArgument(
    new Argument("<shell>").choices(["bash", "zsh", "fish"]),
  );
  add("complete [words...]", "", FILES.completion);

  program.commandsGroup("Work with other tools:");
  add("acp", "be the agent of an editor, over ACP", FILES.acp, MODEL, TEST);
  add("mcp", "serve context, the graph and memory to another agent", FILES.mcp);
  add("apply", "apply a model's reply from standard input", FILES.apply).option(
    "--target <symbol-or-path>",
    "what a bare code fence replaces",
  );
  add("verify", "run the tests and extract their failures", FILES.verify, TEST);

  program.commandsGroup("Measure and train:");
  add("seed", "seed bugs in a copy of a tested tree, and write them as tasks", FILES.seed, TEST)
    .option("--count <n>", "how many bugs", count, 10)
    .option("--seed <n>", "another number gives other bugs", count, 1)
    .option("--source <release>", "in place of this tree: pypi:NAME==V, npm:NAME@V or go:MODULE@V")
    .option("--setup <command...>", "commands that install what the tests need")
    .option("--out <file>", "write the tasks here, not to standard output");

  add("bench", "run tasks in fresh copies, and judge them", FILES.bench, benchFlags(RUN))
    .alias("benchmark")
    .option("--predictions <file>", "write the patches in SWE-bench's format")
    .option("--check", "with no model, check that each task fails at the start and passes when solved");
  add("ablate", "compare policies, windows and mechanisms on tasks", FILES.ablate, ablateFlags(RUN)).option(
    "--control",
    "add plain resampling, with the tokens that the first setting spent",
  );
  add("export", "write verified runs as chat-format JSONL, for fine-tuning", FILES.export)
    .option("--from <dir>", "the out folder of a bench, in place of this tree's runs")
    .option("--out <file>", "the file to write (default: standard output)");

  add("learn", "train the learned policy on this tree's runs", FILES.learn, TEST)
    .option("--generate <n>", "also on this many bugs, seeded in a copy of the tree", count)
    .option("--seed <n>", "another number gives other bugs", count, 1)
    .option("--tasks <path>", "also on the tasks of this file or folder")
    .option("-y, --yes", "approve fetching those tasks and running their commands");
}

export function parseCommandLine(argv: string[]): Choice {
  let choice: Choice | undefined;
  const program = buildProgram((chosen) => {
    choice = chosen;
  });
  const { operands, unknown } = program.parseOptions(argv);
  const isChat =
    (operands.length === 0 || isMessage(operands[0])) && !unknown.includes("--help") && !unknown.includes("-h");
  const isBare = isChat || (unknown.some((word) => /^(-p|--print)$/.test(word)) && !isCommand(program, operands[0]));
  program.parse(isBare ? ["chat", ...argv] : argv, { from: "user" });
  const [message] = choice?.args ?? [];
  if (isBare && message !== undefined && !isMessage(message) && !choice?.flags.print) {
    program.error(`"${message}" is not taken for a message. Put a command before its flags.`);
  }
  if (argv.includes("--events") && program.opts().json) program.error("Pass --events or --json, not both.");
  return choice ?? program.help({ error: true });
}

/** One plain word is more likely a misspelt command. */
const isMessage = (word = "") => !/^[\w-]*$/.test(word);
const isCommand = (program: Command, word = "") =>
  program.commands.some((command) => [command.name(), ...command.aliases()].includes(word));

export function buildProgram(choose: (choice: Choice) => void): Command {
  const { version, description } = createRequire(import.meta.url)("../../package.json");
  const program = new Command("keyhole")
    .description(description)
    .version(version)
    .option("--repo <dir>", "the working tree (default: the one around this folder)")
    .option("--json", "print one JSON object")
    .option("--debug", "show stack traces")
    .addHelpText("before", EXAMPLES)
    .configureHelp({ showGlobalOptions: true, subcommandTerm: termOf })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  declareCommands(program, (parent) => (usage, summary, file, ...flags) => {
    const command = parent.command(usage, { hidden: summary === "" }).description(summary);
    for (const option of flags.flat()) command.addOption(option);
    const load = async (): Promise<Handler> => Reflect.get(await file(), command.name());
    const quotesTree = QUOTING.includes(file);
    return command.action(() => {
      choose({ load, args: command.processedArgs.flat(), flags: command.optsWithGlobals(), quotesTree });
    });
  });
  return program;
}

/** A command with its arguments. Nearly all have options, so that goes without saying. */
function termOf(command: Command): string {
  const words = command.registeredArguments.map((one) => (one.required ? `<${one.name()}>` : `[${one.name()}]`));
  return [command.name(), ...words].join(" ");
}
