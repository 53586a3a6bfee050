import { dirname, join, relative, resolve, sep } from "node:path";
import { quote } from "../../workspace/process.js";
import type { TestEvent } from "../events.js";
import { anyOf, fileOf, titlesOf } from "../names.js";
import type { Call, Job, Runner } from "../runner.js";
import { rawOf, type Word } from "../shell.js";
import { folderOfImport, readGoEvents, readProfile } from "./go-output.js";

const TAKES_VALUE = /^--?(o|coverpkg|coverprofile|outputdir|run|skip|bench|fuzz|list|exec|modfile|overlay)$/;
const LONGEST_PATTERN = 6000;
/** Each is a run of its own, since a profile cannot tell tests apart. */
const MOST_TRACED = 3;

export const goTest: Runner = {
  name: "go test",
  testFile: /_test\.go$/,
  manifest: /^go\.mod$/,
  traces: true,

  detect: ({ files }) => (files.includes("go.mod") ? "go test ./..." : undefined),

  recognise: ([name, verb]) => (name === "go" && verb === "test" ? 2 : 0),

  prepare(given, job) {
    const call = inItsFolder(given);
    const { args } = call;
    const isPackage = ({ text }: Word, at: number) =>
      /^\.\.?(\/|$)/.test(text) && !TAKES_VALUE.test(args[at - 1]?.text ?? "");
    const packages = args.filter(isPackage);
    const options = args.filter((word, at) => !isPackage(word, at) && word.text !== "-failfast");
    const chosen = job.files && choosePackages(job, packages, call);
    if (chosen?.length === 0) return undefined;
    // With `-count`, no result comes from the cache.
    const own = ["-json", "-count=1", ...selection(options, job), ...(job.extra ?? [])];
    if (job.trace) own.push("-coverpkg=./...", `-coverprofile=${profileOf(job)}`);
    const start = rawOf([...call.launcher, ...call.program]);
    return [...start, ...own.map(quote), ...(chosen?.map(quote) ?? rawOf(packages)), ...rawOf(options)];
  },

  read(output, given, job) {
    const call = inItsFolder(given);
    const events = readGoEvents(output, call.cwd);
    if (!job.trace) return { events };
    const [test = "the passing tests"] = job.tests ?? [];
    const failed = job.tests !== undefined && events.some(({ kind }) => kind === "failed");
    return { events: [{ kind: "traced", test, failed, lines: readProfile(profileOf(job), call.cwd) }] };
  },

  async trace({ trace }, run) {
    const events: TestEvent[] = [];
    let seconds = 0;
    for (const test of trace.failing.slice(0, MOST_TRACED)) {
      const finished = await run({ trace, files: [fileOf(test)], tests: [test] });
      events.push(...finished.events);
      seconds = finished.seconds;
    }
    const files = [...new Set(trace.failing.map(fileOf))];
    const extra = [`-skip=${trace.failing.map(pathPattern).join("|")}`];
    return [...events, ...(await run({ trace, files, extra }, 2 * seconds + trace.passingSeconds)).events];
  },
};

/** `-C DIR` has to stay the first option, and all paths count from that folder. */
function inItsFolder(call: Call): Call {
  const { program, args, cwd } = call;
  const [option, joined] = /^--?C(?:=(.+))?$/.exec(args[0]?.text ?? "") ?? [];
  if (!option) return call;
  const length = joined ? 1 : 2;
  const folder = resolve(cwd, joined ?? args[1]?.text ?? "");
  return { ...call, program: [...program, ...args.slice(0, length)], args: args.slice(length), cwd: folder };
}

function profileOf(job: Job): string {
  return join(job.scratch, "cover.out");
}

/** The job names files, or packages by import path. Those that the command's own patterns take in are kept. */
function choosePackages(job: Job, patterns: Word[], { cwd }: Call): string[] {
  const folders = (job.files ?? []).flatMap((name) =>
    name.endsWith(".go") ? dirname(join(job.root, name)) : (folderOfImport(name, cwd) ?? []),
  );
  const isTakenIn = (folder: string, pattern: string) => {
    const base = resolve(cwd, pattern.replace(/\/\.\.\.$/, ""));
    return folder === base || (pattern.endsWith("/...") && folder.startsWith(base + sep));
  };
  return [...new Set(folders)]
    .filter((folder) => patterns.some(({ text }) => isTakenIn(folder, text)))
    .map((folder) => `./${relative(cwd, folder)}`);
}

/** The command's own `-run` comes later and wins. Its whole selection then runs, and must not stop early. */
function selection(options: Word[], { tests, bail }: Job): string[] {
  const stop = bail ? ["-failfast"] : [];
  if (!tests) return stop;
  const pattern = tests.map(pathPattern).join("|");
  const isFiltered = options.some(({ text }) => /^--?run(=|$)/.test(text));
  const isUsable = !isFiltered && pattern.length <= LONGEST_PATTERN && tests.every((test) => titlesOf(test).length > 0);
  return isUsable ? [`-run=${pattern}`, ...stop] : [];
}

/** Go matches each level of `Test/subtest` by a pattern of its own. */
function pathPattern(test: string): string {
  const levels = test.slice(fileOf(test).length + "::".length).split("/");
  return levels.map((level) => `^${anyOf([level])}$`).join("/");
}
