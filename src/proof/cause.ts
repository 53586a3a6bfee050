import { languageOf } from "../graph/parse.js";
import { isTestPath } from "../graph/test-paths.js";
import { failuresLeft } from "../verify/compare.js";
import { failOnlyOn, failWithout, newTests, type Witness } from "../verify/counterfactual.js";
import { executes } from "../verify/coverage.js";
import { countPasses, namesOf } from "../verify/report.js";
import type { Comparison } from "../verify/workbench.js";
import { type ChangedFile, versionWith } from "./change.js";
import { cheatIn } from "./cheats.js";
import { type Fault, fault } from "./faults.js";
import { asksForTests, chooseGoal, namedCode } from "./goal.js";
import type { Proof, Verdict } from "./records.js";
import type { Session } from "./session.js";

/** What shows that a task is done. */
export type Claim = Pick<Proof, "by" | "tests"> & Pick<Verdict, "route">;

/** A test that fails like this on the old code shows only that a name is new. */
const NAME_IS_NEW = /ImportError|ModuleNotFoundError|module '.*' has no attribute|is not a (function|constructor)/;

/** Looks for a test that passes with the change to the source and fails without it: one of the goal, or a new one. */
export async function findCause(
  session: Session,
  files: ChangedFile[],
  tested: Comparison,
  isRename: boolean,
): Promise<Fault | Claim> {
  const { graph, settings, task, bench } = session;
  const { suite, now, before, fixed } = tested;
  const claim = (witnesses: Witness[], route: Claim["route"]): Fault | Claim =>
    cheatIn(session, files, now, witnesses) ?? { by: "tests", route, tests: namesOf(witnesses) };

  // With no goal from the start, the failing tests that the task points at are one, unless a new test proves the change.
  const goal = session.goal();
  const implied = (loosely: boolean) =>
    goal[0] || settings.route === "tests" ? goal : chooseGoal(graph, task(), before, loosely);
  const open = failuresLeft(implied(false), now, fixed);
  const mended = open.length > 0 ? [] : namesOf(implied(true)).filter((test) => fixed.includes(test));
  let doubt: Fault | undefined;
  if (mended.length > 0) {
    // These tests are run as they were, so that nothing which the change did to them counts.
    const versions = { with: versionWith("source", files), without: versionWith("nothing", files) };
    const { passing, witnesses } = await failWithout(bench, tested, mended, versions);
    const mayProp = files.some(
      ({ role, altered }) => altered[0] || (role !== "source" && passing.length < mended.length),
    );
    const propped = mayProp ? await failOnlyOn(bench, tested, versions.with) : [];
    const isRigged = goal.some(({ test }) => propped.includes(test)) && files.some(({ role }) => role === "test");
    if (propped[0]) return fault(isRigged ? "rigged" : "hidden", propped);
    if (witnesses.length > 0) return claim(witnesses, "fix");
    doubt = passing.length > 0 ? fault("noCause", passing) : fault("noCopy");
    if (goal.length > 0) return doubt;
  }
  if (isRename && countPasses(now) > 0) return { by: "rename", route: "refactor", tests: [] };

  const written = await newTests(
    bench,
    tested,
    files.flatMap(({ path, holdsTests, after }) => (holdsTests && after ? path : [])),
  );
  if (written.length > 0 && files.some(({ role }) => role === "source" || role === "scratch")) {
    const { passing, witnesses } = await failWithout(bench, tested, written, {
      with: [],
      without: versionWith("tests", files),
    });
    const telling = witnesses.filter(({ isBlocked, message }) => !isBlocked && !NAME_IS_NEW.test(message));
    if (telling.length > 0) return claim(witnesses, "fix");
    if (witnesses.length > 0 && settings.route !== "fix") return claim(witnesses, "feature");
    if (passing.length === 0) doubt = fault("noCopy");
  }

  const sources = files.filter(({ changesCode }) => changesCode);
  if (open.length > 0) return fault("goal", [], open);
  if (doubt) return doubt;
  if (countPasses(now) === 0) return fault("noNames", [suite.command]);
  if (sources.length === 0)
    return settings.route === "tests" || asksForTests(task())
      ? provesTests(session, files, tested, written)
      : fault(files.some(({ role }) => role === "scratch") ? "unproven" : "noSource");
  if (files.some(({ altered }) => altered[0])) return fault("altered");
  if (settings.route !== "refactor")
    return fault(sources.some(({ path }) => languageOf(path)) ? "untested" : "unproven");
  return { by: "refactor", route: "refactor", tests: [] };
}

/** Where tests are the task, they have to be new, and to execute the code that it names. */
async function provesTests(
  { graph, bench, task }: Session,
  files: ChangedFile[],
  { suite }: Comparison,
  tests: string[],
): Promise<Fault | Claim> {
  if (tests.length === 0) return fault(files.some(({ altered }) => altered[0]) ? "noSource" : "noNewTest");
  const traces = await (await bench.tester(suite)).traceOnly(tests);
  if (traces.length === 0) return fault("noTrace");
  const subjects = namedCode(graph, task()).filter(({ path, kind }) => !isTestPath(path) && kind !== "section");
  const runsAny = traces.some(({ lines }) => [...lines.keys()].some((path) => !isTestPath(path)));
  if (subjects[0] ? subjects.some((one) => executes(traces, one)) : runsAny)
    return { by: "new-tests", route: "tests", tests };
  return fault("idleTests", subjects[0] ? subjects.map(({ name }) => name) : ["the project's code"]);
}
