import { parse } from "smol-toml";
import { z } from "zod";
import { baseNameOf, folderOf, foldersUpFrom, joinPath } from "../folders.js";
import type { Files, ModuleTarget } from "../language.js";

const Dependencies = z.record(z.string(), z.object({ path: z.string(), package: z.string() }).partial().catch({}));
const Manifest = z
  .object({
    package: z.object({ name: z.string() }),
    lib: z.object({ name: z.string(), path: z.string() }).partial(),
    workspace: z.object({ dependencies: Dependencies }).partial(),
    dependencies: Dependencies,
    "dev-dependencies": Dependencies,
  })
  .partial();

const parseManifest = (text: string) => Manifest.parse(parse(text));
const manifestIn = (folder: string, files: Files) => files.read(joinPath(folder, "Cargo.toml"), parseManifest);
const asIdentifier = (name: string | undefined) => name?.replaceAll("-", "_");
const declaredModules = (text: string) => [...text.matchAll(/\bmod\s+(?:r#)?(\w+)\s*;/g)].map(([, name]) => name);

/** A specifier is `RELATION:FILE:NAME`, where FILE is the base name of the file that asks. */
export function resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined {
  const [relation, file = "", name = ""] = specifier.split(":");
  const from = joinPath(folder, file);
  const find: Record<string, () => string | undefined> = {
    mod: () => childOf(from, name, files),
    path: () => [joinPath(folder, name)].find((path) => files.has(path)),
    super: () => ancestorOf(from, Number(name), files),
    crate: () => crateRootOf(from, files),
    extern: () => libraryNamed(name, folder, files),
  };
  const path = find[relation ?? ""]?.();
  return path === undefined ? undefined : { path };
}

function childOf(path: string, name: string, files: Files): string | undefined {
  const ownsFolder = baseNameOf(path) === "mod.rs" || parentOf(path, files) === undefined;
  const folders = [...(ownsFolder ? [folderOf(path)] : []), path.replace(/\.rs$/, "")];
  return folders
    .flatMap((folder) => [joinPath(folder, `${name}.rs`), joinPath(folder, name, "mod.rs")])
    .find((candidate) => candidate !== path && files.has(candidate));
}

function parentOf(path: string, files: Files): string | undefined {
  if (/(^|\/)(lib|main)?\.rs$/.test(path)) return undefined;
  const module = path.replace(/(\/mod)?\.rs$/, "");
  const folder = folderOf(module);
  const library = joinPath(folderOf(folder), manifestIn(folderOf(folder), files)?.lib?.path ?? "");
  const candidates = [`${folder}.rs`, ...["mod.rs", "lib.rs", "main.rs"].map((name) => joinPath(folder, name))];
  if (library === path) return undefined;
  if (folderOf(library) === folder) candidates.push(library);
  const present = candidates.filter((candidate) => candidate !== path && files.has(candidate));
  // A library and a program may share a folder.
  if (present.length < 2) return present[0];
  return present.find((candidate) => files.read(candidate, declaredModules)?.includes(baseNameOf(module)));
}

function ancestorOf(path: string | undefined, levels: number, files: Files): string | undefined {
  return path === undefined || levels === 0 ? path : ancestorOf(parentOf(path, files), levels - 1, files);
}

function crateRootOf(path: string, files: Files): string {
  const parent = parentOf(path, files);
  return parent === undefined ? path : crateRootOf(parent, files);
}

/** The package's own library, or one in the tree that the package depends on. */
function libraryNamed(name: string, from: string, files: Files): string | undefined {
  const above = foldersUpFrom(from).filter((folder) => files.has(joinPath(folder, "Cargo.toml")));
  const [own] = above;
  if (own === undefined) return undefined;
  const libraryIn = (folder: string) =>
    [joinPath(folder, manifestIn(folder, files)?.lib?.path ?? "src/lib.rs")].find((path) => files.has(path));
  const manifest = manifestIn(own, files);
  if (asIdentifier(manifest?.lib?.name ?? manifest?.package?.name) === name) return libraryIn(own);

  const dependencies = Object.entries({ ...manifest?.dependencies, ...manifest?.["dev-dependencies"] });
  const [key, dependency] = dependencies.find(([each]) => asIdentifier(each) === name) ?? [];
  if (key === undefined) return undefined;
  if (dependency?.path) return libraryIn(joinPath(own, dependency.path));
  for (const folder of above) {
    const path = manifestIn(folder, files)?.workspace?.dependencies?.[key]?.path;
    if (path) return libraryIn(joinPath(folder, path));
  }
  // A workspace may patch a published crate with its own copy.
  const copies = files
    .named("Cargo.toml")
    .map(folderOf)
    .filter((folder) => manifestIn(folder, files)?.package?.name === (dependency?.package ?? key));
  return copies.length === 1 ? libraryIn(copies[0] ?? "") : undefined;
}
