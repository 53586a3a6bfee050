/** A word of a shell command. Commands are rebuilt from `raw`, so the user's globs and variables keep their meaning. */
export interface Word {
  raw: string;
  /** With its quotes removed. */
  text: string;
}

/** A simple command, and the text around it. */
export interface Segment {
  before: string;
  words: Word[];
  after: string;
}

const TOKEN = /[ \t]*(?:(&&|\|\|?|[;\n]|\d*[<>]+&?)|((?:[^\s'"\\;&|<>()`]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+))/gy;

/** The simple commands in a command line. None if it has subshells, comments or the like, which are not safe to rewrite. */
export function segmentsOf(command: string): Segment[] {
  const line = command.trim();
  const segments: Segment[] = [];
  let open: Segment | undefined;
  let end = 0;
  for (const { 0: token, 2: raw, index } of line.matchAll(TOKEN)) {
    end = index + token.length;
    if (raw === undefined) {
      open = undefined;
      continue;
    }
    if (raw.startsWith("#")) return [];
    if (!open) {
      open = { before: line.slice(0, end - raw.length), words: [], after: "" };
      segments.push(open);
    }
    open.words.push({ raw, text: unquote(raw) });
    open.after = line.slice(end);
  }
  return end === line.length ? segments : [];
}

export function rawOf(words: Word[]): string[] {
  return words.map(({ raw }) => raw);
}

function unquote(raw: string): string {
  return raw.replace(
    /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/g,
    (_, escaped?: string, single?: string, double?: string) =>
      escaped ?? single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? "",
  );
}
