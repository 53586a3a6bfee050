import { createRequire } from "node:module";

// Keys that can be told by their form, wherever they stand.

/** A stretch of a text. None holds a line break, so masking keeps the lines' numbers. */
export interface Range {
  start: number;
  end: number;
}

/** The first two read whole files. The others take in more than the secret, and are done below. */
const UNUSED_RULES = /-(gcp|filter-comments|privatekey|basicauth|database-connection-string)$/;
/** What secretlint has no rule for, or leaves out by default. */
const MORE_SHAPES = [
  /\b(?:[sr]k_(?:live|test)_|pypi-AgE|AIza)[\w-]{20,}/g,
  /\bsk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z]|[\da-f]{32})[\w-]{20,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/g,
];
/** Every key has a run like this, and few other lines do. */
const LONG_RUN = /(?<![\w+/=.-])[\w+/=.-]{20,}/g;
/** Most such runs are dotted names in code, and this passes over those. */
const NOT_A_NAME = /\d|[A-Z][a-z]?[A-Z]|(.)\1{9}/;
const URL_PASSWORD = /:\/\/[^\s:/@]{0,100}:([^\s/@]{1,200})@/dg;
const PRIVATE_KEY_START = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** Its lines may be numbered, quoted or escaped, so each is taken alone. A short one is the last. */
const PRIVATE_KEY_LINE = /(?<!\\)[A-Za-z\d+/]{40,}={0,2}|(?<![\\\w+/])[A-Za-z\d+/]+={1,2}(?=[\s"'\\]|$)/g;
export const LONGEST_PRIVATE_KEY = 16_384;

const SHORTEST_PASSWORD = 6;
const STAND_IN_WORD =
  /change|replace|insert|your|me|my|here|this|the|not|dev(elopment)?|prod(uction)?|local(host)?|test(ing)?|example|sample|dummy|fake|default|placeholder|todo|x{3,}|pass(word)?|secret|token|key|api|user(name)?|admin|root|guest|postgres(ql)?|mysql|redis|mongo(db)?|none|null|undefined|true|false|(dis|en)abled|required|optional|[\W_]/gi;

/** A default, a variable or a word such as `postgres`. Masking it would hide nothing, and garble ordinary code. */
export function isStandIn(password: string): boolean {
  const isVariable = /^\$[A-Z_]+$|[$#%][{(]|^[{<[].*[}>\]]$|^%\w+%$|["'] ?\+/.test(password);
  return password.length < SHORTEST_PASSWORD || isVariable || password.replace(STAND_IN_WORD, "") === "";
}

export function findShapes(text: string): Range[] {
  return [...tokensIn(text), ...urlPasswordsIn(text), ...privateKeysIn(text)];
}

export function urlPasswordsIn(text: string): Range[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap(({ 1: password = "", indices }) => {
    const [start = 0, end = 0] = indices?.[1] ?? [];
    return isStandIn(password) ? [] : [{ start, end }];
  });
}

/** Where a private key starts that does not end in this text. */
export function openPrivateKeyAt(text: string): number | undefined {
  const last = [...text.matchAll(PRIVATE_KEY_START)].at(-1)?.index;
  return last === undefined || text.includes("-----END", last) ? undefined : last;
}

function privateKeysIn(text: string): Range[] {
  return [...text.matchAll(PRIVATE_KEY_START)].flatMap(({ index, 0: marker }) => {
    const start = index + marker.length;
    const [body = ""] = text.slice(start, start + LONGEST_PRIVATE_KEY).split("-----", 1);
    const lines = rangesOf(body, PRIVATE_KEY_LINE, start);
    return lines.some((line) => line.end - line.start >= 40) ? lines : [];
  });
}

function tokensIn(text: string): Range[] {
  const found: Range[] = [];
  let end = 0;
  for (const { index, 0: run } of text.matchAll(LONG_RUN)) {
    if (index < end || !NOT_A_NAME.test(run)) continue;
    const start = text.lastIndexOf("\n", index) + 1;
    end = text.indexOf("\n", index) + 1 || text.length;
    const line = text.slice(start, end);
    for (const range of lint(line, start)) found.push(range);
    for (const shape of MORE_SHAPES) for (const range of rangesOf(line, shape, start)) found.push(range);
  }
  return found;
}

function rangesOf(text: string, pattern: RegExp, offset: number): Range[] {
  return [...text.matchAll(pattern)].map(({ index, 0: match }) => ({
    start: offset + index,
    end: offset + index + match.length,
  }));
}

interface Report {
  message: Record<string, string>;
  range: [number, number];
}

interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

let reports: Report[] = [];
// secretlint's own engine is asynchronous, but these rules are not, and need no more of it than this.
const context = {
  createTranslator: () => (_id: string, data: Report["message"]) => data,
  report: (report: Report) => reports.push(report),
};
let scanners: ReturnType<Rule["create"]>[] | undefined;

/** Most commands meet no line that could hold a key, and need not wait for this. */
function loadScanners() {
  const rules: Rule[] = createRequire(import.meta.url)("@secretlint/secretlint-rule-preset-recommend").rules;
  return rules.filter(({ meta }) => !UNUSED_RULES.test(meta.id)).map((rule) => rule.create(context, {}));
}

function lint(content: string, offset: number): Range[] {
  reports = [];
  scanners ??= loadScanners();
  for (const scanner of scanners) scanner.file({ content });
  return reports.map(({ message, range: [from, to] }) => {
    // The rule for AWS starts its range at the key's name.
    const start = message.KEY === undefined ? from : content.indexOf(message.KEY, from);
    return { start: offset + start, end: offset + start + to - from };
  });
}
