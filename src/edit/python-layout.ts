import { indentOf } from "./indent.js";
import { scanLines } from "./scan.js";

interface Block {
  indent: string;
  inFunction: boolean;
}

/** The lines whose indentation Python rejects. Its tree-sitter grammar lets these pass, and empty blocks too. */
export function layoutErrors(path: string, lines: readonly string[]): number[] {
  const errors: number[] = [];
  const blocks: Block[] = [];
  let opener: Statement | undefined;
  const innermost = (): Block => blocks.at(-1) ?? { indent: "", inFunction: false };

  for (const statement of statementsOf(path, lines)) {
    const { line, indent, code } = statement;
    const outer = innermost();
    const deeper = indent !== outer.indent && indent.startsWith(outer.indent);
    if (deeper) {
      blocks.push({ indent, inFunction: outer.inFunction || /^(async\s+)?def\b/.test(opener?.code ?? "") });
    }
    while (innermost().indent.length > indent.length) blocks.pop();

    const strayReturn = /^return\b/.test(code) && !innermost().inFunction;
    if (deeper !== (opener !== undefined) || innermost().indent !== indent || strayReturn) errors.push(line);
    opener = code.endsWith(":") ? statement : undefined;
  }
  return opener ? [...errors, opener.line] : errors;
}

const KEYWORD =
  "and|as|assert|async|await|case|class|def|del|elif|else|except|exec|for|from|global|if|import|in|is|lambda|lazy|match|nonlocal|not|or|print|raise|return|type|while|with|yield";
const NOT_A_STATEMENT = [
  // It ends in an operator, or a bracket does.
  /(?<!import )(?:[-+*/%=<>|&^]|\b(?:and|or|not))$|[\w)\]"] ?(?:[-+%=<>]|\b(?:and|or))\s*[)\]]|= =/,
  /^(?:if|elif|else|while|for|def|class|try|except|finally|with)\b[^:]*$/,
  // A definition under its qualified name, as prompts show it.
  /^(?:async +)?(?:def|class) +\w+(?:\.|::)/,
  // Two names in a row, as in a sentence.
  new RegExp(`(?<![\\w.])(?!(?:${KEYWORD})\\b)[A-Za-z_]\\w* +(?!(?:${KEYWORD})\\b)[A-Za-z_]\\w*\\b(?!")`),
];

/** The statements that no version of Python takes, among those with a doubted line, and a string that never ends. */
export function statementErrors(path: string, lines: readonly string[], doubted: readonly number[]): number[] {
  const isDoubted = new Set(doubted);
  const statements = statementsOf(path, [...lines, "0"]);
  const errors = statements.filter(({ line, endLine, code }) => {
    const isNear = Array.from({ length: endLine - line + 2 }, (_, at) => line + at).some((one) => isDoubted.has(one));
    const hasLoneQuote = /["']/.test(code.replaceAll('""', ""));
    return endLine > lines.length
      ? line <= lines.length
      : isNear && (hasLoneQuote || NOT_A_STATEMENT.some((rule) => rule.test(code)));
  });
  return errors.map(({ line }) => line);
}

/** A logical line: `code` takes in the lines that continue it. */
export interface Statement {
  line: number;
  endLine: number;
  indent: string;
  code: string;
}

export function statementsOf(path: string, lines: readonly string[]): Statement[] {
  const statements: Statement[] = [];
  for (const [index, { code, inString, depth }] of scanLines(path, lines).entries()) {
    const last = statements.at(-1);
    if (last && (inString || depth > 0 || last.code.endsWith("\\"))) {
      last.code += code;
      last.endLine = index + 1;
    } else if (code) {
      statements.push({ line: index + 1, endLine: index + 1, indent: indentOf(lines[index]), code });
    }
  }
  return statements;
}
