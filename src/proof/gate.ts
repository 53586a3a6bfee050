import type { FileChange } from "../memory/journal.js";
import { sameBytes } from "../memory/journal-files.js";
import { failuresLeft } from "../verify/compare.js";
import { fileOf } from "../verify/names.js";
import { type Failure, hasVerdict, namesOf, type TestReport, type Trace } from "../verify/report.js";
import { type Tester, unusableSuite } from "../verify/tester.js";
import { watchTypes } from "../verify/type-errors.js";
import { altersTest, readChange, testFilesNear, textsOf } from "./change.js";
import { fault } from "./faults.js";
import { chooseGoal, isAboutFailingTests } from "./goal.js";
import { judgeChange } from "./judge.js";
import type { Proof, Verdict } from "./records.js";
import { type GateContext, openSession } from "./session.js";

export type { TestingEvent as ProofEvent } from "../verify/workbench.js";
export type { GateContext };
export type Gate = ReturnType<typeof openGate>;
/** The whole suite on the tree as it is, and the failures that have to go. */
export type Standing = { tester: Tester; tests: TestReport; open: Failure[] };

/** The judge of a run's change. It runs nothing until it is asked to, and never asks a model. */
export function openGate(context: GateContext) {
  const session = openSession(context);
  const { graph, settings, bench, baseline, known, suite, goal, task, emit, store } = session;
  const read = (changes: FileChange[]) =>
    Promise.all(changes.map((one) => readChange(graph.tree, one, suite()?.command)));
  const routeOr = (found: Verdict["route"]) => (settings.route === "auto" ? found : settings.route);
  const types = watchTypes(graph.tree, () => session.permit(suite()?.command));
  let [hasAskedForTest, isBaselineFresh, hadIndex] = [false, false, true];

  async function judgeNothing(): Promise<Verdict> {
    const [main, tests] = [suite(), namesOf(goal())];
    const result = main && tests[0] ? await bench.compare(main, { kind: "failing", tests }) : undefined;
    const open = result ? failuresLeft(goal(), result.now, result.fixed) : [];
    const stillFailing = namesOf(known()?.failures ?? []).filter((test) => !result?.fixed.includes(test));
    const route = routeOr(open[0] ? "fix" : "explain");
    if (route === "explain") return { status: "answered", route, failures: [], stillFailing };
    const { status, why, objection, failures } = fault(open[0] ? "unattempted" : "unchanged", [], open);
    return { status, route, why, objection, failures, stillFailing };
  }

  const gate = {
    /** The failing tests that the task is about. The suite runs only if it is about failing tests, or by `force`. */
    async goal({ force = false } = {}): Promise<Failure[]> {
      if (settings.route === "explain" || settings.route === "tests") return [];
      const [record, report] = [baseline(), known()];
      if (report) await session.refresh();
      hadIndex = await session.isIndexed();
      if (record && report) {
        // The user may have said more since.
        const more = namesOf(chooseGoal(graph, task(), report)).filter((test) => !record.goal.includes(test));
        if (more.length > 0) store({ ...record, goal: [...record.goal, ...more] });
      } else if (force || (!isBaselineFresh && isAboutFailingTests(graph, task()))) {
        const main = suite();
        const taken = main && (await session.takeBaseline(main, true));
        const problem = main && taken && unusableSuite(await bench.tester(main), taken);
        if (problem && (taken?.status === "timeout" || settings.test)) throw problem;
        const reuse = taken?.cached && "The files are as at the last test run, so its passes are reused.";
        const text = main ? (problem?.message ?? reuse) : fault("noSuite").why;
        if (text) emit({ type: "notice", text });
        isBaselineFresh = true;
      }
      return goal();
    },

    /** Why a change may not be made at all: it edits a test of the goal, or the route forbids it. */
    async refusal(changes: FileChange[]): Promise<string | undefined> {
      if (settings.route === "explain") return changes[0] && "This run is read-only, so nothing can be changed.";
      const files = settings.route === "tests" || goal()[0] ? await read(changes) : [];
      const source = settings.route === "tests" && files.find(({ role, holdsTests }) => role !== "test" && !holdsTests);
      if (source) return `${source.path} is not a test file, and only tests may change. Put the test in a test file.`;
      const hit = goal().find((failure) => files.some((file) => altersTest(graph.tree, file, failure)));
      return hit && `That changes ${hit.test}, which has to pass, or what it expects. Change the code instead.`;
    },

    /** The type errors that an edit, already written, has brought into its files, if a checker can say within seconds. */
    async diagnose(changes: FileChange[]): Promise<string[]> {
      const edited = changes.flatMap((change) => (change.after ? { path: change.path, ...textsOf(change) } : []));
      return types.newErrors(
        edited,
        [...session.changes(), ...changes].map(({ path }) => path),
      );
    },

    /** Runs the goal and the tests that reach the change; with neither, the suite. Undefined if there is no test command. */
    async test(): Promise<{ report: TestReport; broken: string[] } | undefined> {
      const main = suite();
      if (!main) return undefined;
      await session.refresh();
      const files = [
        ...new Set([...namesOf(goal()).map(fileOf), ...testFilesNear(graph, await read(session.changes()))]),
      ];
      const isNarrow = files.length > 0 && !files.includes(main.command);
      const { now, regressions } = await bench.compare(
        main,
        isNarrow ? { kind: "reachable", files } : { kind: "suite" },
      );
      return { report: now, broken: namesOf(regressions) };
    },

    /** What these failing tests execute, to rank code by. */
    async trace(failures: Failure[]): Promise<Trace[]> {
      const main = failures.length > 0 ? suite() : undefined;
      return main ? (await bench.tester(main)).trace(failures) : [];
    },

    /** How the run ends, if it ends now. */
    async judge(): Promise<Verdict> {
      const changes = session.changes();
      if (changes.length > 0) await session.refresh();
      // It takes the index to see that a task names a test by its title.
      if (!hadIndex) await gate.goal();
      if (changes.length === 0) return judgeNothing();
      const [files, stillFailing]: [Awaited<ReturnType<typeof read>>, string[]] = [await read(changes), []];
      const altered = files.flatMap((file) => file.altered);
      const proof: Proof = { tests: [], ran: [], passed: 0, altered, unexecuted: [], leftOut: [], missing: [] };
      const found = await judgeChange(session, files, proof, stillFailing);
      const latest = new Map(session.changes().map(({ path, after }) => [path, after]));
      const moved = changes.find(({ path, after }) => !latest.has(path) || !sameBytes(latest.get(path), after));
      const ruling = moved && "by" in found ? fault("moved", [moved.path]) : found;
      if (!("kind" in ruling)) {
        const { route, ...claim } = ruling;
        return { status: "verified", route: routeOr(route), failures: [], stillFailing, proof: { ...proof, ...claim } };
      }
      const { kind, status, why, failures } = ruling;
      const objection = kind === "untested" && hasAskedForTest ? undefined : ruling.objection;
      hasAskedForTest ||= kind === "untested";
      const route = routeOr(goal()[0] ? "fix" : files.every(({ role }) => role === "test") ? "tests" : "feature");
      const missing = [why, ...proof.missing];
      return { status, route, why, objection, failures, stillFailing, proof: { ...proof, missing } };
    },

    /** Where `repair` starts from. Undefined if no tests run. */
    async standing(): Promise<Standing | undefined> {
      const [main, tests] = [suite(), known()];
      await session.permit(main?.command);
      if (!main || !tests) return undefined;
      const tester = await bench.tester(main);
      if (isBaselineFresh && !session.changes()[0] && !tester.doubtsCache()) return { tester, tests, open: goal() };
      const { now, fixed, regressions } = await bench.compare(main, { kind: "suite" });
      const open = [...failuresLeft(goal(), now, fixed), ...regressions];
      return hasVerdict(now) ? { tester, tests: now, open } : undefined;
    },

    /** What the project's checks newly have against an edit that is on trial. */
    async check(changes: FileChange[]): Promise<string | undefined> {
      const onTrial = changes.map(({ path, before }) => ({ path, bytes: before }));
      return (
        await bench.checks(
          onTrial.map(({ path }) => path),
          { onTrial },
        )
      ).news;
    },
    /** While this line of `repair`'s is in the change, the tests may pass by luck. */
    distrust: (guess: { path: string; text: string }) =>
      store({ goal: [], ...baseline(), guesses: [...(baseline()?.guesses ?? []), guess] }),
    close: () => types.close().then(bench.close),
  };
  return gate;
}
