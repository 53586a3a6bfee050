import type { Node } from "web-tree-sitter";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf, field } from "../../facts/syntax.js";

const MAPPING = /^Map(Get|Post|Put|Patch|Delete|Methods)$/;

/** Makes `GET /users/{id}` of the arguments of `app.MapGet("/users/{id}", (int id) => …)`. */
export function defineRoute(list: Node, reader: Reader): void {
  const args = childrenOf(list);
  const handler = args.at(-1)?.lastNamedChild;
  if (args.length < 2 || !handler || !/^(lambda|anonymous_method)_expression$/.test(handler.type)) return;
  const mapping = field(field(list.parent, "function"), "name");
  const verb = MAPPING.exec(reader.text(mapping))?.[1];
  if (!mapping || !verb) return;

  const methods = verb === "Methods" ? reader.text(args[1]).match(/(?<="|HttpMethods\.)\w+/g) : [verb];
  const path = reader.text(args[0]?.lastNamedChild).replace(/^[@$]*"([^"]*)"$/, "$1");
  reader.define({
    kind: "function",
    name: `${methods?.join(",").toUpperCase() ?? "ANY"} ${path.replace(/\s+/g, " ") || "/"}`,
    node: list,
    first: mapping,
    signature: `${reader.header(mapping, childOfType(handler, "=>") ?? handler.lastChild).trimEnd()})`,
    anonymous: true,
  });
}
