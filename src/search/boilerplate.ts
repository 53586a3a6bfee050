import type { Graph } from "../graph/graph.js";
import { wordsOf } from "../graph/words.js";
import { readLines } from "../workspace/files.js";

/** Where GitHub and GitLab keep the forms that an issue starts from. */
const TEMPLATES = [".github/ISSUE_TEMPLATE", ".github/issue_template", ".gitlab/issue_templates", "ISSUE_TEMPLATE"];

const wording = (line: string) => wordsOf(line.replace(/^\W*\[[ xX]\]/, "")).join(" ");

/** Whether a line of a task comes from one of the tree's issue templates, and so says nothing of that task. */
export function boilerplateTest(graph: Graph): (line: string) => boolean {
  const lines = TEMPLATES.flatMap((start) => graph.pathsStarting(start)).flatMap((path) => readLines(graph.tree, path));
  // In a YAML form, the text follows a key such as `label:`.
  const known = new Set(lines.flatMap((line) => [line, line.slice(line.indexOf(":") + 1)].map(wording)));
  return (line) => known.has(wording(line));
}
