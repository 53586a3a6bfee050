import { type FileSymbol, moduleSymbol, oneLine } from "./facts.js";

/** A section must fit a small window with room to spare. */
const MAX_LINES = 60;
const MAX_CHARACTERS = 3000;
const MAX_TITLE = 80;

interface Heading {
  /** Counted from 0. */
  line: number;
  title: string;
}

/** The module, then sections that do not overlap: one for each heading, cut further where it runs long. */
export function sectionsOf(path: string, text: string): FileSymbol[] {
  const module = moduleSymbol(path, text);
  const lines = text.split("\n", module.endLine);
  const headings = headingsOf(path, lines);
  if (headings[0]?.line !== 0) headings.unshift({ line: 0, title: "" });

  const symbols = [module];
  for (const [index, { line, title }] of headings.entries()) {
    const end = headings[index + 1]?.line ?? lines.length;
    for (const [part, [from, to]] of partsOf(lines, line, end).entries()) {
      const continued = part === 0 ? title : `${title} (${part + 1})`;
      const name = title === "" ? `lines ${from + 1}-${to}` : continued;
      const signature = oneLine(lines[from] ?? "").slice(0, MAX_TITLE);
      symbols.push({
        path,
        name,
        lastName: name,
        kind: "section",
        signature,
        startLine: from + 1,
        endLine: to,
        parent: 0,
      });
    }
  }
  return symbols;
}

const isBlank = (line: string | undefined) => !line || line.trim() === "";

/** Ranges of bounded size, without blank lines at either end, cut at a blank line where there is a late one. */
function partsOf(lines: string[], start: number, end: number): [from: number, to: number][] {
  const parts: [number, number][] = [];
  for (let from = start; from < end; ) {
    if (isBlank(lines[from])) {
      from++;
      continue;
    }
    let to = from;
    let lastBlank = from;
    for (let size = 0; to < end && to - from < MAX_LINES && size < MAX_CHARACTERS; to++) {
      size += lines[to]?.length ?? 0;
      if (isBlank(lines[to])) lastBlank = to;
    }
    if (to < end && lastBlank - from > (to - from) / 2) to = lastBlank;
    while (isBlank(lines[to - 1])) to--;
    parts.push([from, to]);
    from = to;
  }
  return parts;
}

function headingsOf(path: string, lines: string[]): Heading[] {
  const markdown = /\.(md|mdx|markdown)$/i.test(path);
  if (!markdown && !/\.(rst|txt)$/i.test(path)) return [];
  const headings: Heading[] = [];
  const frontMatterEnd =
    markdown && lines[0]?.trim() === "---" ? lines.findIndex((text, line) => line > 0 && text.trim() === "---") : -1;
  let fence: string | undefined;
  for (let line = frontMatterEnd + 1; line < lines.length; line++) {
    const text = lines[line] ?? "";
    const marker = markdown ? /^\s*(`{3,}|~{3,})/.exec(text)?.[1] : undefined;
    if (fence !== undefined) {
      if (marker?.startsWith(fence) && text.trim() === marker) fence = undefined;
    } else if (marker) {
      fence = marker;
    } else {
      const title = (markdown ? hashTitle(text) : undefined) ?? underlinedTitle(text, lines[line + 1]);
      if (title) headings.push({ line, title: oneLine(title).slice(0, MAX_TITLE) });
    }
  }
  return headings;
}

function hashTitle(line: string): string | undefined {
  return /^ {0,3}#{1,6}[ \t](.*)/.exec(line)?.[1]?.trim().replace(/ #+$/, "");
}

function underlinedTitle(line: string, next = ""): string | undefined {
  return /^([=\-~^])\1{2,}\s*$/.test(next) && /^[^\s|>*-]/.test(line) && /\p{L}/u.test(line) ? line : undefined;
}
