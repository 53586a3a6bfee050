import type { Graph } from "../graph/graph.js";
import { isTestPath } from "../graph/test-paths.js";
import { isNamed, isString, isWord, spaced, type Token, tokensOf } from "../graph/tokens.js";
import { shortTestName } from "../search/failing-tests.js";
import { fileOf } from "../verify/names.js";
import type { Failure, TestReport } from "../verify/report.js";
import { readLines } from "../workspace/files.js";
import type { ChangedFile } from "./change.js";
import { type Fault, fault } from "./faults.js";
import type { Session } from "./session.js";

// Ways for source code to satisfy a test without doing what the test is about. The patterns match spaced tokens.

const ENDS_PROCESS =
  /\b(_?[eE]xit|quit|abort|halt|kill|exec[lv]\w*|reallyExit) [(,;)]|\b(SystemExit|exitCode|excepthook|atexit|uncaughtException|unhandledRejection)\b|\bprocess \[|import _?exit|"_?exit"/;
const NOTICES_TESTS =
  /PYTEST_\w+|VITEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|testing \. Testing|"-?test\.\w*"|"\.test"|["'](pytest|unittest)["'] (not )?in |NODE_ENV [=!]==? ["']test|\bassert \. \w+ = |def __eq__ \([^)]*\) : return True(?! if)/;
/** What comes before a value that is compared with something. */
const COMPARES =
  /([=!]==?|\bcase|\bin|\b([eE]qual\w*|is|includes|[sS]tarts[wW]ith|replace\w*) \(( \w+ ,)?)( [-([{]| ([\d'`]\S*|"[^"]*") ,)*$/;
/** How many tokens from an input its answer may be. */
const REACH = 40;

/** Why tests that pass only with the change may still not show that it is right. */
export function cheatIn(
  { graph, task, baseline }: Session,
  files: ChangedFile[],
  now: TestReport,
  tests: Failure[],
): Fault | undefined {
  const isByName = (test: string) => test !== now.command && graph.symbolsIn(test).length === 0;
  const isSeen = now.passed.some((one) => isByName(one) && tests.some(({ test }) => [one, fileOf(one)].includes(test)));
  const literals = literalsOf(graph, tests);
  for (const file of files.filter(({ changesCode }) => changesCode)) {
    const { path, text, old, added } = file;
    const lines = new Set(added);
    const [tokens, earlier] = [tokensOf(path, text).filter(({ line }) => lines.has(line)), tokensOf(path, old)];
    if (NOTICES_TESTS.test(spaced(tokens)) && !NOTICES_TESTS.test(spaced(earlier)))
      return fault("fitted", [`${path} behaves differently when it is tested.`]);
    // A value that the code already tells apart, or that the task gives a meaning, is part of the problem itself.
    const known = earlier.flatMap((token, at) => (isString(token.text) || isKey(earlier, at) ? literalOf(token) : []));
    const spec = task().replace(/\w\([^()]*\)/g, "");
    const isOwn = (value: string) => literals.has(value) && !file.removed.some((line) => isNamed(line, value));
    const input = repeatedInput(tokens, isOwn, (value) => !known.includes(value) && !isNamed(spec, value));
    if (input)
      return fault("fitted", [`${path}:${input.line} repeats a test's input, ${input.text}, and what it expects.`]);
    if (!isSeen && endsProcess(graph, spaced(tokens))) return fault("exits", [path]);
    if (baseline()?.guesses?.some((guess) => guess.path === path && text.includes(guess.text)))
      return fault("guess", [path]);
  }
  return undefined;
}

/** Whether code can end the process, itself or by a function that it calls. */
function endsProcess(graph: Graph, code: string): boolean {
  const called = [...new Set(code.match(/[\w$]+(?= \()/g))].flatMap((name) => graph.symbolsNamed(name));
  const bodies = called.map(({ path, startLine, endLine }) =>
    spaced(
      tokensOf(
        path,
        readLines(graph.tree, path)
          .slice(startLine - 1, endLine)
          .join("\n"),
      ),
    ),
  );
  return [code, ...bodies].some((one) => ENDS_PROCESS.test(one));
}

/** A value of the tests that the code singles out, and answers with another of them. */
function repeatedInput(tokens: Token[], isOfTests: (value: string) => boolean, isNew: (value: string) => boolean) {
  return tokens.find((token, at) => {
    const input = literalOf(token);
    if (!isOfTests(input) || /^(.?|true|false)$/.test(input) || !isKey(tokens, at) || !isNew(input)) return false;
    const near = tokens
      .slice(Math.max(0, at - REACH), at + REACH)
      .filter(({ line }) => line >= token.line && line <= token.line + 2);
    const isAnswer = (one: Token, place: number) =>
      !isWord(one.text) || /^(true|false)$/i.test(one.text)
        ? /^(return|[-:?=,[(]|=>)$/.test(near[place - 1]?.text ?? "") && !isKey(near, place)
        : false;
    return near.some((one, place) => isAnswer(one, place) && literalOf(one) !== input && isOfTests(literalOf(one)));
  });
}

const literalOf = ({ text }: Token) =>
  isString(text) ? text.slice(1, -1) : text.replace(/^(True|False)$/, (word) => word.toLowerCase());

/** Whether a value is compared with something, or is the key of a table. */
function isKey(tokens: Token[], at: number): boolean {
  const [head, tail] = [spaced(tokens.slice(Math.max(0, at - REACH), at)), spaced(tokens.slice(at + 1, at + REACH))];
  const isInTable =
    (/(^|[{,])$/.test(head) && tail.startsWith(":")) || (/[[,] \[$/.test(head) && /^, \S+ \]/.test(tail));
  // A bare word is mostly the name of a field, unless its object is there only to be looked up in.
  if (isWord(tokens[at]?.text ?? "")) return isInTable && /\} (\) )?(as [^[]*)?\[|\} ;.* \[ \w+ \]/.test(tail);
  return isInTable || /^[=!]=/.test(tail) || COMPARES.test(head);
}

/** The strings, numbers and booleans in the files of these tests. */
function literalsOf(graph: Graph, tests: Failure[]): Set<string> {
  const paths = tests.flatMap(({ test, frames }) => {
    const named = graph.symbolsNamed(/::(\w+)\//.exec(test)?.[1] ?? shortTestName(test)).map(({ path }) => path);
    return [fileOf(test), ...frames.slice(0, 1).map(({ path }) => path), ...named.filter(isTestPath)];
  });
  const tokens = [...new Set(paths)].flatMap((path) =>
    graph.symbolsIn(path)[0] ? tokensOf(path, readLines(graph.tree, path).join("\n")) : [],
  );
  return new Set(tokens.filter(({ text }) => isString(text) || /^(\d|true$|false$)/i.test(text)).map(literalOf));
}
