import { fixedPrompt } from "../../dist/agent/prompts.js";
import { fenced, paragraphs } from "../../dist/context/wording.js";
import { askAbout, REWRITE_INSTRUCTIONS } from "../../dist/repair/rewrite.js";
import { TOOLS } from "../../dist/tools/table.js";
import { seeded } from "../support/random.mjs";
import { SOURCES } from "./sources.mjs";

/** Short code keeps a reply to seconds on a CPU. */
const MOST_CHARACTERS = 280;
const REGION_LINES = 4;

const TASKS = {
  py: [
    (name) => `Make ${name} print "called" before anything else.`,
    (name) => `Make ${name} log a debug message with the logging module.`,
    (name) => `In ${name}, put the result in a variable called result before it is used.`,
    (name) => `Give ${name} a last parameter, verbose=False, and print "running" if it is true.`,
  ],
  ts: [
    (name) => `Make ${name} call console.log("called") before anything else.`,
    (name) => `In ${name}, put the result in a constant called result before it is used.`,
    (name) => `Give ${name} a last parameter, verbose = false, and log "running" if it is true.`,
  ],
  go: [
    (name) => `Make ${name} print "called" with fmt.Println before anything else.`,
    (name) => `In ${name}, put the result in a variable called result before it is used.`,
    (name) => `Make ${name} log its name with the log package.`,
  ],
};

const chat = (system, user) => [
  { role: "system", content: system },
  { role: "user", content: user },
];

const rewriting = (isRegion) => (piece) =>
  chat(REWRITE_INSTRUCTIONS, paragraphs(`Task: ${piece.task}`, askAbout(piece, piece.code, !isRegion)));

const ACTION_LINES = fixedPrompt({ tools: TOOLS, model: { window: 2048 }, settings: { protocol: "text" } }).system;

const shown = ({ task, path, name, startLine, endLine, code }) =>
  `Task: ${task}\n\n${path}::${name} (lines ${startLine}-${endLine}):\n${fenced(code, path)}`;

/** A step in the text encoding, with an example of the action. */
const acting = (example) => (piece) =>
  chat(ACTION_LINES, paragraphs(shown(piece), `Reply with your next actions, such as:\n${example(piece)}`));

/** The messages that ask for each form of edit. No run asks for a diff, so that prompt is the benchmark's own. */
export const FORMS = {
  rewrite: rewriting(false),
  region: rewriting(true),
  "edit-symbol": acting(({ path, name }) => `edit ${path}::${name}\n${fenced("the new code")}`),
  "search-replace": acting(
    ({ path, code }) =>
      `edit ${path}\n${fenced(`<<<<<<< SEARCH\n${code.split("\n")[0]}\n=======\nthe new lines\n>>>>>>> REPLACE`)}`,
  ),
  diff: (piece) => chat("Reply with a unified diff and nothing else.", paragraphs(shown(piece), "Write the diff.")),
};

/** The piece of code and the task for an id. They depend on nothing else, so a collection can be resumed. */
export function pieceFor(sources, id, form) {
  const { pick, below } = seeded(id);
  const source = pick(Object.keys(SOURCES));
  const { graph, paths, textOf } = sources.get(source);
  const symbols = paths.flatMap((path) => graph.symbolsIn(path)).filter(({ kind }) => /function|method/.test(kind));
  for (;;) {
    const { path, name, startLine, endLine } = pick(symbols);
    const length = endLine - startLine + 1;
    if (length < (form === "region" ? 2 * REGION_LINES : 3)) continue;
    const from = form === "region" ? startLine + 1 + below(length - REGION_LINES) : startLine;
    const to = form === "region" ? from + REGION_LINES - 1 : endLine;
    const lines = textOf(path)
      .split("\n")
      .slice(from - 1, to);
    const code = lines.join("\n");
    if (code.length > MOST_CHARACTERS) continue;
    const [, variable] = /^\s*(?:const |let )?([a-z]\w+) :?= /m.exec(code) ?? [];
    if (form === "region" && !(variable && lines[0].trim() && lines.at(-1).trim())) continue;
    const task =
      form === "region" ? `Print ${variable} right after it is set.` : pick(TASKS[path.split(".").at(-1)])(name);
    return { source, path, name, startLine: from, endLine: to, task, code };
  }
}
