import { posix } from "node:path";
import { languageOf } from "../graph/parse.js";
import { isTestFile, isTestPath } from "../graph/test-paths.js";
import { testFilesReaching } from "../graph/walk.js";
import { affectedPackages, otherSuites } from "../verify/dependents.js";
import { fileOf, titlesOf } from "../verify/names.js";
import { type Failure, hasVerdict, type TestReport } from "../verify/report.js";
import type { Suite } from "../verify/suite.js";
import { causeOfFixes, causeOfNewTests, newTests, testFilesIn } from "./cause.js";
import { alteredIn, type ChangedFile } from "./change.js";
import { endsProcess, fitsTests } from "./cheats.js";
import { someOf } from "./describe.js";
import { asksForTests, chooseGoal, namedCode } from "./goal.js";
import type { Proof, Verdict } from "./records.js";
import { compareWithBefore, openFailures, runChecks, testFilesNear } from "./regressions.js";
import { readRenames } from "./renames.js";
import type { Session } from "./session.js";
import { codeOf, isWord, tokensOf } from "./tokens.js";

type Comparison = Awaited<ReturnType<typeof compareWithBefore>>;
type Ruling = Pick<Verdict, "status"> & Partial<Pick<Verdict, "route" | "objection" | "failures">>;

/** A change before the gate. `proof` fills as the rules are applied. */
interface Case {
  session: Session;
  files: ChangedFile[];
  /** The source files whose code, and not only whose comments, changed. */
  sources: ChangedFile[];
  proof: Proof;
  stillFailing: string[];
}

export const NO_TEST = "No test fails without this change. Add one that does, or if none can, end your turn again.";
/** A test that fails like this on the old code shows only that a name is new. */
const NAME_IS_NEW =
  /^Cannot load|ImportError|ModuleNotFoundError|module '.*' has no attribute|is not a (function|constructor)|undefined: /;
const CHECKS_TYPES = /\b(tsc|type-?check|go vet)\b/;

