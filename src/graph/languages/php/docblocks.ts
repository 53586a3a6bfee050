import type { Node } from "web-tree-sitter";
import { type Chain, instanceOf, listOf, THIS, UNKNOWN } from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import { nameChain } from "./chains.js";

/** A tag, its type, which has spaces only inside `<…>`, and the variable that it is about. */
const TAG = /@(var|param|return)[ \t]+((?:<[^\n]*?>|[^\s*])+)(?:[ \t]+&?(\$\w+))?/g;
const COLLECTION = /^(?:(?:array|list|iterable)<(?:\w+,\s*)?([\w\\]+)>|([\w\\]+)\[\])$/;

/** The value that the comment above a declaration gives for a tag. Much PHP has its types nowhere else. */
export function documented(declaration: Node | null | undefined, tag: string, reader: Reader, name?: string): Chain {
  const comment = declaration?.previousNamedSibling;
  if (comment?.type !== "comment") return UNKNOWN;
  for (const [, written, type = "", variable = name] of reader.text(comment).matchAll(TAG))
    if (written === tag && (name === undefined || variable === name)) return valueOfType(type);
  return UNKNOWN;
}

function valueOfType(written: string): Chain {
  const type = written.replace(/^(\?|null\|)|\|(null|false)$/g, "");
  if (type === "$this" || type === "static") return THIS;
  const [, argument, element = argument] = COLLECTION.exec(type) ?? [];
  const name = element ?? type;
  if (!/^(self|[A-Z\\][\w\\]*)$/.test(name)) return UNKNOWN;
  const value = instanceOf(nameChain(name));
  return element ? listOf(value) : value;
}
