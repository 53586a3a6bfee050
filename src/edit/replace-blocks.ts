import { conflictsIn } from "./conflicts.js";
import { checkPartCount } from "./limits.js";
import { Refusal } from "./proposal.js";

export const SEARCH_START = /^\s*[<-]{3,} ?SEARCH\b/;
export const REPLACE_END = /^\s*[>+]{3,} ?REPLACE\b/;
const DIVIDER = /^\s*={5,9}\s*$/;

export interface ReplaceBlock {
  /** The lines between the block before and this one, where a file name may stand. */
  lead: string[];
  search: string[];
  replace: string[];
}

/** The SEARCH/REPLACE blocks among some lines, and the lines after the last. */
export function readReplaceBlocks(lines: readonly string[]): { blocks: ReplaceBlock[]; rest: string[] } {
  const blocks: ReplaceBlock[] = [];
  let rest = [...lines];
  for (;;) {
    const start = rest.findIndex((line) => SEARCH_START.test(line));
    if (start < 0) return { blocks, rest };
    const end = rest.findIndex((line, index) => index > start && REPLACE_END.test(line));
    const body = rest.slice(start + 1, end);
    if (end < 0 || body.some((line) => SEARCH_START.test(line))) {
      throw new Refusal("cut-off", "A SEARCH block has no `>>>>>>> REPLACE` line to end it, so nothing was applied.");
    }
    const divider = dividerOf(body);
    blocks.push({ lead: rest.slice(0, start), search: body.slice(0, divider), replace: body.slice(divider + 1) });
    rest = rest.slice(end + 1);
    checkPartCount(blocks.length);
  }
}

function dividerOf(body: readonly string[]): number {
  // A merge conflict that the block quotes has a divider of its own. Half of one has none.
  const all = body.flatMap((line, index) => (DIVIDER.test(line) ? [index] : []));
  const quoted = new Set(conflictsIn(body).map(({ divider }) => divider));
  const dividers = all.length > 1 ? all.filter((index) => !quoted.has(index)) : all;
  // The others may be the underlines of headings.
  const exact = dividers.filter((index) => body[index] === "=======");
  const [divider, other] = dividers.length > 1 ? exact : dividers;
  if (divider !== undefined && other === undefined) return divider;
  throw new Refusal(
    "ambiguous",
    "A SEARCH/REPLACE block needs exactly one `=======` line, between the old and new text.",
  );
}
