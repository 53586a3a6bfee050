import type { Language } from "../language.js";
import { componentLanguage } from "./component.js";
import type { Markup, Range, TemplateSyntax } from "./markup.js";

/** As in `{#if`, `{:else if`, `{/if` and `{@html`. */
const KEYWORD = /^\s*([#:/@])(else\s+if|\w+)/;
/** Where the expression of a block ends, and the names that it declares begin. */
const DECLARES: Record<string, RegExp> = {
  each: /\sas\s(?!const\b)/,
  await: /\s(then|catch)\b/,
  ...Object.fromEntries(["then", "catch", "snippet"].map((keyword) => [keyword, /^/])),
};

function brace(markup: Markup): void {
  const range = markup.readBraces();
  const [from, to] = range;
  const [written = "", sign, keyword = ""] = KEYWORD.exec(markup.text.slice(from, to)) ?? [];
  const start = from + written.length;
  markup.erase([from, start]);
  if (sign === "#") markup.open(`#${keyword}`);
  if (sign === "/") markup.close(`#${keyword}`);
  if (keyword === "const") markup.declare(markup.text.slice(start, to).split("=", 1)[0] ?? "", start);
  const end = eraseDeclared(keyword, [start, to], markup);
  if (markup.text.slice(start, end).trim() !== "") markup.enclose(range);
}

/** Gives the end of the expression. The key of `{#each items as item (key)}` stays, as a second one. */
function eraseDeclared(keyword: string, [from, to]: Range, markup: Markup): number {
  const text = markup.text.slice(from, to);
  const found = Object.hasOwn(DECLARES, keyword) && DECLARES[keyword]?.exec(text);
  if (!found) return to;
  const start = found.index + found[0].length;
  const key = keyword === "each" && text.trimEnd().endsWith(")") ? text.indexOf("(", start) : -1;
  const end = key < 0 ? text.length : key;
  markup.declare(text.slice(start, end), from + start);
  markup.erase([from + found.index, from + end]);
  if (key >= 0) markup.put(from + start - 2, ",");
  return from + found.index;
}

const syntax: TemplateSyntax = {
  brace,
  bracesInTags: true,
  attribute({ name, at, hasValue }, markup) {
    const [, directive = "", word = ""] = /^(\w+):([^|]+)/.exec(name) ?? [];
    const range: Range = [at + directive.length + 1, at + directive.length + 1 + word.length];
    if (/^(use|transition|in|out|animate)$/.test(directive)) markup.keepName(range);
    if (/^(bind|class|style)$/.test(directive) && !hasValue) markup.keepShorthand(range, (value) => `{${value}}`);
    if (directive === "let" && !hasValue) markup.declare(word, at);
  },
};

/** The `$` that reads a store, as in `$user`. Runes are no stores. */
const STORE_PREFIX = /(?<![\w$.])\$(?!(?:state|derived|effect|props|bindable|inspect|host)\b[.(<])(?=[A-Za-z_])/g;

const component = componentLanguage(syntax);
export const svelte: Language = {
  ...component,
  prepare: (text) => (component.prepare?.(text) ?? text).replace(STORE_PREFIX, " "),
};
