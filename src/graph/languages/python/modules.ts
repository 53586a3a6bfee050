import { folderOf, foldersUpFrom, joinPath } from "../folders.js";
import type { Files, ModuleTarget } from "../language.js";

const INIT = "__init__.py";
const FORMS = [`/${INIT}`, ".py", `/${INIT}i`, ".pyi"];

export function resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined {
  const dots = specifier.search(/[^.]|$/);
  const name = specifier.slice(dots).replaceAll(".", "/");
  const roots = dots > 0 ? foldersUpFrom(folder).slice(dots - 1, dots) : importRoots(folder, files);
  const path = moduleAt(
    roots.map((root) => joinPath(root, name)),
    files,
  );
  return path === undefined ? undefined : { path };
}

export function submodule(path: string, name: string, files: Files): string | undefined {
  return /(^|\/)__init__\.pyi?$/.test(path) ? moduleAt([joinPath(folderOf(path), name)], files) : undefined;
}

/** A folder without `__init__.py` is a package too, if nothing else has its name. It is named by the file it lacks. */
function moduleAt(stems: string[], files: Files): string | undefined {
  for (const stem of stems) {
    const form = FORMS.find((ending) => files.has(stem + ending));
    if (form) return stem + form;
  }
  const folder = stems.find((stem) => stem === "" || files.hasFolder(stem));
  return folder === undefined ? undefined : joinPath(folder, INIT);
}

/** The likely `sys.path`: folders above the file that are not packages, then the tree's projects, each with its `src`. */
function importRoots(folder: string, files: Files): string[] {
  const above = foldersUpFrom(folder).filter((root) => root === "" || !files.has(`${root}/${INIT}`));
  const projects = [...files.named("pyproject.toml"), ...files.named("setup.py")].map(folderOf);
  const roots = [...above, ...projects.filter((root) => !files.has(joinPath(root, INIT)))];
  return [...new Set(roots)].flatMap((root) => [root, ...sourceFolders(root, files)]);
}

function sourceFolders(root: string, files: Files): string[] {
  return ["src", "lib"].map((name) => joinPath(root, name)).filter((folder) => files.hasFolder(folder));
}
