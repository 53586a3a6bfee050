import { posix } from "node:path";
import type { FileChange } from "../memory/journal.js";
import { sameBytes } from "../memory/journal-files.js";
import { shortTestName } from "../search/failing-tests.js";
import { fileOf } from "../verify/names.js";
import { type Failure, hasVerdict, type Scope, type TestReport, type Trace } from "../verify/report.js";
import { type Tester, unusableSuite } from "../verify/tester.js";
import { readText } from "../workspace/files.js";
import { testFilesIn } from "./cause.js";
import { alteredIn, readChanges } from "./change.js";
import { someOf } from "./describe.js";
import { chooseGoal, isAboutFailingTests, testFilesOf } from "./goal.js";
import { judgeChange, NO_TEST } from "./judge.js";
import type { Verdict } from "./records.js";
import { compareWithBefore, openFailures, runChecks, takeBaseline, testFilesNear } from "./regressions.js";
import { type GateContext, openSession } from "./session.js";

export type { GateContext, ProofEvent } from "./session.js";

/** The whole suite on the tree as it is, and the failures that have to go. */
export interface Standing {
  tester: Tester;
  tests: TestReport;
  open: Failure[];
}

export interface Gate {
  /** The failing tests that the task is about. It runs the suite only if the task is about failing tests, or by `force`. */
  goal(options?: { force?: boolean }): Promise<Failure[]>;
  /** Why a change may not be made at all: it edits a test of the goal, or the route forbids it. */
  refusal(changes: FileChange[]): Promise<string | undefined>;
  /** The type errors that an edit, already written, has brought into its files, if a checker can say within seconds. */
  diagnose(changes: FileChange[]): Promise<string[]>;
  /** Runs the goal and the tests that reach the change; with neither, the suite. Undefined if there is no test command. */
  test(): Promise<{ report: TestReport; broken: string[] } | undefined>;
  /** What these failing tests execute, to rank code by. */
  trace(failures: Failure[]): Promise<Trace[]>;
  /** How the run ends, if it ends now. */
  judge(): Promise<Verdict>;
  /** For `repair`. Undefined if no tests run. */
  standing(): Promise<Standing | undefined>;
  /** For `repair`: what the project's checks have against these files, that they did not have before the run. */
  check(paths: string[]): Promise<string | undefined>;
  /** For `repair`: while this line is in the change, the tests may pass by luck. */
  distrust(guess: { path: string; text: string }): void;
  close(): Promise<void>;
}

