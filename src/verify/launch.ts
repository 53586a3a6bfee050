import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type CommandResult, quote, runCommand } from "../workspace/process.js";
import { forCaches, scratchFolder } from "../workspace/sandbox.js";
import { packageTools } from "../workspace/shell.js";
import type { Tree } from "../workspace/tree.js";
import { withBytecodeCache } from "./bytecode.js";
import { type Reading, readEvents } from "./events.js";
import { withFreshBuild } from "./fresh-build.js";
import { asset, type Job, type Request } from "./runner.js";
import type { Suite } from "./suite.js";
import { readOutput } from "./text/index.js";
import { watchReports } from "./xml/report-files.js";

export interface LaunchOptions {
  timeoutSeconds: number;
  /** Absolute. Output is appended. */
  logFile: string;
  signal?: AbortSignal;
  /** Laid over Keyhole's own environment. */
  env?: NodeJS.ProcessEnv;
}

export interface Launched extends CommandResult, Reading {
  /** Where Python was when it hung or crashed. */
  lastStack: string;
}

/** Runs the suite's command once, fitted to the request. Undefined if it cannot be narrowed as asked. */
export async function launch(
  tree: Tree,
  suite: Suite,
  request: Request,
  { timeoutSeconds, logFile, signal, env: given }: LaunchOptions,
): Promise<Launched | undefined> {
  const scratch = mkdtempSync(join(scratchFolder(), "keyhole-tests-"));
  try {
    const job = { ...request, root: tree.root, scratch, events: join(scratch, "events.jsonl") };
    const command = commandFor(suite, job);
    if (command === undefined) return undefined;
    writeFileSync(join(scratch, "job.json"), JSON.stringify(job));
    const { known } = suite;
    const freshReports = !known || known.runner.leavesReports ? watchReports(tree, suite) : () => [];
    const result = await withBytecodeCache(forCaches(tree), (python) => {
      const env = { ...given, ...python, ...environment(suite, scratch, given) };
      const run = () => runCommand(command, { cwd: tree.root, env, timeoutSeconds, logFile, signal });
      return known?.runner.sources ? withFreshBuild(tree, known.runner.name, known.runner.sources, run) : run();
    });
    const reading = known
      ? (known.runner.read?.(result.output, known.call, job, freshReports()) ?? { events: readEvents(job.events) })
      : readOutput(result.output, freshReports());
    const stack = join(scratch, "stack.txt");
    return { ...result, ...reading, lastStack: existsSync(stack) ? readFileSync(stack, "utf8") : "" };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function commandFor({ command, known }: Suite, job: Job): string | undefined {
  if (!known) return job.files ? undefined : command;
  const { runner, call } = known;
  const words = runner.prepare(call, job);
  // What follows the runner, such as a linter, belongs to the whole suite and to no part of it.
  return words && `${call.before}${words.join(" ")}${job.files ? "" : call.after}`;
}

export function environment({ known }: Suite, scratch: string, given?: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // Read by name: on Windows `process.env` finds `Path` under `PATH`, and a copy of it does not.
  const inherited = (name: string) => (given && name in given ? given[name] : process.env[name]);
  const [PATH, PYTHONPATH, PYTEST_ADDOPTS = ""] = ["PATH", "PYTHONPATH", "PYTEST_ADDOPTS"].map(inherited);
  const list = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(delimiter);
  return {
    ...known?.runner.env,
    KEYHOLE_TEST_JOB: join(scratch, "job.json"),
    PATH: list(...(known?.call.scripted ? packageTools(known.call.cwd) : []), PATH),
    PYTHONPATH: list(PYTHONPATH, known && asset("python")),
    // These reach a pytest that runs out of sight, inside a script: it names its passes too, and leaves no cache.
    PYTEST_ADDOPTS: known
      ? PYTEST_ADDOPTS
      : `${PYTEST_ADDOPTS} -rfEp -o ${quote(`cache_dir=${join(scratch, "cache")}`)}`,
    COVERAGE_FILE: join(scratch, "coverage"),
    // With this inherited from a test that started Keyhole, `node --test` would run nothing.
    NODE_TEST_CONTEXT: undefined,
  };
}
