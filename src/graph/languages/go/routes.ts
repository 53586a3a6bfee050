import type { Node } from "web-tree-sitter";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";

const VERB = /^(get|post|put|patch|delete|head|options|any|handle|handlefunc)$/i;
const HANDLER_PARAMETER = /\bResponseWriter\b|\*\w+\.Context\b/;

/** Makes `GET /users/:id` of the arguments of `r.GET("/users/:id", func(c *gin.Context) {…})`, middleware included. */
export function defineRoute(list: Node, reader: Reader): void {
  const handler = literalIn(list);
  if (!handler || !HANDLER_PARAMETER.test(reader.text(field(handler, "parameters")))) return;
  const callee = field(list.parent, "function");
  const verb = field(callee, "field");
  const written = childrenOf(list).map((argument) => reader.text(argument).replace(/^["`]([^"`]*)["`]$/, "$1"));
  if (!verb || !VERB.test(reader.text(verb)) || written.length < 2) return;

  const isChained = field(callee, "operand")?.type === "call_expression";
  const start = isChained ? verb : (callee ?? verb);
  reader.define({
    kind: "function",
    name: routeName(reader.text(verb), written).replace(/\s+/g, " "),
    node: list,
    first: verb,
    signature: `${reader.header(start, field(handler, "body")).trimEnd()})`,
    anonymous: true,
  });
}

/** The function literal that is the last argument, perhaps inside wrappers such as `http.HandlerFunc(…)`. */
function literalIn(list: Node | null): Node | undefined {
  const last = childrenOf(list).at(-1);
  if (last?.type === "call_expression") return literalIn(field(last, "arguments"));
  return last?.type === "func_literal" ? last : undefined;
}

/** Gin's `Handle` takes the method first. That of net/http has it in the pattern, if at all. */
function routeName(verb: string, [first = "", second, third]: string[]): string {
  if (!/^handle/i.test(verb)) return `${verb.toUpperCase()} ${first || "/"}`;
  if (third !== undefined) return `${first.replace("http.Method", "").toUpperCase()} ${second || "/"}`;
  return /^[A-Z]+\s/.test(first) ? first : `ANY ${first}`;
}
