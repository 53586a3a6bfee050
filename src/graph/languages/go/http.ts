import type { Node } from "web-tree-sitter";
import { childrenOf, field } from "../../facts/syntax.js";
import { type Expression, UNKNOWN } from "../../http/expression.js";
import { binary, callable, each, identifier, inner, number, quoted } from "../../http/reading/dialect.js";
import type { Dialect, FileReader } from "../../http/reading/reader.js";
import type { Binder } from "../../http/reading/scopes.js";

const namesOf = (node: Node) => node.childrenForFieldName("name").filter(({ isNamed }) => isNamed);

function composite(node: Node, reader: FileReader): Expression {
  const pairs = childrenOf(field(node, "body")).flatMap((element) => {
    const [key, value] = element.type === "keyed_element" ? childrenOf(element) : [];
    return key ? [[key.text, reader.read(value)]] : [];
  });
  return reader.call(node, reader.read(field(node, "type")), [], Object.fromEntries(pairs));
}

function declaration(node: Node, reader: FileReader): Binder[] {
  return namesOf(node).map((name, at) => ({
    name: name.text,
    value: () => reader.declared(name, childrenOf(field(node, "value"))[at], field(node, "type")),
  }));
}

function assignment(node: Node, reader: FileReader): Binder[] {
  const operator = field(node, "operator")?.text;
  return childrenOf(field(node, "left")).map((name, at) => ({
    name: name.text,
    assigns: operator !== undefined,
    value: () => (operator === "+=" ? binary(node, reader) : reader.read(childrenOf(field(node, "right"))[at])),
  }));
}

export const dialect: Dialect = {
  expressions: {
    ...each("parenthesized_expression pointer_type literal_element expression_list", inner),
    ...each("identifier type_identifier package_identifier", identifier),
    ...each("interpreted_string_literal raw_string_literal", quoted),
    int_literal: number,
    func_literal: callable,
    binary_expression: binary,
    composite_literal: composite,
    unary_expression: (node, reader) => (node.text.startsWith("&") ? reader.read(field(node, "operand")) : UNKNOWN),
    selector_expression: (node, reader) => reader.member(field(node, "operand"), field(node, "field")?.text ?? ""),
    qualified_type: (node, reader) => reader.member(field(node, "package"), field(node, "name")?.text ?? ""),
    call_expression: (node, reader) =>
      reader.call(node, reader.read(field(node, "function")), reader.readAll(childrenOf(field(node, "arguments")))),
  },
  binders: {
    ...each("const_spec var_spec field_declaration", declaration),
    ...each("short_var_declaration assignment_statement", assignment),
  },
  calls: ["call_expression"],
  functions: ["function_declaration", "method_declaration", "func_literal"],
  classes: ["type_spec"],
  implicitThis: false,
  parameters(scope) {
    const listed = (list: string) =>
      childrenOf(field(scope, list)).flatMap((node) =>
        namesOf(node).map((name) => ({ name: name.text, type: field(node, "type") })),
      );
    const receiver = listed("receiver");
    return [...receiver, ...listed("parameters")].map((each, at) => ({ ...each, position: at - receiver.length }));
  },
};
