/** One hunk, as a search and its replacement. Its counts are ignored, since models rarely get them right. */
export interface Hunk {
  search: string[];
  replace: string[];
  /** Where the hunk says that it starts. It only chooses among equal matches. */
  line?: number;
  /** Set when the hunk adds or removes the newline at the end of the file. */
  finalNewline?: boolean;
  /** `apply_patch` numbers no lines. Its hunks come in order, and may name lines above them or the end of the file. */
  order?: { below: string[]; atEnd: boolean };
}

export interface FileDiff {
  name: string | undefined;
  action: "change" | "create" | "delete";
  hunks: Hunk[];
  movedTo?: string;
}

const HUNK_START = /^@@(?: -(\d+)|.*@@|\s*$)/;

/** `info` is the fence's language, or undefined for text outside a fence. */
export function isDiff(lines: readonly string[], info: string | undefined): boolean {
  if (/^(u?diff|patch)\b/i.test(info ?? "")) return true;
  const starts = (at: number) => isFileHeader(lines, at) || isRename(lines, at) || HUNK_START.test(lines[at] ?? "");
  // Code may quote a diff, so a fence in a language must start as one.
  const first = lines.findIndex((line) => !/^(diff |index |similarity |(new|deleted) file |\s*$)/.test(line));
  return !info ? lines.some((_, at) => starts(at)) : starts(first);
}

export function readDiff(lines: readonly string[]): FileDiff[] {
  const files: FileDiff[] = [];
  const bodies: { file: FileDiff; header: string; lines: string[] }[] = [];
  const isBare = !lines.some((line) => HUNK_START.test(line));
  let file: FileDiff = { name: undefined, action: "change", hunks: [] };
  let body: string[] | undefined;
  const startHunk = (header: string) => {
    body = [];
    bodies.push({ file, header, lines: body });
    if (!files.includes(file)) files.push(file);
  };

  if (isBare && !lines.some((_, at) => isFileHeader(lines, at) || isRename(lines, at))) startHunk("");
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (isRename(lines, at)) {
      const [name, movedTo] = [line, lines[++at] ?? ""].map((header) => nameOf(header.replace(/^rename \w+ /, "")));
      file = { name, action: "change", hunks: [], movedTo: movedTo ?? "" };
      files.push(file);
      body = undefined;
    } else if (isFileHeader(lines, at)) {
      const named = fileOf(line, lines[++at] ?? "");
      if (named.name !== file.movedTo) {
        file = named;
        files.push(file);
      }
      body = undefined;
      if (isBare) startHunk("");
    } else if (HUNK_START.test(line)) startHunk(line);
    else if (line.startsWith("diff ")) body = undefined;
    else body?.push(line);
  }
  for (const hunk of bodies) hunk.file.hunks.push(hunkOf(hunk.header, hunk.lines));
  return files;
}

function isFileHeader(lines: readonly string[], at: number): boolean {
  return /^--- \S/.test(lines[at] ?? "") && /^\+\+\+ \S/.test(lines[at + 1] ?? "");
}

function isRename(lines: readonly string[], at: number): boolean {
  return /^rename from \S/.test(lines[at] ?? "") && /^rename to \S/.test(lines[at + 1] ?? "");
}

function fileOf(oldHeader: string, newHeader: string): FileDiff {
  const [from, to] = [nameOf(oldHeader.slice(4)), nameOf(newHeader.slice(4))];
  const prefixed = /^(a\/|\/dev\/null$)/.test(from) && /^([ab]\/|\/dev\/null$)/.test(to);
  const name = (to === "/dev/null" ? from : to).slice(prefixed ? 2 : 0);
  if (to === "/dev/null") return { name, action: "delete", hunks: [] };
  return { name, action: from === "/dev/null" ? "create" : "change", hunks: [] };
}

/** Git puts an unusual name in quotes, with its bytes in octal. */
function nameOf(header: string): string {
  const name = header.split("\t")[0]?.trim() ?? "";
  if (!/^".*"$/.test(name)) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : code,
    );
  return Buffer.from(bytes, "latin1").toString();
}

export function hunkOf(header: string, body: readonly string[]): Hunk {
  const hunk: Hunk = { search: [], replace: [] };
  const start = HUNK_START.exec(header)?.[1];
  if (start) hunk.line = Number(start);
  // After the last marked line come blank lines or prose. Before it, an unmarked line is context that lost its space.
  const lines = body.slice(0, body.findLastIndex((line) => /^[ +\\-]/.test(line)) + 1);
  for (const [index, line] of lines.entries()) {
    if (line.startsWith("\\")) {
      const side = lines[index - 1]?.[0];
      if (side === "+" || side === "-") hunk.finalNewline = side === "-";
      continue;
    }
    const text = /^[ +-]/.test(line) ? line.slice(1) : line;
    if (!line.startsWith("+")) hunk.search.push(text);
    if (!line.startsWith("-")) hunk.replace.push(text);
  }
  return hunk;
}
