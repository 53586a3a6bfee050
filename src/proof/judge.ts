import { testFilesReaching } from "../graph/walk.js";
import { describeUnusable } from "../verify/checks.js";
import { failuresLeft } from "../verify/compare.js";
import { executes, isTestOf, traceableLines } from "../verify/coverage.js";
import { affectedPackages, otherSuites } from "../verify/dependents.js";
import { countPasses, hasVerdict, namesOf } from "../verify/report.js";
import type { Comparison } from "../verify/workbench.js";
import { type Claim, findCause } from "./cause.js";
import { type ChangedFile, testFilesNear } from "./change.js";
import { type Fault, fault } from "./faults.js";
import { namedCode } from "./goal.js";
import type { Proof } from "./records.js";
import { readRenames } from "./renames.js";
import type { Session } from "./session.js";

/** First that nothing broke, then that something shows the task done. `proof` and `failing` fill on the way. */
export async function judgeChange(
  session: Session,
  files: ChangedFile[],
  proof: Proof,
  failing: string[],
): Promise<Fault | Claim> {
  const { graph, settings, task, bench } = session;
  const goal = session.goal();
  const paths = files.flatMap(({ path, role }) => (role === "prose" ? [] : path));
  if (goal.length === 0 && paths.length === 0) return fault("prose");

  const [main, packages] = [session.suite(), affectedPackages(graph.tree, paths)];
  const suites = [...(main ? [main] : []), ...(settings.test ? [] : otherSuites(graph.tree, main, packages))];
  // These have to be run without the change too: to tell which tests are new, and which the change has mended.
  const named = namedCode(graph, task(), true).map(({ id }) => id);
  const wanted = [
    ...files.flatMap(({ path, holdsTests }) => (holdsTests ? path : [])),
    ...testFilesReaching(graph, named),
  ];
  const existing = wanted.filter(
    (path) => path.endsWith(".go") || !files.some((one) => one.path === path && !one.before),
  );
  const results: Comparison[] = [];
  for (const suite of suites) {
    const result = await bench.compare(suite, { kind: "suite" }, suite === main ? existing : []);
    const { now, before, regressions } = result;
    if (now.denial) proof.missing.push(now.denial.reason);
    failing.push(...namesOf(now.failures));
    if (!hasVerdict(now) && hasVerdict(before)) return fault("unrunnable", [now.problem ?? ""], now.failures);
    if (hasVerdict(now) && regressions.length > 0) return fault("regression", [], regressions);
    results.push(result);
    if (hasVerdict(now)) proof.ran.push(suite.command);
    proof.passed += countPasses(now);
  }
  const tested = results.find(({ now }) => hasVerdict(now));
  const open = tested ? failuresLeft(session.goal(), tested.now, tested.fixed) : [];
  if (open.length > 0) return fault("goal", [], open);

  const checks = await bench.checks([...paths, ...packages.map((folder) => `${folder}/.`)], { haveTestsRun: !!tested });
  proof.ran.push(...checks.passed);
  proof.missing.push(...describeUnusable(checks.unusable));
  if (checks.news) return fault("check", [checks.news]);
  const { isRename, uses } = await readRenames(graph, task(), files, checks.passed);
  if (uses.length > 0) return fault("leftovers", uses);
  const problems = results.flatMap(({ now }) => now.problem ?? []);
  if (!tested) return problems[0] ? fault("noResult", problems) : fault("noSuite");
  proof.missing.push(...problems);

  if (isRename) proof.altered = [];
  const found = await findCause(session, files, tested, isRename);
  if ("kind" in found && found.status === "stopped") return found;
  if (!isRename) await addGaps(session, files, tested, "tests" in found ? found.tests : [], proof);
  const gone = isRename ? [] : results.flatMap((result) => result.gone);
  return gone.length > 0 ? fault("gone", gone) : found;
}

/** Names the changed lines that the traced tests did not run, and the tests that the user's command leaves out. */
async function addGaps(
  session: Session,
  files: ChangedFile[],
  { suite, now }: Comparison,
  first: string[],
  proof: Proof,
) {
  const { graph, bench, settings } = session;
  const sources = files.filter(({ changesCode }) => changesCode);
  const [near, all] = [testFilesNear(graph, sources), [...now.passed, ...namesOf(now.failures)]];
  const reaching = settings.test && suite.known ? testFilesNear(graph, sources, true) : [];
  proof.leftOut = reaching.filter((path) => !all.some((test) => isTestOf(test, path)));
  const lines = sources.flatMap((file) => traceableLines(graph, file));
  const tests = [...new Set([...first, ...near.flatMap((path) => now.passed.filter((test) => isTestOf(test, path)))])];
  const traces = lines.length > 0 ? await (await bench.tester(suite)).traceAround(tests[0] ? tests : now.passed) : [];
  const unrun = traces.length > 0 ? lines.filter((line) => !executes(traces, line)) : [];
  proof.unexecuted = unrun.map(({ path, startLine }) => `${path}:${startLine}`);
}
