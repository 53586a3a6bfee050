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
