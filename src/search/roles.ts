import { languageOf } from "../graph/parse.js";
import { isTestPath } from "../graph/test-paths.js";

/** `text` is every file that is not code: documents, configuration, templates. */
export type Role = "source" | "test" | "text";

export function roleOf(path: string): Role {
  if (isTestPath(path)) return "test";
  return languageOf(path) ? "source" : "text";
}
