import { languageOf } from "../graph/parse.js";
import { CELL_MARKER, isNotebook } from "../workspace/notebook.js";

/** A line as a lexer sees it. This works on fragments and on broken code, where a parser does not. */
export interface ScannedLine {
  /** Without comments, trimmed, and with every string emptied to `""`. */
  code: string;
  /** The line starts inside a string, so its indentation is data. */
  inString: boolean;
  /** Brackets open at the start of the line. */
  depth: number;
}

const PYTHON_TOKEN = /#.*|("""|''')(?:\\[\s\S]|[^\\])*?(?:\1|\\?$)|(["'])(?:\\[\s\S]|(?!\2)[^\\\n])*\2/g;
const HASH_TOKEN = /#.*|(["'])(?:\\.|(?!\1)[^\\\n])*\1/g;
const SLASH_TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|("""|`)(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\.|(?!\2)[^\\\n])*\2/g;
/** A lone `'` starts a lifetime, and a string may have several lines. */
const RUST_TOKEN =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'/gu;
const DASH_TOKEN = /(?:--)?\[(=*)\[[\s\S]*?\]\1\]|--.*|(["'])(?:\\.|(?!\2)[^\\\n])*\2/g;
const QUOTED = /(["'`])(?:\\.|(?!\1)[^\\])*\1/g;
const IN_STRING = "\uE000";

export function isPython(path: string): boolean {
  return /\.py[iw]?$/.test(path) || isNotebook(path);
}

/** Computes something of a file's lines once: each definition in a fence asks about the same ones. */
export function oncePerFile<Value>(compute: (path: string, lines: readonly string[]) => Value): typeof compute {
  const known = new WeakMap<readonly string[], { path: string; value: Value }>();
  return (path, lines) => {
    const last = known.get(lines);
    if (last?.path === path) return last.value;
    const value = compute(path, lines);
    known.set(lines, { path, value });
    return value;
  };
}

export const scanLines = oncePerFile((path, lines): readonly ScannedLine[] => {
  if (lines.length === 0) return [];
  const text = lines.join("\n");
  const token = tokenOf(path);
  let depth = 0;
  return (token ? text.replace(token, mask) : text).split("\n").map((masked) => {
    const inString = masked.startsWith(IN_STRING);
    const line = { code: masked.slice(inString ? 1 : 0).trim(), inString, depth };
    for (const bracket of masked.match(/[()[\]{}]/g) ?? []) {
      depth = "([{".includes(bracket) ? depth + 1 : Math.max(0, depth - 1);
    }
    return line;
  });
});

function tokenOf(path: string): RegExp | undefined {
  if (isPython(path)) return PYTHON_TOKEN;
  const comment = languageOf(path)?.lineComment;
  if (comment === "#") return HASH_TOKEN;
  if (comment === "--") return DASH_TOKEN;
  if (path.endsWith(".rs")) return RUST_TOKEN;
  return comment === "//" ? SLASH_TOKEN : undefined;
}

function mask(token: string): string {
  const breaks = token.split("\n").length - 1;
  return /^[#/-]/.test(token) ? "\n".repeat(breaks) : `"${`\n${IN_STRING}`.repeat(breaks)}"`;
}

/** One line of any language without its closed strings. The code in a template stays. */
export function withoutQuoted(line: string): string {
  return line.replace(QUOTED, (quoted) =>
    quoted.startsWith("`") ? (quoted.match(/\$\{[^{}"'`]*/g)?.join("") ?? "") : "",
  );
}

/** Whether each line holds a comment and nothing else. A cell's marker is none: no code may go above it. */
export const commentLines = oncePerFile((path, lines): readonly boolean[] =>
  scanLines(path, lines).map(({ code, inString }, index) => {
    const line = lines[index] ?? "";
    return !code && !inString && line.trim() !== "" && !CELL_MARKER.test(line);
  }),
);

/** The index of the first line after any decorators, attributes and comments. */
export function declarationStart(path: string, lines: readonly string[]): number {
  const isDeclaration = ({ code, depth }: ScannedLine) =>
    depth === 0 && code !== "" && !/^(@[\w.]+(\(.*|$)|#?\[)/.test(code);
  return Math.max(0, scanLines(path, lines).findIndex(isDeclaration));
}
