import type { Graph } from "../../graph/graph.js";
import { folderOf } from "../../graph/languages/folders.js";
import { symbolLabel } from "../../graph/symbol.js";
import type { Package } from "./packages.js";
import { brief, listPart, type Part } from "./part.js";
import type { SurveyedFile } from "./survey.js";

const ENTRY_LENGTH = 120;
/** Files that a runtime or a framework starts, wherever they are. */
const STARTED = /(^|\/)(__main__\.py|manage\.py|Program\.cs)$/;
/** Names that mean an entry point only at the top of a package or a service. */
const CONVENTIONAL = /^(.*?)(?:(?:^|\/)(?:src|lib))?(?:^|\/)(?:main|index|app|server|cli|lib|wsgi|asgi)\.\w+$/;

/** What the manifests declare, then `main` functions, then what convention suggests. */
export function entryPointsPart(graph: Graph, files: SurveyedFile[], packages: Package[]): Part {
  const code = new Set(files.filter(({ role }) => role === "code").map(({ path }) => path));
  const declared = packages.flatMap(({ path, entries = [] }) => {
    const where = folderOf(path) === "" ? "" : ` (in ${folderOf(path)}/)`;
    return entries.map(([name, target]) => brief(`${name}${where}: ${target}`, ENTRY_LENGTH));
  });
  const mains = ["main", "Main"]
    .flatMap((name) => graph.symbolsNamed(name))
    .filter(
      ({ path, kind }) => code.has(path) && (kind === "function" || (kind === "method" && /\.(java|cs)$/.test(path))),
    );

  const tops = new Set(["", ...packages.map(({ path }) => folderOf(path))]);
  const isAtTop = (path: string) => {
    const folder = CONVENTIONAL.exec(path)?.[1];
    return folder !== undefined && (tops.has(folder) || (!folder.includes("/") && !path.includes("/index.")));
  };
  const conventional = [...code].filter(
    (path) => (STARTED.test(path) || isAtTop(path)) && !mains.some((main) => main.path === path),
  );
  return listPart("Entry points", [...new Set([...declared, ...mains.map(symbolLabel), ...conventional])]);
}
