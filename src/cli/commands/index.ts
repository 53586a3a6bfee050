import type { Answer, Call } from "../command.js";
import { withFreshGraph } from "../fresh-graph.js";
import { counted, out, plain } from "../terminal.js";

const MOST_SKIPPED_SHOWN = 10;

export function index(call: Call): Promise<Answer> {
  return withFreshGraph(call, (_, report) => {
    const { files, symbols, edges, parsed, skipped } = report;
    const lines = [
      `${counted(files, "file")}, ${counted(symbols, "symbol")}, ${counted(edges, "edge")}; ${counted(parsed, "file")} parsed`,
      ...skipped.slice(0, MOST_SKIPPED_SHOWN).map(({ path, reason }) => out.dim(plain(`skipped ${path}: ${reason}`))),
    ];
    const more = skipped.length - MOST_SKIPPED_SHOWN;
    if (more > 0) lines.push(out.dim(`and ${more} more, which --json lists`));
    return { json: { files, symbols, edges, parsed, skipped }, text: lines.join("\n") };
  });
}
