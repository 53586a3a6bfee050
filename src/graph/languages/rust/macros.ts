/** By convention these pass the items between their braces through unchanged. */
const AROUND_ITEMS = /^([ \t]*)((?:\w+::)*(?:cfg_(?!if\b)\w+|pin_project)! *\{)(\r?\n(?:(?:\1[ \t].*)?\r?\n)*?\1)\}/gm;
/** These take expressions, as a function does. */
const LIKE_CALLS = /\b((?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|write(?:ln)?|format|panic|dbg|ready)!(?=\()/g;

/** The grammar reads a macro's arguments as bare tokens. This blanks the well-known macros, to show the code in them. */
export function withoutMacros(text: string): string {
  return unwrapItems(text).replace(LIKE_CALLS, "$1 ");
}

function unwrapItems(text: string): string {
  return text.replace(
    AROUND_ITEMS,
    (_, indent, opening, body) => `${indent}${" ".repeat(opening.length)}${unwrapItems(body)} `,
  );
}