/** Runs nothing until it is asked to. */
export function openGate(context: GateContext): Gate {
  const session = openSession(context);
  const { tree, graph, settings, bench, stored, suite, task, emit } = session;
  const changed = (changes = session.changes()) => readChanges(tree, changes, suite()?.command);
  const goal = () => stored()?.baseline?.failures.filter(({ test }) => stored()?.goal.includes(test)) ?? [];
  let hasAskedForTest = false;
  /** The baseline was taken just now, on the tree as it is. */
  let isFresh = false;

  async function judgeNothing(): Promise<Verdict> {
    const [main, tests] = [suite(), goal().map(({ test }) => test)];
    const result =
      main && tests.length > 0 ? await compareWithBefore(session, main, { kind: "failing", tests }) : undefined;
    const failures = result ? openFailures(goal(), result.now, result.fixed) : [];
    const stillFailing = (stored()?.baseline?.failures ?? [])
      .map(({ test }) => test)
      .filter((test) => !result?.fixed.includes(test));
    const asked = settings.route === "auto" ? "explain" : settings.route;
    if (failures.length === 0 && asked === "explain")
      return { status: "answered", route: asked, failures, stillFailing };
    const objection = `No file has changed${failures.length > 0 ? `, and these still fail: ${someOf(failures.map(({ test }) => test))}` : ", so the task is not done"}.`;
    return { status: "failed", route: asked === "explain" ? "fix" : asked, objection, failures, stillFailing };
  }

  return {
    async goal({ force = false } = {}) {
      if (settings.route === "explain" || settings.route === "tests") return [];
      const record = stored();
      if (record?.baseline) {
        // The user may have said more since.
        const more = chooseGoal(graph, task(), record.baseline)
          .map(({ test }) => test)
          .filter((test) => !record.goal.includes(test));
        if (more.length > 0) session.store({ ...record, goal: [...record.goal, ...more] });
      } else if (force || isAboutFailingTests(graph, task())) {
        const main = suite();
        const report = main && (await takeBaseline(session, main, true));
        isFresh = true;
        if (report?.cached)
          emit({ type: "notice", text: "The files are as at the last test run, so its passes are reused." });
        const problem = main && report && unusableSuite(await bench.tester(main), report);
        if (problem && (report?.status === "timeout" || settings.test)) throw problem;
        if (!main || problem)
          emit({ type: "notice", text: problem?.message ?? "No test command was found; name one with --test." });
      }
      return goal();
    },

    async refusal(changes) {
      if (settings.route === "explain")
        return changes.length > 0 ? "This run only explains, so nothing can be changed." : undefined;
      if (settings.route !== "tests" && goal().length === 0) return undefined;
      const files = changed(changes);
      const source =
        settings.route === "tests" && files.find((file) => file.role !== "test" && testFilesIn([file]).length === 0);
      if (source) return `${source.path} is not a test file, and only tests may change. Put the test in a test file.`;
      for (const file of files.filter(({ before }) => before)) {
        const altered = await alteredIn(file);
        const hit = goal().find(({ test, frames }) => {
          const homes = [fileOf(test), ...frames.map(({ path }) => path)];
          const isRead = () =>
            testFilesOf([{ test, frames, message: "" }]).some((path) =>
              readText(tree, path)?.includes(posix.basename(file.path)),
            );
          const isWhole = test === fileOf(test) || !file.old.includes(shortTestName(test).split("/", 1)[0] ?? "");
          const isItself = (name: string) =>
            name.endsWith(shortTestName(test).split("/", 1)[0] ?? "") ||
            (isWhole && name === file.path) ||
            test === fileOf(test);
          return homes.includes(file.path) ? altered.some(isItself) : altered.includes(file.path) && isRead();
        });
        if (hit)
          return `That changes ${hit.test}, which this task has to make pass, or what it expects. Change the code instead.`;
      }
      return undefined;
    },

    diagnose: async () => [],

    async test() {
      const main = suite();
      if (!main) return undefined;
      await session.refresh();
      const files = changed();
      const near = [...new Set([...goal().map(({ test }) => fileOf(test)), ...testFilesNear(session, files)])];
      const scope: Scope =
        near.length > 0 && !near.includes(main.command) ? { kind: "reachable", files: near } : { kind: "suite" };
      if (files.length === 0) return { report: await (await bench.tester(main)).run(scope), broken: [] };
      const { now, failures } = await compareWithBefore(session, main, scope);
      return { report: now, broken: failures.map(({ test }) => test) };
    },

    async trace(failures) {
      const main = failures.length > 0 ? suite() : undefined;
      return main ? (await bench.tester(main)).trace(failures) : [];
    },

    async judge() {
      const changes = session.changes();
      if (changes.length === 0) return judgeNothing();
      await session.refresh();
      const verdict = await judgeChange(session, changed(changes));
      const latest = session.changes();
      const moved = changes.find(
        ({ path, after }) => !latest.some((one) => one.path === path && sameBytes(one.after, after)),
      );
      if (moved && verdict.status === "verified" && verdict.proof) {
        const missing = [`${moved.path} changed while it was being tested.`, ...verdict.proof.missing];
        return { ...verdict, status: "unverified", proof: { ...verdict.proof, by: undefined, missing } };
      }
      if (verdict.objection !== NO_TEST) return verdict;
      const objection = hasAskedForTest ? undefined : NO_TEST;
      hasAskedForTest = true;
      return { ...verdict, objection };
    },

    async standing() {
      const main = suite();
      await session.permit(main?.command);
      if (!main || !stored()?.baseline) return undefined;
      const tester = await bench.tester(main);
      const baseline = stored()?.baseline;
      const isCurrent = isFresh && session.changes().length === 0 && !tester.doubtsCache();
      isFresh = false;
      if (baseline && isCurrent) return { tester, tests: baseline, open: goal() };
      const { now, fixed, failures } = await compareWithBefore(session, main, { kind: "suite" });
      return hasVerdict(now)
        ? { tester, tests: now, open: [...openFailures(goal(), now, fixed), ...failures] }
        : undefined;
    },

    check: async (paths) => (await runChecks(session, paths, false)).objection,
    distrust: (guess) => session.store({ goal: [], ...stored(), guesses: [...(stored()?.guesses ?? []), guess] }),
    close: async () => bench.close(),
  };
}
