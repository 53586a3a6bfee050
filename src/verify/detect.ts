import { basename, dirname } from "node:path/posix";
import { listFiles } from "../workspace/listing.js";
import type { Tree } from "../workspace/tree.js";
import { findCalls } from "./calls.js";
import { isDelegating, testScriptCommand } from "./package.js";
import { foldersAround, type Project, projectAt } from "./project.js";
import type { Runner } from "./runner.js";
import { RUNNERS } from "./runners/index.js";
import { inFolder } from "./shell.js";

/** Packages in these are samples, or somebody else's. */
const NOT_OURS =
  /(^|\/)(_*fixtures?_*|testdata|examples?|samples?|templates?|vendor|third[_-]party|\.[^/]+)\/|(^|\/)tests?\/(?!.*Tests?\/$)/;
/** These often have a `requirements.txt`, and are no packages for it. */
const SUPPORT = /(^|\/)(tests?|docs?)$/;

/** The folders that hold a manifest, the root aside. Each comes before those inside it. */
export function packageFolders(files: string[]): string[] {
  const manifests = files.filter((file) => RUNNERS.some(({ manifest }) => manifest.test(basename(file))));
  return [...new Set(manifests.map(dirname))].filter((folder) => folder !== ".").sort();
}

/** The packages that are the project's own, and no samples or folders of tests. */
export function ownPackages(files: string[]): string[] {
  return packageFolders(files).filter((folder) => !SUPPORT.test(folder) && !NOT_OURS.test(`${folder}/`));
}

/**
 * The test command of the nearest package around all of these paths that has tests. A folder with no tests of its
 * own stands for the packages inside it.
 */
export function detectCommand(tree: Tree, near: string[]): string | undefined {
  const { files } = listFiles(tree);
  const packages = packageFolders(files).filter((folder) => !SUPPORT.test(folder));
  const [first = "."] = near;
  const around = foldersAround(first).filter((folder) => near.every((path) => foldersAround(path).includes(folder)));
  const owners = around.filter((folder) => folder === "." || packages.includes(folder));

  const commandsIn = (folder: string): string[] => {
    const project = projectAt(tree, files, folder);
    const isOurs = (other: string) => !NOT_OURS.test(`${other.slice(folder === "." ? 0 : folder.length)}/`);
    const inner = outermost(packages.filter((other) => isInside(other, folder) && isOurs(other)));
    const own = ownCommand(project, inner);
    if (own && !isDelegating(project.root, own)) return [inFolder(folder, own)];
    const commands = inner.flatMap(commandsIn);
    return commands.length === 0 && own ? [inFolder(folder, own)] : commands;
  };
  for (const folder of owners) {
    const commands = commandsIn(folder);
    if (commands.length > 1) return commands.map((command) => `(${command})`).join(" && ");
    if (commands.length > 0) return commands[0];
  }
  return undefined;
}

/** In a package of several languages, the runner with the most test files wins. */
function ownCommand(project: Project, inner: string[]): string | undefined {
  const { root, files, folder } = project;
  const script = testScriptCommand(root);
  const [scripted, ...others] = script === undefined ? [] : findCalls(script, root);
  const isOwn = (file: string) => !inner.some((other) => isInside(folder === "." ? file : `${folder}/${file}`, other));
  const hasManifest = ({ manifest }: Runner) => files.some((file) => !file.includes("/") && manifest.test(file));
  const candidates = RUNNERS.flatMap((runner) => {
    const tests = files.filter((file) => runner.testFile.test(file));
    // Tests that lie in other packages are theirs to run, unless this one is set up for the same language.
    if (!hasManifest(runner) && !tests.some(isOwn)) return [];
    const command = runner === scripted?.runner && others.length === 0 ? script : runner.detect(project);
    return command ? [{ command, tests: tests.length }] : [];
  });
  return candidates.sort((a, b) => b.tests - a.tests)[0]?.command ?? script;
}

function isInside(path: string, folder: string): boolean {
  return folder === "." || path.startsWith(`${folder}/`);
}

function outermost(folders: string[]): string[] {
  const all = new Set(folders);
  return folders.filter((folder) => !foldersAround(dirname(folder)).some((outer) => all.has(outer)));
}
