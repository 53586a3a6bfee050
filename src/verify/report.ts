import type { Denial } from "../workspace/sandbox/denials.js";

export interface Frame {
  path: string;
  line: number;
}

export interface Failure {
  /** The runner's own name for the test. It is the same in every scope, and selects the test again. */
  test: string;
  message: string;
  /** Frames inside the tree, outermost first. The test's own file is among them whenever it is known. */
  frames: Frame[];
}

/** Which tests to run. A runner that cannot narrow runs the whole suite, and its report says so. */
export type Scope = { kind: "failing"; tests: string[] } | { kind: "reachable"; files: string[] } | { kind: "suite" };

export interface TestReport {
  /** `error`: the runner is missing, or it ran no test. Code that fails to load under test is `failed`. */
  status: "passed" | "failed" | "timeout" | "error";
  /** The scope that really ran. */
  scope: Scope["kind"];
  failures: Failure[];
  /** Tests seen to pass. A command whose output names no tests counts as one test, named by the command. */
  passed: string[];
  /** For `error` and `timeout`: what happened and what to do next. */
  problem?: string;
  seconds: number;
  /** The suite's command. A failure of this name belongs to no one test: a failed build, say. */
  command?: string;
  /** How many tests passed, where the output counts them without naming them. */
  passCount?: number;
  /** The run was asked to stop at its first failure and met one, so tests may be missing from it. */
  bailed?: boolean;
  /** In a suite of several packages, the folders of those that passed without naming their tests. */
  passedWhole?: string[];
  /** Tests that both passed and failed on the same code. They are in neither `passed` nor `failures`. */
  flaky?: string[];
  /** The passes come from an earlier run on the same files. The failures were seen just now. */
  cached?: boolean;
  /** The sandbox is why some of the tests failed, or could not run. */
  denial?: Denial;
}

export function hasVerdict({ status }: TestReport): boolean {
  return status === "passed" || status === "failed";
}

/** The lines that one test ran, by path; or several tests together, where the runner cannot tell them apart. */
export interface Trace {
  test: string;
  failed: boolean;
  lines: Map<string, Set<number>>;
}

export const namesOf = (failures: readonly Failure[]) => failures.map(({ test }) => test);

/** How many tests were seen or said to pass. A command that only exits with 0 shows none. */
export function countPasses({ passCount, passed, command }: TestReport): number {
  return passCount ?? passed.filter((test) => test !== command).length;
}
