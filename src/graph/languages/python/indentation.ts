import type { Node } from "web-tree-sitter";
import { childrenOf } from "../../facts/syntax.js";

/** The grammar lets an empty block and stray indentation pass, and Python does not. */
export function misplaced(root: Node, text: string): Node[] {
  const indentOf = ({ startIndex }: Node) => {
    const before = text.slice(text.lastIndexOf("\n", startIndex - 1) + 1, startIndex).replace(/^.*\f/, "");
    return /^[ \t]*$/.test(before) ? before : undefined;
  };
  return [root, ...root.descendantsOfType("block")].flatMap((block) => {
    const statements = childrenOf(block);
    const [first] = statements;
    if (!first) return block === root ? [] : [block];
    const expected = block === root ? "" : indentOf(first);
    return statements.filter((statement) => (indentOf(statement) ?? expected) !== expected);
  });
}
