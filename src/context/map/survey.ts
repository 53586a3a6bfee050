import type { Graph, IndexedFile } from "../../graph/graph.js";
import { entryFor } from "../../graph/languages/table.js";
import { isTestPath } from "../../graph/test-paths.js";

const ASIDE = /(^|\/)(docs?|examples?|samples?|fixtures|vendor|third[_-]party|migrations\/\d[^/]*)(\/|$)/;

export interface SurveyedFile extends IndexedFile {
  /** `code` is the project's own source. An `aside` is a test, an example or a copy of someone else's code. */
  role: "code" | "aside" | "text";
  /** How much the tree relies on each of the file's symbols that other files use, by id. */
  reliance: [id: number, score: number][];
}

export function isAside(path: string): boolean {
  return isTestPath(path) || ASIDE.test(path);
}

export function surveyFiles(graph: Graph): SurveyedFile[] {
  const files = graph.files().map((file): SurveyedFile => {
    const role = isAside(file.path) ? "aside" : entryFor(file.path) ? "code" : "text";
    return { ...file, role, reliance: [] };
  });
  const withRole = (role: SurveyedFile["role"]) => files.filter((file) => file.role === role);
  const [inCode, inAsides] = [graph.usersAmong(withRole("code")), graph.usersAmong(withRole("aside"))];
  for (const file of withRole("code")) {
    for (let id = file.firstSymbolId + 1; id < file.firstSymbolId + file.symbolCount; id++) {
      // Tests and examples show what a library's users call, but there can be hundreds that say the same.
      const score = (inCode.get(id) ?? 0) + 2 * Math.sqrt(inAsides.get(id) ?? 0) - Number(inAsides.has(id));
      if (score > 0) file.reliance.push([id, score]);
    }
  }
  return files;
}
