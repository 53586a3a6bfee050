import { parse as parseJsonc } from "jsonc-parser";
import { folderOf, foldersUpFrom, joinPath } from "../folders.js";
import type { Files, ModuleTarget } from "../language.js";

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue"];
/** `extends` can form a loop. */
const MAX_EXTENDS = 8;

type Json = Record<string, unknown>;

const asObject = (value: unknown): Json => (typeof value === "object" && value !== null ? (value as Json) : {});
const asStrings = (value: unknown): string[] => [value].flat().filter((item) => typeof item === "string");
const parseSettings = (text: string) => asObject(parseJsonc(text));

export function resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined {
  const path = /^\.\.?(\/|$)/.test(specifier)
    ? sourceAt(joinPath(folder, specifier), files)
    : (throughTsconfig(specifier, folder, files) ??
      throughPackage(specifier, folder, files) ??
      throughConvention(specifier, folder, files));
  return path === undefined ? undefined : { path };
}

function firstFound<Item>(items: Item[], find: (item: Item) => string | undefined): string | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** TypeScript files import each other under the names that they will be compiled to. */
function sourceAt(path: string, files: Files): string | undefined {
  const compiled = /\.([cm]?)jsx?$/.exec(path);
  const stem = path.slice(0, compiled?.index);
  const candidates = compiled
    ? [`${stem}.${compiled[1]}ts`, `${stem}.tsx`, path, `${stem}.d.${compiled[1]}ts`]
    : [path, ...[path, joinPath(path, "index")].flatMap((start) => EXTENSIONS.map((ending) => start + ending))];
  return candidates.find((candidate) => files.has(candidate));
}

/** The targets of the pattern that fits best, where `*` stands for any text. */
function mapped(patterns: Json, name: string, targetsOf: (value: unknown) => string[]): string[] {
  if (Object.hasOwn(patterns, name)) return targetsOf(patterns[name]);
  const longestPrefixFirst = Object.keys(patterns).sort((a, b) => b.indexOf("*") - a.indexOf("*"));
  for (const pattern of longestPrefixFirst) {
    const [prefix = "", suffix] = pattern.split("*");
    if (suffix === undefined || !name.startsWith(prefix) || !name.endsWith(suffix)) continue;
    const matched = name.slice(prefix.length, name.length - suffix.length);
    return targetsOf(patterns[pattern]).map((target) => target.split("*").join(matched));
  }
  return [];
}

interface PathSettings {
  baseUrl?: string;
  paths?: Json;
  /** The folder of the file that set `paths`. */
  pathsFolder?: string;
}

function throughTsconfig(specifier: string, folder: string, files: Files): string | undefined {
  const configs = foldersUpFrom(folder).flatMap((above) =>
    ["tsconfig.json", "jsconfig.json"].map((name) => joinPath(above, name)),
  );
  const nearest = configs.find((path) => files.has(path));
  if (nearest === undefined) return undefined;
  // A solution file leaves its settings to the projects beside it.
  const referenced = [files.read(nearest, parseSettings)?.references]
    .flat()
    .flatMap((reference) => asStrings(asObject(reference).path))
    .map((path) => joinPath(folderOf(nearest), path))
    .filter((path) => folderOf(path) === folderOf(nearest) && path.endsWith(".json"));
  return firstFound([nearest, ...referenced], (config) => {
    const { baseUrl, paths = {}, pathsFolder = "" } = pathSettings(config, files);
    const targets = mapped(paths, specifier, asStrings).map((target) => joinPath(baseUrl ?? pathsFolder, target));
    if (baseUrl !== undefined) targets.push(joinPath(baseUrl, specifier));
    return firstFound(targets, (target) => sourceAt(target, files));
  });
}

