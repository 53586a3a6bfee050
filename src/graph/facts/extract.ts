import type { Node, Query } from "web-tree-sitter";
import type { Handler, Language } from "../languages/language.js";
import { entryFor } from "../languages/table.js";
import { isTestPath } from "../test-paths.js";
import { assemble } from "./assemble.js";
import { type Chain, Step, splitLast } from "./chain.js";
import { BARE_OUTLINE, type Facts } from "./facts.js";
import { Reader } from "./reader.js";
import { sectionsOf } from "./sections.js";
import { withSyntaxTree } from "./syntax.js";

/** Code is read by its language. Other text, and code that is mostly beyond its grammar, is cut into sections. */
export async function extractFacts(path: string, text: string): Promise<Facts> {
  const entry = entryFor(path);
  if (entry) {
    const language = await entry.load();
    const facts = await withSyntaxTree(entry, text, (root, query) => {
      if (isMostlyErrors(root)) return undefined;
      const facts = readCode(new Reader(path, text, language, isTestPath(path)), handlersFor(language), root, query());
      // `prepare` leaves nothing of a notebook in R, or of a component that is only markup.
      return root.childCount > 0 ? facts : { ...facts, symbols: sectionsOf(path, text) };
    }).catch((error) => {
      // Code nested deeply enough to overflow the stack.
      if (!(error instanceof RangeError)) throw error;
    });
    if (facts) return facts;
  }
  return { symbols: sectionsOf(path, text), outline: BARE_OUTLINE, shared: [], references: [] };
}

function isMostlyErrors(root: Node): boolean {
  if (!root.hasError) return false;
  const errors = root.isError ? [root] : root.children.filter((child) => child.isError);
  return errors.reduce((sum, node) => sum + node.endIndex - node.startIndex, 0) > root.endIndex / 2;
}

function readCode(reader: Reader, handlers: Record<string, Handler>, root: Node, query: Query): Facts {
  // Each pattern ends at its one capture, so matches come in source order, outer nodes first.
  for (const match of query.matches(root)) {
    for (const { name, node } of match.captures) {
      if (reader.claimed.has(node.id)) continue;
      reader.moveTo(node);
      handlers[name]?.(node, reader);
    }
  }
  return assemble(reader);
}

/** A language's own handlers, and the captures that mean the same in every query. */
function handlersFor(language: Language): Record<string, Handler> {
  let callee: Chain | undefined;
  return {
    scope: (node, reader) => void reader.open(node),
    call(node, reader) {
      const chain = reader.chain(node);
      const [before, step] = splitLast(chain);
      if (!step.startsWith(Step.call) && !step.startsWith(Step.construct)) return;
      callee = before;
      reader.refer("calls", chain);
    },
    reference(node, reader) {
      const chain = reader.chain(node);
      if (chain === callee) callee = undefined;
      else reader.refer("references", chain);
    },
    qualified(node, reader) {
      reader.refer("references", reader.chain(node));
      for (const part of node.descendantsOfType([node.type, "type_identifier", "identifier"])) reader.claim(part);
    },
    ...language.handlers,
  };
}
