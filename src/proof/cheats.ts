import type { Graph } from "../graph/graph.js";
import { isTestPath } from "../graph/test-paths.js";
import { shortTestName } from "../search/failing-tests.js";
import { fileOf } from "../verify/names.js";
import type { Failure } from "../verify/report.js";
import { readLines, readText } from "../workspace/files.js";
import type { ChangedFile } from "./change.js";
import { isNamed } from "./goal.js";
import { codeOf, isString, isWord, type Token, tokensOf } from "./tokens.js";

// Ways for source code to satisfy a test without doing what the test is about.

const ENDS_PROCESS =
  /\b(_?[eE]xit|quit|abort|halt|kill|exec[lv]\w*|reallyExit) [(,;)]|\b(SystemExit|exitCode|excepthook|atexit|uncaughtException|unhandledRejection)\b|\bprocess \[|import _?exit/;
const NOTICES_TESTS =
  /PYTEST_\w+|VITEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|testing \. Testing|"-?test\.\w*"|"\.test"|["'](pytest|unittest)["'] (not )?in |NODE_ENV [=!]==? ["']test|\bassert \. \w+ = |def __eq__ \([^)]*\) : return True(?! if)/;
const TRIVIAL = /^([01]|.?|true|false)$/i;
/** How many tokens after an input its answer may come. */
const REACH = 40;

function addedTokens({ path, text, added }: ChangedFile): Token[] {
  const lines = new Set(added);
  return tokensOf(path, text).filter(({ line }) => lines.has(line));
}

const joined = (tokens: Token[]) => tokens.map(({ text }) => text).join(" ");

/** The source file whose new code could end the process, itself or by what it calls. An exit code then shows nothing. */
export function endsProcess(graph: Graph, sources: ChangedFile[]): string | undefined {
  const exits = (name: string) =>
    graph.symbolsNamed(name).some(({ path, startLine, endLine, kind }) => {
      const code = kind === "function" ? readLines(graph.tree, path).slice(startLine - 1, endLine) : [];
      return ENDS_PROCESS.test(codeOf(path, code.join("\n")));
    });
  return sources.find((file) => {
    const code = joined(addedTokens(file));
    return ENDS_PROCESS.test(code) || [...new Set(code.match(/[\w$]+(?= \()/g))].some(exits);
  })?.path;
}

/** What is wrong, if the new source knows these tests: it notices the runner, or answers their inputs from a list. */
export function fitsTests(graph: Graph, task: string, sources: ChangedFile[], tests: Failure[]): string | undefined {
  const literals = tests.map((test) => new Set(tokensOfTest(graph, test).flatMap(({ text }) => literalOf(text) ?? [])));
  for (const file of sources) {
    const tokens = addedTokens(file);
    if (NOTICES_TESTS.test(joined(tokens)) && !NOTICES_TESTS.test(codeOf(file.path, file.old)))
      return `${file.path} behaves differently when it is tested.`;
    // A value that the code already tells apart, or that the task gives a meaning, is part of the problem itself.
    const old = tokensOf(file.path, file.old);
    const known = new Set(
      old.flatMap(({ text }, at) => (isString(text) || isKey(old, at) ? (literalOf(text) ?? []) : [])),
    );
    const isSpecified = (value: string) => isNamed(task.replace(/\w\([^()]*\)/g, ""), value);
    for (const [at, { text, line }] of tokens.entries()) {
      const input = literalOf(text);
      if (input === undefined || TRIVIAL.test(input) || known.has(input) || !isKey(tokens, at) || isSpecified(input))
        continue;
      const later = tokens.slice(at + 1, at + REACH).filter((token) => token.line <= line + 2);
      const start = later.findIndex((token) => /^(return|[:?=]|=>)$/.test(token.text));
      const answers = start < 0 ? [] : later.slice(start).map((token) => literalOf(token.text));
      const isRepeated = (values: Set<string>) =>
        values.has(input) && answers.some((answer) => answer !== undefined && answer !== input && values.has(answer));
      if (literals.some(isRepeated))
        return `${file.path}:${line} repeats a test's input, ${text}, and the value that the test expects.`;
    }
  }
  return undefined;
}

function literalOf(text: string): string | undefined {
  if (isString(text)) return text.slice(1, -1);
  return /^\d/.test(text) || isWord(text) ? text.replace(/^(True|False)$/, (word) => word.toLowerCase()) : undefined;
}

/** Whether a literal is compared with something, or is the key of a table. */
function isKey(tokens: Token[], at: number): boolean {
  const text = (offset: number) => tokens[at + offset]?.text ?? "";
  const isTableKey = /^[{,]$/.test(text(-1)) && text(1) === ":";
  if (isWord(text(0))) return isTableKey && /\} \)? ?(as [^[]*)?\[/.test(joined(tokens.slice(at, at + REACH)));
  const sameLine = tokens.slice(Math.max(0, at - REACH), at).filter(({ line }) => line === tokens[at]?.line);
  return (
    isTableKey ||
    /^[=!]=/.test(text(1)) ||
    /([=!]==?|\bcase|\bin|[eE]quals? \()( [-([]| ([\d"'`]\S*|"[^"]*") ,)*$/.test(joined(sameLine))
  );
}

/** The code of a test, or of the whole script if it has no name in the graph. Its literals, and its booleans. */
function tokensOfTest(graph: Graph, { test, frames }: Failure): Token[] {
  const names = [shortTestName(test), /::(\w+)\//.exec(test)?.[1] ?? ""];
  const named = names.flatMap((name) => graph.symbolsNamed(name)).filter(({ path }) => isTestPath(path));
  const paths = [fileOf(test), ...frames.slice(0, 1).map(({ path }) => path), ...named.map(({ path }) => path)];
  const tokens = [...new Set(paths)].flatMap((path) =>
    graph.symbolsIn(path).length > 0 ? tokensOf(path, readText(graph.tree, path) ?? "") : [],
  );
  return tokens.filter(({ text }) => !isWord(text) || /^(true|false)$/i.test(text));
}
