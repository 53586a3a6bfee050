import { basename } from "node:path/posix";
import { grep, isWithin } from "../workspace/grep.js";
import { listFiles } from "../workspace/listing.js";
import type { Tree } from "../workspace/tree.js";
import { ownPackages } from "./detect.js";
import { anyOf } from "./names.js";
import { foldersAround, projectAt } from "./project.js";
import { folderOf } from "./shell.js";
import { findSuite, type Suite } from "./suite.js";

/** A package's own name, in each kind of manifest. */
const NAMES = {
  "package.json": /"name"\s*:\s*"([^"]+)"/,
  "pyproject.toml": /^name\s*=\s*["']([^"']+)/m,
  "Cargo.toml": /^name\s*=\s*"([^"]+)/m,
  "go.mod": /^module\s+"?([^\s"]+)/m,
};
const PROSE = /\.(md|rst|txt)$/;

/**
 * The packages that hold these paths, and those that depend on them, directly or not. A package is taken to depend on
 * another if it names it, or a folder or file on the way to a changed one. That errs towards running too much.
 */
export function affectedPackages(tree: Tree, paths: string[]): string[] {
  const { files } = listFiles(tree);
  const packages = ownPackages(files);
  if (packages.length === 0) return [];
  const ownerOf = (path: string) => foldersAround(path).find((folder) => packages.includes(folder)) ?? ".";
  const namesOf = (folder: string) => {
    const { read } = projectAt(tree, files, folder);
    const declared = Object.entries(NAMES).flatMap(([file, name]) => name.exec(read(file) ?? "")?.[1] ?? []);
    return [
      ...(folder === "." ? [] : [basename(folder)]),
      ...declared,
      ...declared.map((name) => name.replaceAll("-", "_")),
    ];
  };
  const modules = paths.flatMap((path) => path.replace(/\.\w+$/, "").split("/"));
  const affected = new Set(paths.map(ownerOf));
  let extra = modules.filter((name) => !/^(src|lib|index|main|tests?|__init__|)$/.test(name)).slice(0, 30);
  for (const folder of affected) {
    const names = [...namesOf(folder), ...extra];
    extra = [];
    const users = names.length > 0 ? grep(tree, `\\b${anyOf(names.map((name) => name.replace(/^@/, "")))}\\b`) : [];
    for (const { path } of users)
      if (!PROSE.test(path) || path.endsWith("requirements.txt")) affected.add(ownerOf(path));
  }
  return [...affected];
}

/** The suites of these packages that `main` does not already run. */
export function otherSuites(tree: Tree, main: Suite | undefined, packages: string[]): Suite[] {
  const partsOf = (suite: Suite | undefined): Suite[] => suite?.parts ?? (suite ? [suite] : []);
  const isAffected = ({ command }: Suite) =>
    packages.some((folder) => isWithin(folder, folderOf(command).replace(/^\.$/, "")));
  const isCovered = ({ command }: Suite) => partsOf(main).some((one) => one.command === command);
  const found = packages.flatMap((folder) => partsOf(findSuite(tree, undefined, [folder])));
  return [
    ...new Map(found.filter((one) => isAffected(one) && !isCovered(one)).map((one) => [one.command, one])).values(),
  ];
}
