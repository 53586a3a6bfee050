import { folderOf, foldersUpFrom, joinPath } from "../folders.js";
import type { Files, ModuleTarget } from "../language.js";

/** A package is its folder. Dots would split a namespace's name. */
export const packageIn = (folder: string): string => `/${folder.replaceAll(".", "%2E")}`;

/** Before an import path or a package: the namespace that holds just the package, under the name that it declares. */
export const BY_NAME = "name:";

interface GoMod {
  name: string | undefined;
  /** The modules that are replaced by a folder. */
  replaced: [name: string, folder: string][];
}

function parseGoMod(text: string): GoMod {
  const replacements = text.matchAll(/^\s*(?:replace\s+)?"?([^\s"]+)"?(?:[ \t]+v\S+)?[ \t]+=>[ \t]+"?(\.[^\s"]*)/gm);
  return {
    name: /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1],
    replaced: [...replacements].map(([, name = "", folder = ""]) => [name, folder]),
  };
}

export function resolveModule(specifier: string, from: string, files: Files): ModuleTarget | undefined {
  const prefix = specifier.startsWith(BY_NAME) ? BY_NAME : "";
  const folder = folderOfPackage(specifier.slice(prefix.length), from, files);
  return folder === undefined ? undefined : { namespace: prefix + packageIn(folder) };
}

/** The module with the longest name wins. Among equals, a replacement does, and then the importer's own. */
function folderOfPackage(path: string, from: string, files: Files): string | undefined {
  const all = files.named("go.mod");
  const own = foldersUpFrom(from).find((folder) => all.includes(joinPath(folder, "go.mod")));
  const read = (folder: string) => files.read(joinPath(folder, "go.mod"), parseGoMod);
  const roots = [...(own === undefined ? [] : [own]), ...all.map(folderOf)];
  const replaced = own === undefined ? [] : (read(own)?.replaced ?? []);
  const [module] = [
    ...replaced.map(([name, folder]) => ({ name, root: joinPath(own ?? "", folder) })),
    ...roots.map((root) => ({ name: read(root)?.name ?? "", root })),
  ]
    .filter(({ name }) => `${path}/`.startsWith(`${name}/`))
    .sort((a, b) => b.name.length - a.name.length);
  if (module) return joinPath(module.root, `.${path.slice(module.name.length)}`);
  const vendored = joinPath(own ?? "", "vendor", path);
  return files.hasFolder(vendored) ? vendored : undefined;
}
