// How the CPU time of one edit grows with the length of its file, for each language and each form of edit.
// Usage: node bench/growth.mjs [EXTENSION…] [FORM…] [--functions N]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { formatPatch } from "../dist/edit/patch.js";
import { proposeEdit } from "../dist/edit/propose.js";
import { proposeRename } from "../dist/edit/rename.js";
import { proposeRequest } from "../dist/edit/request.js";
import { openGraph } from "../dist/graph/graph.js";
import { LANGUAGES } from "./growth-index/shapes.mjs";
import { scratchFolder } from "./support/cache.mjs";
import { printHardware, printTable, verdict } from "./support/report.mjs";

const options = { functions: { type: "string", default: "13000" } };
const { values: flags, positionals: wanted } = parseArgs({ options, allowPositionals: true });
const [SMALL, LARGE] = [Math.round(flags.functions / 4), Number(flags.functions)];
/** Four times the functions take four times as long if growth is linear, and sixteen times if it is quadratic. */
const MOST_GROWTH = 8;
/** Below this, the ratio is mostly noise. */
const NEGLIGIBLE_SECONDS = 0.5;

/** Each form is given one file. `one` is its middle function, and `changed` makes code call something else. */
const FORMS = {
  symbol: ({ graph, name, one }) => proposeRequest(graph, { kind: "rewrite", target: name, code: changed(one) }),
  fence: ({ graph, path, one }) => proposeEdit(graph, `edit ${path}\n\`\`\`\n${changed(one)}\`\`\``),
  many: ({ graph, path, tenth }) => proposeRequest(graph, { kind: "rewrite", target: path, code: changed(tenth) }),
  whole: ({ graph, path, text }) => proposeRequest(graph, { kind: "rewrite", target: path, code: changed(text) }),
  block: ({ graph, path, name }) =>
    proposeEdit(graph, `${path}\n<<<<<<< SEARCH\n${name}\n=======\nother\n>>>>>>> REPLACE`),
  patch: ({ graph, path, one }) => {
    const hunk = one.replace(/^(?=.)/gm, "-") + changed(one).replace(/^(?=.)/gm, "+");
    return proposeRequest(graph, { kind: "patch", patch: `--- a/${path}\n+++ b/${path}\n@@\n${hunk}` });
  },
  all: ({ graph, path }) =>
    proposeRequest(graph, { kind: "replace", path, edits: [{ oldText: "base", newText: "other", all: true }] }),
  write: ({ graph, path, text }) => proposeRequest(graph, { kind: "write", path, content: changed(text) }),
  rename: ({ graph }) => proposeRename(graph, graph.symbolsNamed("base")[0], "other", {}),
};

/** Only calls are indented and start their line. */
const changed = (code) => code.replace(/^( +)base/gm, "$1other");

function fileOf(extension, count) {
  const language = LANGUAGES[extension];
  const define = language.function ?? language.method;
  const functions = Array.from({ length: count }, (_, n) => define(`f${n}`, `  ${language.statement("base(a)")}`));
  const code = define("base", "") + functions.join("");
  const text = language.function ? code : language.type("A", code.replace(/^(?=.)/gm, "  "));
  return {
    text: language.file?.(text) ?? text,
    name: `f${count >> 1}`,
    one: functions[count >> 1],
    tenth: functions.filter((_, n) => n % 10 === 5).join(""),
  };
}

async function secondsOf(extension, count, forms) {
  const [root, path, file] = [scratchFolder(), `long.${extension}`, fileOf(extension, count)];
  writeFileSync(join(root, path), file.text);
  const graph = openGraph({ root });
  await graph.refresh();
  const seconds = [];
  for (const form of forms) {
    const start = process.cpuUsage();
    const proposal = await FORMS[form]({ graph, path, ...file });
    if (!proposal.ok) throw new Error(`${form} in ${extension}: ${proposal.error}`);
    formatPatch(proposal.changes);
    const { user, system } = process.cpuUsage(start);
    seconds.push((user + system) / 1e6);
  }
  graph.close();
  return seconds;
}

const chosen = (all) => (all.some((name) => wanted.includes(name)) ? all.filter((name) => wanted.includes(name)) : all);
const forms = chosen(Object.keys(FORMS));
const rows = [];
let misses = 0;
for (const extension of chosen(Object.keys(LANGUAGES))) {
  // The first file loads the grammar.
  await secondsOf(extension, 20, forms);
  const [small, large] = [await secondsOf(extension, SMALL, forms), await secondsOf(extension, LARGE, forms)];
  const cells = large.map((seconds, at) => {
    const isMiss = seconds > NEGLIGIBLE_SECONDS && seconds / small[at] > MOST_GROWTH;
    misses += Number(isMiss);
    const cell = `${seconds.toFixed(2)} ×${(seconds / small[at]).toFixed(1)}`;
    return isMiss ? `**${cell}**` : cell;
  });
  rows.push([extension, ...cells]);
  console.error(extension, cells.join(" | "));
}
printHardware();
console.log(`CPU seconds to propose an edit and show its diff among ${LARGE} functions, and the ratio to ${SMALL}.\n`);
printTable(["", ...forms], rows);
console.log(verdict(`No ratio above ${MOST_GROWTH} where it takes over ${NEGLIGIBLE_SECONDS} s`, misses === 0));
process.exitCode = Number(misses > 0);
