import { groupBy, type Part } from "./part.js";
import type { SurveyedFile } from "./survey.js";

/** Tests and documents can outnumber the code many times over, and say less about its shape. */
const OTHER_FILE_WEIGHT = 0.05;
/** How many of the root's folders are named before anything inside one. */
const FIRST_FOLDERS = 4;
/** A folder's line starts with its path, which is not worth paying for fewer entries than this. */
const SHOWN_TOGETHER = 3;
/** Breadth before depth: each level down counts for this much of the one above. */
const DEPTH_DECAY = 0.3;

/** A file, or a folder, whose name ends in `/`. A folder that holds only a folder is joined with it. */
interface Entry {
  parent: string;
  name: string;
  /** How many entries its parent has, itself included. */
  siblings: number;
  weight: number;
}

/** The tree, unfolded where most code is and where it is most relied on. */
export function foldersPart(files: SurveyedFile[]): Part {
  const all = entriesIn("", files).sort((a, b) => b.weight - a.weight);
  const first = all.filter(({ parent, name }) => parent === "" && name.endsWith("/")).slice(0, FIRST_FOLDERS);
  const entries = [...new Set([...first, ...all])];
  return {
    title: `Layout (${files.length} ${files.length === 1 ? "file" : "files"})`,
    size: entries.length,
    lines: (count) =>
      groupBy(entries.slice(0, count), ({ parent }) => parent)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([parent, shown]) => {
          const hidden = (shown[0]?.siblings ?? 0) - shown.length;
          return `${parent || "./"}: ${shown.map(({ name }) => name).join(" ")}${hidden > 0 ? ` +${hidden}` : ""}`;
        }),
  };
}

/** A folder comes before its entries and weighs more, so sorting by weight never shows an orphan. */
function entriesIn(parent: string, files: SurveyedFile[], scale = 1): Entry[] {
  const children = childrenOf(parent, files)
    .map(([child, inside]) => ({ path: joined(parent + child, inside), inside, weight: scale * weightOf(inside) }))
    .sort((a, b) => b.weight - a.weight);
  return children.flatMap(({ path, inside, weight }, at) => [
    {
      parent,
      name: path.slice(parent.length),
      siblings: children.length,
      weight: at < SHOWN_TOGETHER ? (children[0]?.weight ?? weight) : weight,
    },
    ...(path.endsWith("/") ? entriesIn(path, inside, scale * DEPTH_DECAY) : []),
  ]);
}

function childrenOf(folder: string, files: SurveyedFile[]) {
  return groupBy(files, ({ path }) => path.slice(folder.length, path.indexOf("/", folder.length) + 1 || undefined));
}

function joined(path: string, files: SurveyedFile[]): string {
  const [only, second] = path.endsWith("/") ? childrenOf(path, files) : [];
  return only && !second ? joined(path + only[0], files) : path;
}

function weightOf(files: SurveyedFile[]): number {
  const weights = files.map(({ role, symbolCount, reliance }) =>
    role === "code" ? Math.sqrt(reliance.reduce((sum, [, score]) => sum + score, symbolCount)) : OTHER_FILE_WEIGHT,
  );
  return weights.reduce((sum, weight) => sum + weight, 0);
}