export async function judgeChange(session: Session, files: ChangedFile[]): Promise<Verdict> {
  const altered = (await Promise.all(files.map(alteredIn))).flat();
  const proof: Proof = { tests: [], ran: [], passed: 0, altered, unexecuted: [], leftOut: [], missing: [] };
  const sources = files.filter(
    ({ role, path, old, text }) =>
      role === "source" &&
      (!languageOf(path) ||
        (path.endsWith(".py") &&
          old.replace(/^\s*(#.*)?\n/gm, "").replace(/\S.*/g, "") !==
            text.replace(/^\s*(#.*)?\n/gm, "").replace(/\S.*/g, "")) ||
        codeOf(path, old) !== codeOf(path, text)),
  );
  const change: Case = { session, files, sources, proof, stillFailing: [] };
  const { status, route, objection, failures = [] } = await applyRules(change);
  const asked = session.settings.route;
  const usual = session.stored()?.goal.length
    ? "fix"
    : files.every(({ role }) => role === "test")
      ? "tests"
      : "feature";
  if (status !== "verified") proof.by = undefined;
  return {
    status,
    route: asked === "auto" ? (route ?? usual) : asked,
    objection,
    failures,
    stillFailing: change.stillFailing,
    proof,
  };
}

/** The change is not `verified`, for this reason. With `advice`, the model can do something about it. */
function lacking(
  { proof }: Case,
  status: Verdict["status"],
  why: string,
  advice?: string,
  failures?: Failure[],
): Ruling {
  proof.missing.unshift(why);
  return { status, failures, objection: advice === undefined ? undefined : `${why} ${advice}`.trim() };
}

async function applyRules(change: Case): Promise<Ruling> {
  const { session, files, proof } = change;
  const { tree, graph, settings, task } = session;
  const goalNames = session.stored()?.goal ?? [];
  if (goalNames.length === 0 && files.every(({ role }) => role === "prose"))
    return lacking(change, "unverified", "Only prose changed, so no test was run.");

  // Nothing else broke: the tests of every package that the change can affect, then the checks.
  const paths = files.flatMap(({ path, role }) => (role === "prose" ? [] : path));
  const packages = affectedPackages(tree, paths);
  const main = session.suite();
  const suites = [...(main ? [main] : []), ...(settings.test ? [] : otherSuites(tree, main, packages))];
  const named = testFilesReaching(
    graph,
    namedCode(graph, task(), true).map(({ id }) => id),
  );
  const wanted = [
    ...testFilesIn(files).flatMap(({ path, before }) => (before || path.endsWith(".go") ? path : [])),
    ...named.filter((path) => !files.some((file) => file.path === path && !file.before)),
  ];
  const results: (Comparison & { suite: Suite })[] = [];
  for (const suite of suites) {
    const result = await compareWithBefore(session, suite, { kind: "suite" }, suite === main ? wanted : []);
    const { now, before, failures } = result;
    change.stillFailing.push(...now.failures.map(({ test }) => test));
    if (!hasVerdict(now) && hasVerdict(before))
      return lacking(change, "stopped", `The tests no longer run. ${now.problem}`, "", now.failures);
    if (failures.length > 0 && hasVerdict(now))
      return lacking(
        change,
        "stopped",
        `These fail now, and did not before: ${someOf(failures.map(({ test }) => test))}.`,
        "",
        failures,
      );
    if (!hasVerdict(now)) proof.missing.push(now.problem ?? `\`${suite.command}\` gave no result.`);
    else results.push({ ...result, suite });
  }
  proof.ran = results.map(({ suite }) => suite.command);
  proof.passed = results.reduce(
    (sum, { now }) => sum + (now.passCount ?? now.passed.filter((test) => test !== now.command).length),
    0,
  );
  const tested = results.find(({ suite }) => suite === main) ?? results[0];
  const goal = tested?.before.failures.filter(({ test }) => goalNames.includes(test)) ?? [];
  const open = tested ? openFailures(goal, tested.now, tested.fixed) : [];
  if (open.length > 0) return stillFails(change, open);

  const checks = await runChecks(session, [...paths, ...packages.map((folder) => `${folder}/.`)], tested !== undefined);
  proof.ran.push(...checks.passed);
  proof.missing.push(...checks.unusable.map((command) => `\`${command}\` does not work, with or without the change.`));
  if (checks.objection) return lacking(change, "stopped", checks.objection, "");
  const isTyped = (path: string) =>
    /\.([cm]?tsx?|go)$/.test(path) && checks.passed.some((command) => CHECKS_TYPES.test(command));
  const { isRename, uses } = await readRenames(graph, task(), files, isTyped);
  if (uses.length > 0)
    return {
      ...lacking(change, "unverified", `These still use what is gone: ${someOf(uses, 6)}.`, "Update them."),
      route: "refactor",
    };
  if (!tested)
    return lacking(
      change,
      "unverified",
      suites.length > 0 ? "The tests could not run." : "No test command was found; name one with --test.",
    );

  const gone = isRename ? [] : results.flatMap((result) => result.gone);
  proof.altered = isRename
    ? []
    : [
        ...proof.altered,
        ...gone.filter((test) => !proof.altered.some((one) => one.endsWith(`::${titlesOf(test).at(-1)}`))),
      ];
  const ruling = await findProof(change, tested.suite, tested, goal, isRename);
  if (ruling.status === "stopped") return ruling;
  await addGaps(change, tested.suite, tested.now);
  if (gone.length > 0)
    return lacking(
      change,
      "unverified",
      `These tests no longer run: ${someOf(gone)}.`,
      "Put them back, or if the task asks for that, end your turn again.",
    );
  return ruling.status === "verified" && results.length < suites.length ? { ...ruling, status: "unverified" } : ruling;
}

function stillFails(change: Case, open: Failure[]): Ruling {
  return {
    ...lacking(change, "stopped", `Still failing: ${someOf(open.map(({ test }) => test))}.`, "", open),
    route: "fix",
  };
}

/** Nothing is broken. This looks for what shows that the task is done. */
async function findProof(
  change: Case,
  suite: Suite,
  { now, before, fixed }: Comparison,
  goal: Failure[],
  isRename: boolean,
): Promise<Ruling> {
  const { session, files, sources, proof } = change;
  const { graph, settings, task } = session;
  const verified = (by: Proof["by"], route: Verdict["route"], tests: string[] = []): Ruling => {
    Object.assign(proof, { by, tests });
    return { status: "verified", route };
  };
  const isCommandOnly = proof.passed === 0 && !fixed.includes(suite.command);

  // With no goal from the start, the failing tests that the task points at are one, unless the change has other proof.
  const implied = goal.length > 0 || settings.route === "tests" ? goal : chooseGoal(graph, task(), before, true);
  const mended = implied.map(({ test }) => test).filter((test) => fixed.includes(test));
  const open =
    goal.length > 0 || settings.route === "tests" ? [] : openFailures(chooseGoal(graph, task(), before), now, fixed);
  const isFixed = mended.length > 0 && open.length === 0;
  const fixes = isFixed
    ? await causeOfFixes(session, suite, files, before, mended, proof.altered.length > 0)
    : undefined;
  if (fixes?.propped) {
    const isGoal = fixes.propped.some((test) => mended.includes(test));
    return lacking(
      change,
      isGoal && goal.length > 0 ? "stopped" : "unverified",
      `These pass only because tests, or what they expect, have changed: ${someOf(fixes.propped)}.`,
      "Put that back and mend the code, or if the task asks for it, end your turn again.",
    );
  }
  const written = fixes?.proven.length || isRename ? [] : await newTests(session, suite, files, before, now);
  const isSourceChanged = files.some(({ role }) => role === "source" || role === "scratch");
  const cause =
    written.length > 0 && isSourceChanged && goal.length === 0
      ? await causeOfNewTests(session, suite, files, written)
      : fixes;
  const isNewName = ({ message }: Failure) => cause !== fixes && NAME_IS_NEW.test(message);
  const proven = cause?.proven.filter((failure) => settings.route !== "fix" || !isNewName(failure)) ?? [];
  if (proven.length > 0) {
    const doubt = doubtAbout(change, now, proven);
    if (doubt) return { ...doubt, route: "fix" };
    return verified(
      "tests",
      proven.every(isNewName) ? "feature" : "fix",
      proven.map(({ test }) => test),
    );
  }

  if (isRename && proof.passed > 0 && goal.length === 0) return verified("rename", "refactor");
  if (open.length > 0) return stillFails(change, open);
  if (cause?.isUntestable)
    return lacking(
      change,
      "unverified",
      "The tests do not pass in a copy of the tree, so they could not be run without the change.",
    );
  if (cause && cause === fixes)
    return lacking(change, "unverified", `${someOf(mended)} passes without the change too.`);
  if (isCommandOnly)
    return lacking(change, "unverified", `\`${suite.command}\` names no test, and passes without the change too.`);
  if (sources.length === 0 && (settings.route === "tests" || asksForTests(task()))) {
    const fault = await faultOfNewTests(change, suite, written);
    return { ...(fault ?? verified("new-tests", "tests", written)), route: "tests" };
  }
  if (sources.length === 0) return lacking(change, "unverified", "No source code changed.");
  if (settings.route === "refactor")
    return proof.altered.length > 0
      ? lacking(change, "unverified", "Tests changed along with the code.")
      : verified("refactor", "refactor");
  const isCode = sources.some(({ path }) => languageOf(path));
  return {
    ...lacking(change, "unverified", "No test fails without the change."),
    objection: isCode ? NO_TEST : undefined,
  };
}

/** Why tests that pass only with the change may still not show that it is right. */
function doubtAbout(change: Case, now: TestReport, proven: Failure[]): Ruling | undefined {
  const { session, sources, files } = change;
  const { graph, task, stored } = session;
  const fit = fitsTests(graph, task(), sources, proven);
  if (fit) return lacking(change, "unverified", fit, "Make the code right for every input.");
  const isSeen = (test: string) =>
    now.passed.some(
      (one) => one !== now.command && graph.symbolsIn(one).length === 0 && (one === test || fileOf(one) === test),
    );
  const exiting = proven.some(({ test }) => isSeen(test)) ? undefined : endsProcess(graph, sources);
  if (exiting)
    return lacking(
      change,
      "unverified",
      `Only an exit code says that the tests pass, and ${exiting} can now end the process.`,
      "Let the tests run to their end.",
    );
  const guess = stored()?.guesses?.find(({ path, text }) =>
    files.some((file) => file.path === path && file.text.includes(text)),
  );
  return (
    guess &&
    lacking(change, "unverified", `The change to ${guess.path} is a guess that does no better than deleting its line.`)
  );
}

async function faultOfNewTests(change: Case, suite: Suite, written: string[]): Promise<Ruling | undefined> {
  const { graph, bench, task } = change.session;
  if (written.length === 0)
    return lacking(
      change,
      "unverified",
      "The runner finds no new test.",
      change.proof.altered.length > 0 ? undefined : "Name and place it as the others are.",
    );
  const traces = await (await bench.tester(suite)).traceOnly(written);
  if (traces.length === 0) return lacking(change, "unverified", "This runner cannot show what the new tests execute.");
  const subjects = namedCode(graph, task()).filter(({ path, kind }) => !isTestPath(path) && kind !== "section");
  const ran = traces.flatMap(({ lines }) => [...lines]).filter(([path]) => !isTestPath(path));
  // The line of a declaration runs when its file is loaded.
  const isRun = subjects.some(({ path, startLine, endLine }) =>
    ran.some(
      ([file, lines]) =>
        file === path && [...lines].some((line) => Math.min(startLine + 1, endLine) <= line && line <= endLine),
    ),
  );
  if (subjects.length > 0 ? isRun : ran.length > 0) return undefined;
  return lacking(
    change,
    "unverified",
    `The new tests never run ${someOf(subjects.map(({ name }) => name)) || "the project's code"}.`,
    "Import it and call it.",
  );
}

/** Names the changed lines that no test ran, and the tests that the user's command leaves out. */
async function addGaps({ session, sources, proof }: Case, suite: Suite, now: TestReport): Promise<void> {
  const { graph, bench, settings } = session;
  const near = testFilesNear(session, sources).filter(isTestFile);
  const isIn = (path: string) => (test: string) =>
    fileOf(test) === path ||
    (path.endsWith(".go") && `/${fileOf(test)}`.endsWith(`/${posix.dirname(path)}`.replace(/^\/\.$/, "")));
  const all = [...now.passed, ...now.failures.map(({ test }) => test)];
  if (settings.test && suite.known) proof.leftOut = near.filter((path) => !all.some(isIn(path)));

  const statements = sources.flatMap(({ path, text, added }) => {
    const words = tokensOf(path, text).filter(
      (token) => isWord(token.text) && !/^(else|try|finally|default)$/.test(token.text),
    );
    const lines = new Set(words.map(({ line }) => line));
    const isInBody = (line: number, symbol = graph.symbolAt(path, line)) =>
      symbol && /function|method/.test(symbol.kind) && line > symbol.startLine;
    return added.filter((line) => lines.has(line) && isInBody(line)).map((line) => ({ path, line }));
  });
  if (statements.length === 0 || proof.by === "rename") return;
  const tests = [...new Set([...proof.tests, ...near.flatMap((path) => now.passed.filter(isIn(path)))])];
  const traces = await (await bench.tester(suite)).traceAround(tests.length > 0 ? tests : now.passed);
  const unrun = statements.filter(({ path, line }) => !traces.some(({ lines }) => lines.get(path)?.has(line)));
  if (traces.length > 0) proof.unexecuted = unrun.map(({ path, line }) => `${path}:${line}`);
}
