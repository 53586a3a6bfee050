import { languageOf } from "./parse.js";

export interface Token {
  text: string;
  line: number;
  /** Its column, if it is the first thing on its line. */
  indent?: number;
}

const REST = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w.]*|[\p{L}_$][\p{L}\p{N}_$]*|[=!]==?|=>|\S/u.source;
const HASH_TOKEN = new RegExp(`#.*|"""[^]*?"""|'''[^]*?'''|${REST}`, "gu");
const SLASH_TOKEN = new RegExp(`${/\/\/.*|\/\*[\s\S]*?\*\/|`(?:\\[\s\S]|[^`\\])*`/.source}|${REST}`, "gu");

/** Code in any language, without its comments and docstrings. It works on fragments and on broken code. */
export function tokensOf(path: string, text: string): Token[] {
  const usesHash = languageOf(path)?.lineComment !== "//";
  const tokens: Token[] = [];
  let [line, end] = [1, 0];
  for (const { 0: token, index } of text.matchAll(usesHash ? HASH_TOKEN : SLASH_TOKEN)) {
    const gap = text.slice(end, index).split("\n");
    const indent = gap.length > 1 || end === 0 ? gap.at(-1)?.length : undefined;
    line += gap.length - 1;
    const isDocstring =
      /^("""|''')/.test(token) && indent !== undefined && [undefined, ":"].includes(tokens.at(-1)?.text);
    const isComment = (usesHash ? /^#/ : /^\/[/*]/).test(token);
    if (!isComment && !isDocstring) tokens.push({ text: token, line, indent });
    line += token.split("\n").length - 1;
    end = index + token.length;
  }
  return tokens;
}

export const isWord = (text: string) => /^[\p{L}_$]/u.test(text);
export const isString = (text: string) => /^["'`]./s.test(text);

/** The tokens with one space between each two, for a pattern to match. */
export const spaced = (tokens: readonly Token[]) => tokens.map(({ text }) => text).join(" ");

/** Whether two texts differ only in comments and layout. Indentation is code in Python. */
export function hasSameTokens(path: string, one: string, other: string): boolean {
  const codeOf = (text: string) =>
    tokensOf(path, text).map(({ text, indent }) => (path.endsWith(".py") ? `${indent}${text}` : text));
  return codeOf(one).join(" ") === codeOf(other).join(" ");
}

/** Whether a name stands in a text as a whole, and is not only the start of `name[case]`. */
export function isNamed(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0 && name !== ""; at = text.indexOf(name, at + 1)) {
    if (!/\w/.test(text[at - 1] ?? "") && !/[\w[]/.test(text[at + name.length] ?? "")) return true;
  }
  return false;
}