function pathSettings(path: string, files: Files, depth = 0): PathSettings {
  const config = files.read(path, parseSettings);
  if (!config || depth > MAX_EXTENDS) return {};
  const folder = folderOf(path);
  const settings: PathSettings = {};
  for (const base of asStrings(config.extends)) {
    const inPackage = base.startsWith(".") ? undefined : workspacePackage(base, folder, files);
    const stem = inPackage ? joinPath(inPackage.folder, inPackage.subpath) : joinPath(folder, base);
    const found = [stem, `${stem}.json`, joinPath(stem, "tsconfig.json")].find((candidate) => files.has(candidate));
    if (found) Object.assign(settings, pathSettings(found, files, depth + 1));
  }
  const { baseUrl, paths } = asObject(config.compilerOptions);
  if (typeof baseUrl === "string") settings.baseUrl = joinPath(folder, baseUrl);
  return paths ? { ...settings, paths: asObject(paths), pathsFolder: folder } : settings;
}

/** The package in the tree that a bare specifier names. Of several with one name, the one nearest to `from` wins. */
function workspacePackage(specifier: string, from: string, files: Files) {
  const [, name, rest = ""] = /^((?:@[^/]+\/)?[^/]+)(\/.*)?$/.exec(specifier) ?? [];
  const manifests = files.named("package.json").filter((path) => files.read(path, parseSettings)?.name === name);
  const path = firstFound(foldersUpFrom(from), (above) =>
    manifests.find((at) => above === "" || at.startsWith(`${above}/`)),
  );
  const manifest = path === undefined || name === undefined ? undefined : files.read(path, parseSettings);
  return manifest && { folder: folderOf(path ?? ""), subpath: `.${rest}`, manifest };
}

/** Every target under every condition. The first that exists as source is taken. */
function conditionTargets(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(asObject(value)).flatMap(conditionTargets);
}

function throughPackage(specifier: string, from: string, files: Files): string | undefined {
  if (specifier.startsWith("#")) {
    const folder = packageFolder(from, files);
    const imports = asObject(files.read(joinPath(folder, "package.json"), parseSettings)?.imports);
    return packageSource(folder, mapped(imports, specifier, conditionTargets), files);
  }
  const found = workspacePackage(specifier, from, files);
  if (!found) return undefined;
  const { folder, subpath, manifest } = found;
  const hasSubpaths = Object.keys(asObject(manifest.exports)).some((key) => key.startsWith("."));
  const exported = mapped(
    hasSubpaths ? asObject(manifest.exports) : { ".": manifest.exports },
    subpath,
    conditionTargets,
  );
  const entries = subpath === "." ? asStrings([manifest.source, manifest.module, manifest.main, manifest.types]) : [];
  return packageSource(folder, [...exported, ...entries, subpath, joinPath("src", subpath)], files);
}

/** The folders of a package that frameworks give short names, in settings that are code, or are generated and ignored. */
const CONVENTIONS: [alias: RegExp, folders: string[]][] = [
  [/^\$lib(\/|$)/, ["src/lib"]],
  [/^[@~]\//, ["src", "app", "."]],
  [/^(@@|~~)\//, ["."]],
];

function throughConvention(specifier: string, from: string, files: Files): string | undefined {
  const [alias, folders] = CONVENTIONS.find(([each]) => each.test(specifier)) ?? [];
  if (!alias || !folders) return undefined;
  const root = packageFolder(from, files);
  return firstFound(folders, (folder) => sourceAt(joinPath(root, folder, specifier.replace(alias, "")), files));
}

const packageFolder = (from: string, files: Files) =>
  foldersUpFrom(from).find((above) => files.has(joinPath(above, "package.json"))) ?? "";

/** A manifest names built files, whose sources are usually under `src`. */
function packageSource(folder: string, targets: string[], files: Files): string | undefined {
  const candidates = targets.flatMap((target) => {
    const stem = joinPath(target).replace(/(\.d)?\.[cm]?[jt]sx?$/, "");
    return [stem.replace(/^(dist|lib|build|out)(\/(esm|cjs|es|types|src))?(?=\/|$)/, "src"), target];
  });
  return firstFound(candidates, (candidate) => sourceAt(joinPath(folder, candidate), files));
}
