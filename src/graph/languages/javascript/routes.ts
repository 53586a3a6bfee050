import type { Node } from "web-tree-sitter";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { bindParameters } from "./bindings.js";
import { unquoted } from "./chains.js";
import { isClosure, nameOf, unwrapped } from "./definitions.js";

const VERB = /^(get|post|put|patch|delete|head|options|all|route)$/;
const ROUTER_NAME = /^(app|server|fastify|router|routes)$|[a-z](App|Router|Routes)$/;
const REQUEST_FIRST = /^\(?\s*_?req(uest)?\b/;
const RESPONSE_SECOND = /,\s*_?(res|response|reply)\b/;

/**
 * Makes `GET /users/:id` of the arguments of `app.get("/users/:id", (req, res) => …)`, middleware included.
 * It is the arguments that open the scope, because in a chain of routes each call holds the ones before it.
 */
export function defineRoute(list: Node, reader: Reader): void {
  const args = childrenOf(list);
  const option = optionIn(args.at(-1), "handler", reader);
  const handler = closureIn(field(option, "value") ?? option ?? args.at(-1));
  const call = handler && list.parent;
  const verb = field(field(call, "function"), "property");
  if (!handler || !call || !verb || !VERB.test(reader.text(verb))) return;

  const { router, narrowedTo } = routerOf(call, reader);
  const setting = (name: string) => field(optionIn(args[0], name, reader), "value");
  const isOptions = reader.text(verb) === "route";
  const path = isOptions ? (setting("url") ?? setting("path")) : (narrowedTo ?? (args.length > 1 ? args[0] : null));
  if (!path || !isServed(router, path, handler, reader)) return;

  const methods = reader.text(isOptions ? setting("method") : verb).match(/\w+/g) ?? ["all"];
  const method = methods.join(",").toUpperCase().replace(/^ALL$/, "ANY");
  const written = path.type.endsWith("string") ? unquoted(path, reader) : reader.text(path);
  const header = reader.source.slice(verb.startIndex, field(handler, "body")?.startIndex).replace(/\s*(=>\s*)?$/, ")");
  reader.define({
    kind: "function",
    name: `${method} ${written.replace(/\s+/g, " ") || "/"}`,
    node: list,
    first: verb,
    signature: `${router}.${header}`,
    anonymous: true,
  });
  // Otherwise the `handler` option would be a symbol of its own.
  if (option) reader.claim(option);
  if (option === handler) bindParameters(handler, reader);
}

function optionIn(options: Node | undefined, name: string, reader: Reader): Node | undefined {
  return options?.type === "object" ? childrenOf(options).find((each) => nameOf(each, reader) === name) : undefined;
}

/** The function that is written here, perhaps inside wrappers such as `asyncHandler(…)`. */
function closureIn(written: Node | undefined): Node | undefined {
  const node = unwrapped(written ?? null);
  if (node?.type === "call_expression") return closureIn(childrenOf(field(node, "arguments")).at(-1));
  if (node?.type === "array") return closureIn(childrenOf(node).at(-1));
  return node?.type === "method_definition" || isClosure(node) ? node : undefined;
}

/** The name at the start of a chain of calls, and the path of a `route(path)` on the way. */
function routerOf(call: Node, reader: Reader): { router: string; narrowedTo?: Node } {
  const callee = field(call, "function");
  const receiver = field(callee, "object") ?? callee;
  if (receiver?.type !== "call_expression") return { router: reader.text(field(receiver, "property") ?? receiver) };
  const [path] = childrenOf(field(receiver, "arguments"));
  const narrows = reader.text(field(field(receiver, "function"), "property")) === "route" && path?.type !== "object";
  return { ...routerOf(receiver, reader), ...(narrows && { narrowedTo: path }) };
}

/** Caches and HTTP clients also have a `get` that takes a string and a function. */
function isServed(router: string, path: Node, handler: Node, reader: Reader): boolean {
  const parameters = reader.text(field(handler, "parameters") ?? field(handler, "parameter"));
  const takesRequest = REQUEST_FIRST.test(parameters);
  if (takesRequest && RESPONSE_SECOND.test(parameters)) return true;
  if (path.type === "string" && !/^([/*]|$)/.test(unquoted(path, reader))) return false;
  return takesRequest || ROUTER_NAME.test(router) || isDeclaredRouter(router, reader.source);
}

function isDeclaredRouter(name: string, source: string): boolean {
  const declarations = source.matchAll(/\b(\w+)\s*[:=]\s*(?:require\(["'])?(?:express|Express|Router|[Ff]astify)/g);
  return Array.from(declarations).some(([, declared]) => declared === name);
}
