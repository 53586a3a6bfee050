import { importSpans } from "../graph/parse.js";
import { CELL_MARKER } from "../workspace/notebook.js";
import type { Draft } from "./draft.js";
import { indentOf } from "./indent.js";
import { statementsOf } from "./python-layout.js";
import { commentLines, isPython, scanLines } from "./scan.js";
import { isBlank, linesOf, type Splice, spliced, toText, wordsOf } from "./source.js";

/** An import of several names: `from a import b, c`, `import { b, c } from "a"`, `use a::{b, c};`, Go's `import (…)`. */
interface NameList {
  head: string;
  items: string[];
  tail: string;
}

interface Import {
  startLine: number;
  endLine: number;
  lines: string[];
}

const LISTS = [
  /^(from \S+ import )\(?([^()]*)\)?()$/,
  /^([^{]*\{\s*)([^{}]*?)(\s*\}[^{}]*)$/,
  /^(import ?\(\s*)([^()]*?)(\s*\))$/,
];
const GO_LIST = /^import ?\(/;
/** What must stay above the imports: a docstring, a directive, a package line or an include guard. */
const PREAMBLE =
  /^(<script\b.*>|---|[ru]?"";?|<\?php|declare\(.*|(package|namespace) [^{]*|#\s*(pragma|ifndef|define)\b.*|#!.*)$/i;

/** Adds what the file lacks of an import. A name that the file defines itself is never imported over. */
export async function addImport(draft: Draft, lines: readonly string[], defined: ReadonlySet<string>): Promise<void> {
  const { path, source } = draft;
  if (lines.length === 1 && source.lines.includes(lines[0] ?? "")) return;
  const existing = (await importSpans(path, toText(source)))
    .map((span) => ({ ...span, lines: linesOf(source.lines, span) }))
    .filter((found) => indentOf(found.lines[0]) === "");
  if (existing.some((found) => normalised(found.lines) === normalised(lines))) return;

  const bound = new Set([...defined, ...existing.flatMap((found) => namesOf(path, found.lines))]);
  const list = listOf(path, lines);
  const missing = list?.items.filter((item) => !bound.has(nameOf(item))) ?? [];
  const names = namesOf(path, lines);
  if (names.length > 0 && names.every((name) => bound.has(name))) return;

  const shortened =
    list && missing.length < list.items.length ? textOf({ ...list, items: missing }).split("\n") : lines;
  const extension = list && existing.map((found) => extend(path, found, list, missing)).find((splice) => splice);
  draft.source = spliced(source, extension ?? insertion(draft, existing, shortened));
}

function normalised(lines: readonly string[]): string {
  return lines
    .join("")
    .replace(/\s+(#|\/\/).*|[\s;]/g, "")
    .replaceAll("'", '"');
}

function listOf(path: string, lines: readonly string[]): NameList | undefined {
  const comment = isPython(path) ? /\s*#.*|\\$/ : /\s+\/\/.*/;
  const text = lines.map((line) => line.replace(comment, "")).join("\n");
  const [, head, body = "", tail = ""] = LISTS.map((list) => list.exec(text)).find((match) => match) ?? [];
  const items = body.split(/[,\n]/).map((item) => item.trim());
  return head === undefined ? undefined : { head, items: items.filter((item) => item !== ""), tail };
}

function textOf({ head, items, tail }: NameList): string {
  return head + items.join(GO_LIST.test(head) ? "\n\t" : ", ") + tail;
}

function nameOf(item: string): string {
  return item.includes('"') ? item : ([...wordsOf([item])].at(-1) ?? item);
}

/** The names that an import binds, where a second binding would be an error or change their meaning. */
function namesOf(path: string, lines: readonly string[]): string[] {
  const single =
    /^(?:import|const|let|var) (?:\* as )?([\w$]+)(?: from | ?= ?|,\s*\{)|^import (".*")$| as (\w+);?$/.exec(
      lines[0] ?? "",
    );
  const listed = listOf(path, lines)?.items.map(nameOf) ?? [];
  return [...(single?.slice(1).filter((name) => name !== undefined) ?? []), ...listed].filter((name) => name !== "*");
}

/** Joins the names to an import of the same module: on its line, or at the top of its list. */
function extend(path: string, found: Import, wanted: NameList, missing: readonly string[]): Splice | undefined {
  const list = listOf(path, found.lines);
  const frame = ({ head, tail }: NameList) => normalised([head, tail]);
  if (!list || frame(list) !== frame(wanted) || [...list.items, ...missing].includes("*")) return undefined;
  const [first = "", second] = found.lines;
  if (second === undefined) {
    const merged = textOf({ ...list, items: [...list.items, ...missing] });
    return first === textOf(list) ? { start: found.startLine - 1, count: 1, lines: [merged] } : undefined;
  }
  if (!/[({]$/.test(first)) return undefined;
  const comma = GO_LIST.test(first) ? "" : ",";
  return { start: found.startLine, count: 0, lines: missing.map((item) => indentOf(second) + item + comma) };
}

/** After the imports at the top of the file. One further down may come too late for the code that needs the new one. */
function insertion({ path, source }: Draft, existing: readonly Import[], lines: readonly string[]): Splice {
  const scanned = scanLines(path, source.lines);
  const preamble = statementsOf(path, source.lines).filter(({ code }) => PREAMBLE.test(code));
  const codes = scanned.map(({ code }) => code);
  for (const { startLine, endLine } of existing) codes.fill("", startLine - 1, endLine);
  for (const { line, endLine } of preamble) codes.fill("", line - 1, endLine);
  const firstCode = codes.findIndex((code) => code !== "");
  const top = existing.filter((found) => firstCode < 0 || found.endLine <= firstCode);
  const mustLead = lines[0]?.startsWith("from __future__");
  const neighbour = mustLead ? top[0] && top[0].startLine - 1 : top.at(-1)?.endLine;
  if (neighbour !== undefined) return { start: neighbour, count: 0, lines };

  // A comment that touches the first code is about that code, unless it is one of the file's magic first lines.
  const comments = commentLines(path, source.lines);
  let start = firstCode < 0 ? source.lines.length : firstCode;
  while (
    comments[start - 1] &&
    !/^#!|coding[:=]|frozen_string|copyright|licen[cs]e/i.test(source.lines[start - 1] ?? "")
  )
    start--;
  const above = source.lines[start - 1] ?? "";
  const gap = isBlank(above) || CELL_MARKER.test(above) ? [] : [""];
  return { start, count: 0, lines: [...gap, ...lines, ...(isPython(path) ? ["", ""] : [""])] };
}
