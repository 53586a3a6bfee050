import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { childEnvironment } from "../secrets.js";
import { readText } from "./files.js";
import { pathOutside } from "./git.js";
import type { Tree } from "./tree.js";

/** A package's name: no part of it can lead out of the folder that it is looked for in. */
const PACKAGE_NAME = /^@?\w[\w.-]*(\/\w[\w.-]*)*$/;

/** For each ecosystem, the places where a package of this name would be installed. */
const ECOSYSTEMS: ((tree: Tree, name: string) => string[])[] = [nodePlaces, goPlaces, cratePlaces, pythonPlaces];

/** The folder of an installed dependency or, for a Python module of one file, that file. */
export function findDependency(tree: Tree, name: string): string | undefined {
  if (!PACKAGE_NAME.test(name)) return undefined;
  for (const placesOf of ECOSYSTEMS) {
    const found = placesOf(tree, name).find(existsSync);
    if (found) return realpathSync(found);
  }
  return undefined;
}

function nodePlaces({ root }: Tree, name: string): string[] {
  if (name.split("/").length !== (name.startsWith("@") ? 2 : 1)) return [];
  const folders = [root];
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) folders.push(dirname(folder));
  return folders.map((folder) => join(folder, "node_modules", name));
}

function goPlaces(tree: Tree, name: string): string[] {
  const cache = process.env.GOMODCACHE || join(process.env.GOPATH || join(homedir(), "go"), "pkg", "mod");
  const required = readText(tree, "go.mod")?.matchAll(/^(?:require)?\s+(\S+\.\S+) (v\S+)/gm) ?? [];
  return [...required]
    .filter(([, module = ""]) => PACKAGE_NAME.test(module))
    .filter(([, module = ""]) => module === name || module.replace(/\/v\d+$/, "").endsWith(`/${name}`))
    .filter(([, , version = ""]) => /^[\w.+-]+$/.test(version))
    .map(([, module, version]) => `${module}@${version}`.replace(/[A-Z]/g, (capital) => `!${capital.toLowerCase()}`))
    .map((folder) => join(cache, folder));
}

function cratePlaces(tree: Tree, name: string): string[] {
  const sources = join(process.env.CARGO_HOME || join(homedir(), ".cargo"), "registry", "src");
  const locked = readText(tree, "Cargo.lock")?.matchAll(/^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"/gm) ?? [];
  return [...locked]
    .filter(([, crate = ""]) => crate.replaceAll("-", "_") === name.replaceAll("-", "_"))
    .flatMap(([, crate, version]) => foldersIn(sources).map((registry) => join(registry, `${crate}-${version}`)));
}

function pythonPlaces({ root }: Tree, name: string): string[] {
  if (!/^[\w-]+$/.test(name)) return [];
  const environments = [".venv", "venv", "env"].map((folder) => join(root, folder));
  const own = environments
    .flatMap((folder) => [join(folder, "Lib"), ...foldersIn(join(folder, "lib"))])
    .map((folder) => join(folder, "site-packages"));
  const module = name.replaceAll("-", "_");
  return [...own, ...pythonPath(root)].flatMap((folder) => [join(folder, module), join(folder, `${module}.py`)]);
}

let knownPythonPath: string[] | undefined;

/** It is asked outside the tree, so that none of the tree's code runs. */
function pythonPath(root: string): string[] {
  const options = { cwd: tmpdir(), env: childEnvironment({ PATH: pathOutside(root), PYTHONSAFEPATH: "1" }) };
  knownPythonPath ??= ["python", "python3"]
    .map((python) => spawnSync(python, ["-c", "import sys; print(*sys.path, sep='\\n')"], options))
    .flatMap(({ stdout }) => stdout?.toString().split(/\r?\n/).filter(Boolean) ?? []);
  return knownPythonPath;
}

function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
