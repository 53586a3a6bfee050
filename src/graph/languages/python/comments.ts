import { blank } from "../language.js";

/** Comment lines that are left at each end of a run, where they decide which block it belongs to. */
const KEPT_LINES = 16;
/** Sixteen comment lines in a row. Most files have none, and are spared the closer look. */
const LONG_RUN = /^[ \t]*(?:#.*\r?\n\s*){16}/m;
/** A string, or else a run of comments, which is captured. */
const STRING_OR_COMMENTS =
  /("""|''')(?:\\[\s\S]|[^\\])*?(?:\1|$)|(["'])(?:\\[\s\S]|(?!\2)[^\\\n])*\2?|(#.*(?:\s*#.*)*)/g;

/** At each comment, the grammar looks past all that follow it for the next indentation. This blanks the middle of a run. */
export function withShortCommentRuns(text: string): string {
  if (!LONG_RUN.test(text)) return text;
  return text.replace(STRING_OR_COMMENTS, (token, _triple, _quote, run?: string) => {
    const lines = run?.split("\n") ?? [];
    if (lines.length <= 2 * KEPT_LINES) return token;
    return lines
      .map((line, at) => (at < KEPT_LINES || at >= lines.length - KEPT_LINES ? line : blank(line)))
      .join("\n");
  });
}
