import { basename, resolve } from "node:path";
import { KeyholeError } from "../errors.js";
import { listFiles } from "../workspace/listing.js";
import type { Tree } from "../workspace/tree.js";
import { expandScript, testScriptCommand } from "./package.js";
import type { Call, Runner } from "./runner.js";
import { RUNNERS } from "./runners/index.js";
import { type Segment, segmentsOf } from "./shell.js";

export interface Suite {
  /** For showing and storing: `findSuite(tree, suite.command)` gives the same suite. */
  command: string;
  /** The runner's name, or `command` for a command that is run as it is. */
  runner: string;
  known?: KnownCall;
}

export interface KnownCall {
  runner: Runner;
  call: Call;
}

/** Words that start a runner on this machine and pass its arguments and environment through. `docker` is not one. */
const LAUNCHER =
  /^(env|cross-env|time|timeout|\d+[smh]?|nice|xvfb-run|npx|bunx|npm|pnpm|yarn|exec|node|c8|nyc|uv|poetry|pdm|pipenv|run|coverage|py|(python|pypy)[\d.]*)$/;
/** Scripts may call each other in a circle. */
const DEEPEST_SCRIPT = 4;

/** The suite that a command runs or, with none given, the one that the tree seems to have. */
export function findSuite(tree: Tree, command = detectCommand(tree)): Suite | undefined {
  if (command === undefined) return undefined;
  if (command.trim() === "") throw new KeyholeError("input", "The test command is empty. Give --test a command.");
  const [known, ...others] = findCalls(command, tree.root, 0);
  // Of two runners in one command, neither speaks for the suite.
  return known && others.length === 0 ? { command, runner: known.runner.name, known } : { command, runner: "command" };
}

/** In a tree of several languages, the runner with the most test files wins. */
function detectCommand(tree: Tree): string | undefined {
  const { files } = listFiles(tree);
  const script = testScriptCommand(tree.root);
  const scripted = script === undefined ? undefined : findSuite(tree, script)?.known?.runner;
  const candidates = RUNNERS.flatMap((runner) => {
    const command = runner === scripted ? script : runner.detect(tree, files);
    return command ? [{ command, tests: files.filter((file) => runner.testFile.test(file)).length }] : [];
  });
  return candidates.sort((a, b) => b.tests - a.tests)[0]?.command ?? script;
}

function findCalls(command: string, folder: string, depth: number): KnownCall[] {
  let cwd = folder;
  return segmentsOf(command).flatMap((segment) => {
    const [program, target] = segment.words;
    if (program?.text === "cd" && target) cwd = resolve(cwd, target.text);
    const script = depth < DEEPEST_SCRIPT ? expandScript(cwd, segment.words) : undefined;
    if (script === undefined) return recognise(segment, cwd) ?? [];
    return findCalls(script, cwd, depth + 1).map(({ runner, call }) => ({
      runner,
      call: { ...call, before: segment.before + call.before, after: call.after + segment.after, scripted: true },
    }));
  });
}

/** The last place that names a runner is taken, as in `uv run --with pytest pytest`. */
function recognise({ before, words, after }: Segment, cwd: string): KnownCall | undefined {
  const texts = words.map(({ text }) => text);
  let found: KnownCall | undefined;
  for (const [at, text] of texts.entries()) {
    const name = basename(text).replace(/\.(exe|cmd|[cm]?js)$/, "");
    for (const runner of RUNNERS) {
      const end = at + runner.recognise([name, ...texts.slice(at + 1)]);
      if (end === at) continue;
      const parts = { launcher: words.slice(0, at), program: words.slice(at, end), args: words.slice(end) };
      found = { runner, call: { before, ...parts, after, cwd, scripted: false } };
    }
    const isValue = /^-(?!m$|-$)/.test(texts[at - 1] ?? "") && !found;
    if (!LAUNCHER.test(name) && !/^(-|\w+=)/.test(text) && !isValue && texts[at - 1] !== "--with") break;
  }
  return found;
}
