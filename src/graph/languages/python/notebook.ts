import { CELL_MARKER } from "../../../workspace/notebook.js";
import { blank, type Language } from "../language.js";
import { withShortCommentRuns } from "./comments.js";
import { python } from "./python.js";

/** `%%time` and its kin run the rest of the cell as Python. After any other cell magic it is another language. */
const FOREIGN_CELL = /^\s*%%(?!(time|timeit|capture|prun|debug|px|python3?)\b)/;
/** A magic whose argument is a Python statement. */
const TIMING = /^(\s*)%(?:time|timeit|prun)(?:\s+-\w+(?:\s+\d+)?)*\s+(?=\S)/;
/** `%magic`, `!command`, `name = !command`, `?name` and `name?`. It captures what comes before IPython's part. */
const ESCAPE = /^(\s*(?:[\w, ]+=\s*)?)(?=%{1,2}[A-Za-z]|![^=]|\?\??\w|[\w.]+\?\??\s*$)/;
const STRING_OR_COMMENT = /#.*|(["'])(?:\\.|(?!\1)[^\\])*\1/g;

/** A notebook's script, without what is not Python: the other cells, and IPython's own syntax. */
function prepare(script: string): string {
  let isPython = true;
  let isContinued = false;
  let brackets = 0;
  const lines = script.split("\n").map((line) => {
    const marker = CELL_MARKER.exec(line);
    if (marker) [isPython, isContinued, brackets] = [marker[2] === undefined, false, 0];
    isPython &&= !FOREIGN_CELL.test(line);
    if (marker || !isPython) return blank(line);
    // In brackets, a line may start with the operator `%`.
    const code = isContinued ? blank(line) : brackets > 0 ? line : withoutEscape(line);
    isContinued = code !== line && line.endsWith("\\");
    for (const bracket of code.replace(STRING_OR_COMMENT, "").match(/[()[\]{}]/g) ?? [])
      brackets = Math.max(0, brackets + ("([{".includes(bracket) ? 1 : -1));
    return code;
  });
  return withShortCommentRuns(lines.join("\n"));
}

/** A `0` stands in for the escape, which may be all that its block holds. */
function withoutEscape(line: string): string {
  const [timing, indent = ""] = TIMING.exec(line) ?? [];
  if (timing) return `${indent}0;`.padEnd(timing.length) + line.slice(timing.length);
  const before = ESCAPE.exec(line)?.[1];
  return before === undefined ? line : `${before}0`.padEnd(line.length);
}

export const notebook: Language = { ...python, prepare };
