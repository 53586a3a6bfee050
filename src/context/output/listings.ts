import { runsOf } from "./repetition.js";

const PATH = /^[^\s:]*\/[^\s:/]+$/;
/** A line of `ls -l`: the kind and rights, links, owner, group, size, three words of date, and the name. */
const LONG = /^([-dl])[-rwxsStT]{9}\S* +\d+ +\S+ +\S+ +(\d+) +\S+ +\S+ +\S+ (.+)$/;

/** What `find` or `ls -l` printed, with each folder named once and with no rights or dates. Undefined for other output. */
export function showListing(lines: readonly string[]): string[] | undefined {
  if (lines.every((line) => PATH.test(line))) {
    return runsOf(lines, (path) => path.slice(0, path.lastIndexOf("/") + 1)).map(({ key, items }) =>
      items.length === 1 ? items.join() : `${key}: ${items.map((path) => path.slice(key.length)).join(" ")}`,
    );
  }
  if (lines.filter((line) => LONG.test(line)).length < lines.length - 2) return undefined;
  return lines.map((line) =>
    line.replace(LONG, (_, kind, size, name) => (kind === "d" ? `${name}/` : `${name} ${size}`)),
  );
}
