import { clip, Refusal } from "./proposal.js";
import { isBlank } from "./source.js";
import { type FileDiff, type Hunk, hunkOf } from "./unified-diff.js";

// The format of the `apply_patch` tool that gpt-oss and Codex know.

const BEGIN = /\*\*\* Begin Patch\s*$/;
const END = /^\*\*\* End Patch\b/;
const SECTION = /^\*\*\* (Add|Update|Delete) File:\s*(.*\S)/;
const MOVE = /^\*\*\* Move to:\s*(.*\S)/;
const END_OF_FILE = /^\*\*\* End of File\s*$/;
/** Models that know unified diffs better number their hunks. */
const HUNK_START = /^@@(?: -(\d+)\S* \+\S+ @@| ?@@)? ?(.*)/;

export function isApplyPatch(lines: readonly string[]): boolean {
  return lines.some((line) => SECTION.test(line));
}

export function readApplyPatch(lines: readonly string[]): FileDiff[] {
  const end = lines.findIndex((line) => END.test(line));
  if (end < 0 && lines.some((line) => BEGIN.test(line))) {
    throw new Refusal("cut-off", "The patch has no `*** End Patch` line to end it, so nothing was applied.");
  }
  const body = lines.slice(0, end < 0 ? undefined : end);
  const starts = [...body.keys()].filter((at) => SECTION.test(body[at] ?? ""));
  const files = starts.map((start, index) => readSection(body.slice(start, starts[index + 1])));
  const rest = end < 0 ? [] : lines.slice(end + 1);
  return isApplyPatch(rest) ? [...files, ...readApplyPatch(rest)] : files;
}

function readSection([header = "", ...rest]: readonly string[]): FileDiff {
  const [, verb, name = ""] = SECTION.exec(header) ?? [];
  if (verb === "Delete") return { name, action: "delete", hunks: [] };
  const body = rest.slice(0, rest.findLastIndex((line) => line !== "") + 1);
  if (verb === "Add") return { name, action: "create", hunks: [{ search: [], replace: addedLines(name, body) }] };
  const movedTo = MOVE.exec(body[0] ?? "")?.[1];
  const hunks = readHunks(body.slice(movedTo === undefined ? 0 : 1));
  return { name, action: "change", hunks, ...(movedTo !== undefined && { movedTo }) };
}

function addedLines(name: string, body: readonly string[]): string[] {
  const lines = body.filter((line, at) => !END_OF_FILE.test(line) && !(at === 0 && HUNK_START.test(line)));
  const unmarked = lines.find((line) => !line.startsWith("+") && !isBlank(line));
  if (unmarked === undefined) return lines.map((line) => line.slice(1));
  throw new Refusal("no-edit", `Each line of the new file ${name} must start with +, unlike: ${clip(unmarked)}`);
}

/** Several `@@` lines in a row narrow the place down: first the class, then the method. */
function readHunks(body: readonly string[]): Hunk[] {
  const parts: { header: string; below: string[]; lines: string[]; atEnd: boolean }[] = [];
  for (const line of body) {
    const start = HUNK_START.exec(line);
    let part = parts.at(-1);
    if (!part || (start && part.lines.length > 0)) {
      part = { header: line, below: [], lines: [], atEnd: false };
      parts.push(part);
    }
    if (END_OF_FILE.test(line)) part.atEnd = true;
    else if (!start) part.lines.push(line);
    else if (start[2]?.trim()) part.below.push(start[2].trim());
  }
  return parts
    .map(({ header, below, lines, atEnd }) => ({ ...hunkOf(header, lines), order: { below, atEnd } }))
    .filter(({ search, replace }) => search.length + replace.length > 0);
}
