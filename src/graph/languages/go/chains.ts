import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  EXTERNAL,
  elementOf,
  instanceOf,
  listOf,
  member,
  Step,
  UNKNOWN,
} from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { firstChild, inField, namedType, ownText, typeOf } from "../declarations.js";
import { type ChainReader, each } from "../language.js";

/** Built-in functions whose result has the type of their first argument. */
const LIKE_ARGUMENT = new Set(["new", "make", "append"]);

/** In `f[T](x)`, what looks like an index is a type argument. */
function calleeOf(call: Node, reader: Reader): Chain {
  const callee = field(call, "function");
  return reader.chain(callee?.type === "index_expression" ? field(callee, "operand") : callee);
}

export const chains: Record<string, ChainReader> = {
  identifier: ownText,
  selector_expression: (node, reader) =>
    member(reader.chain(field(node, "operand")), reader.text(field(node, "field"))),
  call_expression(node, reader) {
    const callee = calleeOf(node, reader);
    return LIKE_ARGUMENT.has(callee) ? reader.chain(childrenOf(field(node, "arguments"))[0]) : called(callee);
  },
  // The grammar also reads a call of a generic function with one argument as a conversion.
  type_conversion_expression(node, reader) {
    const value = reader.chain(field(node, "type"));
    return typeOf(value) === UNKNOWN ? value : called(typeOf(value));
  },
  index_expression: (node, reader) => elementOf(reader.chain(field(node, "operand"))),
  unary_expression(node, reader) {
    const operand = reader.chain(field(node, "operand"));
    return reader.text(field(node, "operator")) === "<-" ? elementOf(operand) : operand;
  },
  slice_expression: inField("operand"),
  ...each("composite_literal type_assertion_expression generic_type", inField("type")),
  ...each("parenthesized_expression parenthesized_type pointer_type type_elem type_constraint", firstChild),

  type_identifier: namedType,
  qualified_type: (node, reader) =>
    instanceOf(member(reader.text(field(node, "package")), reader.text(field(node, "name")))),
  ...each("slice_type array_type implicit_length_array_type", (node, reader) =>
    listOf(reader.chain(field(node, "element"))),
  ),
  ...each("map_type channel_type", (node, reader) => listOf(reader.chain(field(node, "value")))),
  ...each(
    "interpreted_string_literal raw_string_literal int_literal float_literal function_type func_literal",
    () => EXTERNAL,
  ),
};

/** What the name at a position receives from the right of `:=` or `=`. */
export function valueAt(values: Node[], position: number, reader: Reader): Chain {
  const [only] = values;
  if (position === 0 || values.length > 1) return reader.chain(values[position]);
  return only?.type === "call_expression" ? member(calleeOf(only, reader), Step.result + position) : EXTERNAL;
}
