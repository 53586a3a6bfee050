import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { decode } from "../../workspace/encoding.js";
import { listFiles } from "../../workspace/listing.js";
import type { Tree } from "../../workspace/tree.js";
import { packageFolders } from "../detect.js";
import { readPackage } from "../package.js";
import type { ReportFile } from "../runner.js";
import { folderOf } from "../shell.js";
import type { Suite } from "../suite.js";

/** Searched to `DEEPEST` levels, in the command's folder and in each package's. */
const USUAL_FOLDERS = [
  ...["test-results", "test-reports", "test_results", "TestResults", "reports", "junit"],
  ...["target/surefire-reports", "target/failsafe-reports", "target/test-reports", "target/nextest"],
  ...["build/test-results", "build/logs"],
];
const DEEPEST = 2;
const LARGEST_REPORT = 64 * 2 ** 20;

/** Line repair runs a command hundreds of times, which is too often to list the tree. */
const packagesOf = new WeakMap<Suite, string[]>();

/** Notes the reports that exist now. The function that it returns gives those that have been written since. */
export function watchReports(tree: Tree, suite: Suite): () => ReportFile[] {
  const packages = packagesOf.get(suite) ?? packageFolders(listFiles(tree).files);
  if (!suite.known) packagesOf.set(suite, packages);
  const cwd = resolve(tree.root, folderOf(suite.command));
  const folders = [cwd, tree.root, ...packages.map((folder) => join(tree.root, folder))];
  const named = namedPaths(suite.command, cwd);
  const find = () =>
    new Set([
      ...named.flatMap((path) => [path, ...xmlUnder(path, DEEPEST)]),
      ...folders.flatMap((folder) => xmlUnder(folder, 0)),
      ...folders.flatMap((folder) => USUAL_FOLDERS.flatMap((usual) => xmlUnder(join(folder, usual), DEEPEST))),
    ]);

  const before = new Map([...find()].map((path) => [path, identify(path)]));
  return () =>
    [...find()].sort().flatMap((path) => {
      const identity = identify(path);
      return identity === undefined || identity === before.get(path) ? [] : readReport(path);
    });
}

/** XML files in the command or the package's scripts, and folders that an option about reports names. */
function namedPaths(command: string, cwd: string): string[] {
  const text = [command, ...(/\b(npm|pnpm|yarn|bun)\b/.test(command) ? readPackage(cwd).scripts.values() : [])].join(
    " ",
  );
  const words = [...text.matchAll(/"([^"]*)"|'([^']*)'|[^\s"'=<>;&|()]+/g)].map(([word, a, b]) => a ?? b ?? word);
  const paths = words.filter(
    (word, at) => word.endsWith(".xml") || /junit|report|result|output/i.test(words[at - 1] ?? ""),
  );
  return paths.map((path) => resolve(cwd, path.replace(/^(.*=|(xml|junit):)/, "")));
}

function xmlUnder(folder: string, depth: number): string[] {
  try {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return depth > 0 && entry.name !== "node_modules" ? xmlUnder(path, depth - 1) : [];
      return entry.name.endsWith(".xml") ? [path] : [];
    });
  } catch {
    return [];
  }
}

/** Undefined for all but a regular file of a size that can be read. A change time cannot be set back. */
function identify(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= LARGEST_REPORT ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : undefined;
  } catch {
    return undefined;
  }
}

function readReport(path: string): ReportFile[] {
  try {
    const bytes = readFileSync(path);
    return [{ path, text: decode(bytes)?.text ?? bytes.toString() }];
  } catch {
    return [];
  }
}
