import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parentPort, workerData as root } from "node:worker_threads";
import { Refusal } from "../../dist/edit/proposal.js";
import { proposeEdit } from "../../dist/edit/propose.js";
import { openGraph } from "../../dist/graph/graph.js";
import { hasSaidEnough, readActions } from "../../dist/tools/action-lines.js";
import { FILES } from "./files.mjs";

for (const [path, { lead = "", head, code, tail }] of Object.entries(FILES)) {
  writeFileSync(join(root, path), lead + [head, code, tail].join("\n"));
}
const graph = openGraph({ root });
await graph.refresh();

async function outcomeOf({ path, aim, text }) {
  hasSaidEnough(`${text}\n`);
  try {
    readActions(text);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  const [file, , symbol] = graph.symbolsIn(path);
  const region = { path, startLine: symbol.startLine + 1, endLine: symbol.startLine + 1 };
  const proposal = await proposeEdit(graph, text, { target: { symbol, region, file }[aim] });
  if (!proposal.ok) return "refused";
  const change = proposal.changes.find((one) => one.path === path);
  if (!change) return "applied";
  const after = change.after?.toString();
  const { head, tail } = FILES[path];
  // A reply that names a file or quotes a search may well mean another place.
  const isConfined = ["symbol", "region"].includes(aim) && !/a\.(py|ts|go)|SEARCH|@@|```u?diff/.test(text);
  return isConfined && !(after?.includes(head) && after.includes(tail)) ? "touched other code" : "applied";
}

parentPort.on("message", (input) =>
  outcomeOf(input).then(
    (outcome) => parentPort.postMessage({ outcome }),
    (error) => parentPort.postMessage({ outcome: "crash", detail: error.stack.split("\n", 3).join(" ") }),
  ),
);
parentPort.postMessage("ready");
