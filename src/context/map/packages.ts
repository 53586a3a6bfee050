import { baseNameOf, folderOf } from "../../graph/languages/folders.js";
import { readText } from "../../workspace/files.js";
import type { Tree } from "../../workspace/tree.js";
import { MANIFESTS, type Manifest } from "./manifests.js";
import { brief, groupBy, type Part } from "./part.js";
import type { SurveyedFile } from "./survey.js";

const DESCRIPTION_LENGTH = 100;

export interface Package extends Manifest {
  /** Of its manifest. */
  path: string;
}

/** Outermost first. */
export async function findPackages(tree: Tree, files: SurveyedFile[]): Promise<Package[]> {
  const packages: Package[] = [];
  for (const { path, role } of files) {
    const [, read] = MANIFESTS.find(([fileName]) => fileName.test(baseNameOf(path))) ?? [];
    if (!read || role === "aside") continue;
    try {
      packages.push({ path, ...(await read(readText(tree, path) ?? "", baseNameOf(path))) });
    } catch {
      // A manifest that is being edited must not cost the user the rest of the map.
    }
  }
  return packages.sort((a, b) => a.path.split("/").length - b.path.split("/").length);
}

/** Every package is named before any is described. */
export function packagesPart(packages: Package[]): Part {
  const manifests = groupBy(
    packages.filter(({ name }) => name),
    ({ path, name }) => `${folderOf(path)}/${name}`,
  );
  const named = manifests.flatMap(([, same]) => same.find(({ description }) => description) ?? same.slice(0, 1));
  return {
    title: "Packages",
    size: 2 * named.length,
    lines: (count) =>
      named.slice(0, count).map(({ name = "", path, description }, at) => {
        const place = folderOf(path) === "" ? path : `${folderOf(path)}/`;
        const about = description && at < count - named.length ? `: ${brief(description, DESCRIPTION_LENGTH)}` : "";
        return `${brief(name, DESCRIPTION_LENGTH)} (${place})${about}`;
      }),
  };
}
