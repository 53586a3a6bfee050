import { baseNameOf, folderOf, foldersUpFrom, joinPath } from "../folders.js";
import type { Files, ModuleTarget } from "../language.js";

/**
 * The specifier is as written, with its quotes or angle brackets. The build's include folders are not known, so a
 * header that is not beside the file is the one nearest to it whose path ends in the same way.
 */
export function resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined {
  const name = specifier.slice(1, -1);
  const isQuoted = specifier.startsWith('"');
  if (isQuoted && files.has(joinPath(folder, name))) return { path: joinPath(folder, name) };
  // `<string.h>` is the system's, even if some folder has a file of that name.
  const ending = isQuoted || name.includes("/") ? `/${name}` : `/include/${name}`;
  const candidates = files.named(baseNameOf(name)).filter((path) => `/${path}`.endsWith(ending));
  for (const above of foldersUpFrom(folder)) {
    const [path, rival] = candidates.filter((each) => foldersUpFrom(folderOf(each)).includes(above));
    if (path) return rival ? undefined : { path };
  }
  return undefined;
}
