import { languageOf } from "../graph/parse.js";

export interface Token {
  text: string;
  line: number;
  /** It stands in the first column. */
  isFlush: boolean;
}

const REST = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w.]*|[\p{L}_$][\p{L}\p{N}_$]*|[=!]==?|=>|\S`;
const HASH_TOKEN = new RegExp(`#.*|"""[^]*?"""|'''[^]*?'''|${REST}`, "gu");
const SLASH_TOKEN = new RegExp(String.raw`//.*|/\*[^]*?\*/|${"`"}(?:\\[^]|[^${"`"}\\])*${"`"}|${REST}`, "gu");

/** Code in any language, without its comments and docstrings. It works on fragments and on broken code. */
export function tokensOf(path: string, text: string): Token[] {
  const usesHash = languageOf(path)?.lineComment !== "//";
  const tokens: Token[] = [];
  let [line, end] = [1, 0];
  for (const { 0: token, index } of text.matchAll(usesHash ? HASH_TOKEN : SLASH_TOKEN)) {
    line += text.slice(end, index).split("\n").length - 1;
    end = index;
    const isDocstring = /^("""|''')/.test(token) && [undefined, ":"].includes(tokens.at(-1)?.text);
    const isComment = (usesHash ? /^#/ : /^\/[/*]/).test(token);
    if (!isComment && !isDocstring)
      tokens.push({ text: token, line, isFlush: index === 0 || text[index - 1] === "\n" });
  }
  return tokens;
}

export const isWord = (text: string) => /^[\p{L}_$]/u.test(text);
export const isString = (text: string) => /^["'`]./.test(text);
export const codeOf = (path: string, text: string) =>
  tokensOf(path, text)
    .map(({ text }) => text)
    .join(" ");
