import { dirname } from "node:path/posix";
import { someOf } from "../lists.js";
import { listFiles } from "../workspace/listing.js";
import { type CommandOptions, runCommand } from "../workspace/process.js";
import type { Tree } from "../workspace/tree.js";
import { pythonCommand } from "./interpreter.js";
import { NOT_INSTALLED } from "./judge.js";
import { plain } from "./message.js";
import { readPackage, toolCommand } from "./package.js";
import { findAbove, foldersAround, type Project, projectAt } from "./project.js";
import { gradleProgram } from "./runners/gradle.js";
import { mavenProgram } from "./runners/maven.js";
import { inFolder } from "./shell.js";

/** A project's type checker, build or linter. */
export interface Check {
  command: string;
  /** It writes files, so it should not run in the user's tree. */
  writes?: boolean;
  /** It does no more than a run of the tests has to. */
  isPartOfTests?: boolean;
}

export interface CheckReport {
  command: string;
  /** Its output, a line each. Empty if it passed. */
  complaints: string[];
  isNotInstalled?: boolean;
}

const BUILDS: [manifest: RegExp, command: (project: Project) => string][] = [
  [/^Cargo\.toml$/, () => "cargo check --quiet"],
  [/^pom\.xml$/, (project) => `${mavenProgram(project)} --quiet compile`],
  [/^gradlew$/, (project) => `${gradleProgram(project)} --quiet classes`],
  [/^[^/]+\.(sln|csproj)$/, () => "dotnet build --nologo --verbosity quiet"],
];
const PYTHON_TOOLS = { mypy: "mypy .", pyright: "pyright", ruff: "ruff check --no-fix --no-cache" };
const COMMAND_NOT_FOUND = 127;
const MOST_COMPLAINTS = 2000;
/** `a.py:3`, `a.ts(3,1)`, or ESLint's `3:1` under a file's name. */
const PLACE = /\.\w+(:|\(|:\[)\d|^\s+\d+:\d+\s/;

/** The checks of the nearest folder around each of these paths that has any. */
export function findChecks(tree: Tree, paths: string[] = ["."]): Check[] {
  const { files } = listFiles(tree);
  const known = new Map<string, Check[]>();
  const checksAt = (folder: string) => {
    const checks = known.get(folder) ?? checksOf(projectAt(tree, files, folder));
    known.set(folder, checks);
    return checks;
  };
  const folders = paths.flatMap((path) => foldersAround(dirname(path)).find((one) => checksAt(one).length > 0) ?? []);
  return [...new Set(folders)].flatMap((folder) =>
    checksAt(folder).map((check) => ({ ...check, command: inFolder(folder, check.command) })),
  );
}

/** The command that best checks a tree that has no tests: its type checker, else its build, else its linter. */
export function findCheck(tree: Tree): string | undefined {
  return findChecks(tree)[0]?.command;
}

/** Whether a project has settings for a Python tool. */
export function isSetUp({ files, read }: Project, tool: string): boolean {
  const hasSection = read("pyproject.toml")?.includes(`[tool.${tool}`) || read("setup.cfg")?.includes(`[${tool}]`);
  return hasSection || files.some((file) => new RegExp(`^\\.?${tool}(config)?\\.(ini|toml|json)$`).test(file));
}

function checksOf(project: Project): Check[] {
  const { root, files } = project;
  const { scripts, manager } = readPackage(root);
  const script = (name: string): Check[] => {
    const text = scripts.get(name);
    if (!text || /--watch\b/.test(text)) return [];
    return [{ command: `${manager} run ${name}`, writes: name === "build" || /--(fix|write|apply)\b/.test(text) }];
  };
  // In a workspace the compiler is often a dependency of the root alone.
  const compiler = () =>
    toolCommand(root, "typescript")?.replace(/typescript$/, "tsc") ??
    (findAbove(project, ["node_modules/.bin/tsc"]) && "npx --no-install tsc");
  const types = [
    ...["typecheck", "type-check"].flatMap(script),
    ...(files.includes("tsconfig.json") && compiler() ? [{ command: `${compiler()} --noEmit` }] : []),
  ];
  return [
    ...types.slice(0, 1),
    ...["build", "lint"].flatMap(script),
    ...(files.includes("go.mod") ? [{ command: "go vet ./..." }] : []),
    ...BUILDS.filter(([manifest]) => files.some((file) => manifest.test(file)))
      .slice(0, 1)
      .map(([, command]) => ({ command: command(project), isPartOfTests: true })),
    ...Object.entries(PYTHON_TOOLS)
      .filter(([tool]) => isSetUp(project, tool))
      .map(([, command]) => ({ command: `${pythonCommand(project)} -m ${command}` })),
  ];
}

export async function runCheck(command: string, options: CommandOptions): Promise<CheckReport> {
  const { exitCode, output } = await runCommand(command, options);
  if (exitCode === 0) return { command, complaints: [] };
  const text = plain(output).replaceAll(`${options.cwd}/`, "").replaceAll(options.cwd, ".");
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const isNotInstalled = exitCode === COMMAND_NOT_FOUND || NOT_INSTALLED.test(text);
  return { command, complaints: [...lines.slice(0, MOST_COMPLAINTS), "The command failed."], isNotInstalled };
}

/** What to say of checks that work neither with a change nor without it. */
export function describeUnusable(reports: CheckReport[]): string[] {
  const quoted = ({ command }: CheckReport) => `\`${command}\``;
  const absent = reports.filter(({ isNotInstalled }) => isNotInstalled);
  return [
    ...(absent.length > 0 ? [`Not installed, so not run: ${someOf(absent.map(quoted))}.`] : []),
    ...reports.flatMap((one) => (one.isNotInstalled ? [] : `${quoted(one)} fails, with or without the change.`)),
  ];
}

/** Whether a check that failed got as far as naming a place in the code. */
export function namesPlaces({ complaints }: CheckReport): boolean {
  return complaints.some((line) => PLACE.test(line));
}

/** What the check says now and did not say before. An edit moves lines and changes counts, so numbers are ignored. */
export function newComplaints(before: CheckReport | undefined, now: CheckReport): string[] {
  // Summaries and quoted source change even when an error is mended.
  const telling = before && namesPlaces(before) && namesPlaces(now) ? (line: string) => PLACE.test(line) : () => true;
  return surplus(before?.complaints ?? [], now.complaints.filter(telling));
}

/** The lines that `now` has more often than `before` does, whatever numbers they hold. */
export function surplus(before: readonly string[], now: readonly string[]): string[] {
  const gist = (line: string) => line.replace(/[\d\s]+/g, "");
  const counts = new Map<string, number>();
  for (const line of before) counts.set(gist(line), (counts.get(gist(line)) ?? 0) + 1);
  return now.filter((line) => {
    const left = counts.get(gist(line)) ?? 0;
    counts.set(gist(line), left - 1);
    return left <= 0;
  });
}
