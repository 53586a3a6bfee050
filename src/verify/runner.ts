import { fileURLToPath } from "node:url";
import type { Reading, TestEvent } from "./events.js";
import type { Project } from "./project.js";
import type { Word } from "./shell.js";

export interface ReportFile {
  /** Absolute. */
  path: string;
  text: string;
}

/** A test runner that Keyhole can narrow and read exactly. Each is one file in `runners/`, listed in `runners/index.ts`. */
export interface Runner {
  name: string;
  /** Matches the paths of its test files. */
  testFile: RegExp;
  /** Matches the name of a file that makes its folder a package. */
  manifest: RegExp;
  /** For a runner whose build goes by modification times: matches the paths of the files that it builds from. */
  sources?: RegExp;
  /** One module's tests can run though another module does not build. */
  buildsByModule?: boolean;
  /** It writes JUnit XML to a fixed place, which `read` is given. */
  leavesReports?: boolean;
  /** It can record the lines that a test runs. */
  traces?: boolean;
  env?: NodeJS.ProcessEnv;
  /** The command for a project that uses this runner. */
  detect(project: Project): string | undefined;
  /** How many of these words, from the first, name the runner; 0 if they do not. The first comes without its folder. */
  recognise(words: string[]): number;
  /** The words, quoted for the shell, that do the job. Undefined if the call cannot be narrowed as the job asks. */
  prepare(call: Call, job: Job): string[] | undefined;
  /** For a runner that reports in its output, and not through a shipped plugin that writes to `job.events`. */
  read?(output: string, call: Call, job: Job, reports: ReportFile[]): Reading;
  /** For a runner that takes more than one run to trace: makes those runs, and gives their events. */
  trace?(request: TraceRequest, run: (request: Request, seconds?: number) => Promise<Finished>): Promise<TestEvent[]>;
}

/** Where a runner is called in a test command: `before`, `launcher`, `program`, `args` and `after`, in that order. */
export interface Call {
  before: string;
  /** Such as `FOO=1 uv run python`. */
  launcher: Word[];
  /** Such as `-m pytest`. */
  program: Word[];
  args: Word[];
  after: string;
  /** Absolute. It differs from the tree's root after a `cd`. */
  cwd: string;
  /** The call came out of a script in `package.json`, so it expects installed packages' commands on its path. */
  scripted: boolean;
}

/** What one run is to do. Shipped plugins read it as JSON, so no list of tests has to fit on a command line. */
export interface Job {
  root: string;
  /** A folder that lasts as long as the run. */
  scratch: string;
  /** The file to which plugins append events, one JSON object a line. */
  events: string;
  /** Run only these files, and only where the command would have run them. */
  files?: string[];
  /** Within `files`, run only these tests and groups. */
  tests?: string[];
  bail?: boolean;
  trace?: TraceJob;
  /** Further arguments, which a runner's `trace` hands to its own `prepare`. */
  extra?: string[];
}

/** A job, less the places that its launch gives it. */
export type Request = Omit<Job, "root" | "scratch" | "events">;

export type TraceRequest = Required<Pick<Job, "files" | "trace">>;

export interface TraceJob {
  failing: string[];
  /** For all the failing tests together. */
  failingSeconds: number;
  /** For all the passing tests together. */
  passingSeconds: number;
  passingLimit: number;
}

export interface Finished {
  events: TestEvent[];
  output: string;
  seconds: number;
}

/** The absolute path of a plugin or reporter that ships with Keyhole. */
export function asset(path: string): string {
  return fileURLToPath(new URL(`../../assets/verify/${path}`, import.meta.url));
}
