import type { Node } from "web-tree-sitter";
import { called, member, namespace, placeAt, UNKNOWN } from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf, field } from "../../facts/syntax.js";
import { bindTypeParameter, inNamespace, setArity } from "../declarations.js";
import { CONSTRUCTOR } from "../language.js";
import { declaratorOf, nameChain, segmentsOf, typeChain } from "./chains.js";

/** What the linker sees of a namespace: the definitions, whichever file has them. */
const linked = (name: string) => namespace(`<linked>${name}`);

/** Lets declarations in other files lead to what was just defined under this name. */
export function offerToLinker(name: string, key: string, node: Node, reader: Reader, within = ""): void {
  const isStatic = /\bstatic\b/.test(reader.header(node, field(node, "declarator") ?? field(node, "body")));
  const around = node.parent?.parent;
  const isHidden = around?.type === "namespace_definition" && !field(around, "name");
  if (!isStatic && !isHidden) reader.publish(linked(inNamespace(within, reader)), name, placeAt(key));
}

/** A prototype, an `extern` variable or a forward declaration: the name is in scope, and means its definition. */
export function declareElsewhere(name: string, reader: Reader): void {
  const space = inNamespace("", reader);
  reader.publish(namespace(space), name, member(linked(space), name));
}

/** The declaration with the `template <…>` before it. */
export function withTemplate(node: Node): Node {
  return node.parent?.type === "template_declaration" ? withTemplate(node.parent) : node;
}

export function bindTemplateParameters(node: Node, reader: Reader): void {
  for (let { parent } = node; parent?.type === "template_declaration"; parent = parent.parent)
    for (const parameter of childrenOf(field(parent, "parameters")))
      if (parameter.type.includes("type_parameter"))
        bindTypeParameter(childOfType(parameter, "type_identifier"), UNKNOWN, node, reader);
}

export function defineFunction(node: Node, reader: Reader): void {
  const declarator = declaratorOf(field(node, "declarator"));
  const qualifiers = segmentsOf(declarator.name, reader);
  const name = qualifiers.pop()?.replace(/(?<!^operator)\(.*/, "") ?? "";
  const parameters = childrenOf(field(declarator.function, "parameters"));
  // A macro before a block, such as a loop's, may be read as a function.
  if (!reader.scope.hasMembers || name === "") return void reader.open(node);
  const isInClass = reader.scope.kind === "class";
  const signature = reader.header(node, childOfType(node, "field_initializer_list") ?? field(node, "body"));
  const details = { node, first: withTemplate(node), signature };
  if (!isInClass && qualifiers.length === 0 && !field(node, "type") && /^[A-Z][A-Z\d_]+$/.test(name)) {
    // `TEST(Suite, name) { … }`
    const title = parameters.map((each) => reader.text(each)).join(".");
    reader.define({ kind: "function", name: title || name, anonymous: true, ...details });
    return;
  }

  const owner = qualifiers.filter(Boolean).join(".");
  if (owner) reader.extend(node, nameChain(qualifiers), owner);
  const isMethod = isInClass || owner !== "";
  const isConstructor = isMethod && `.${reader.scope.prefix}`.endsWith(`.${name}.`);
  const scope = reader.define({
    kind: isMethod ? "method" : "function",
    name,
    boundAs: isConstructor ? CONSTRUCTOR : name,
    ...details,
  });
  if (isConstructor || name.startsWith("~")) scope.overrides = UNKNOWN;
  // What qualifies the name may be a namespace as well as a class.
  if (!isInClass) offerToLinker(name, scope.key, node, reader, owner);
  bindTemplateParameters(node, reader);
  const trailing = childOfType(declarator.function, "trailing_return_type")?.firstNamedChild;
  reader.set(scope, Slot.returns, typeChain(trailing ?? field(node, "type"), reader));
  setParameters(parameters, !isInClass, declarator.function, reader);
}

/** Outside a class, a definition does not repeat its prototype's defaults, so any parameter may have one. */
function setParameters(
  parameters: Node[],
  mayHaveDefaults: boolean,
  declarator: Node | undefined,
  reader: Reader,
): void {
  const declared = parameters
    .filter((each) => reader.text(each) !== "void")
    .map((each) => ({
      type: reader.text(field(each, "type")),
      optional: mayHaveDefaults || each.type.startsWith("optional"),
      rest: each.type.startsWith("variadic"),
    }));
  const isVariadic = childOfType(field(declarator, "parameters"), "...");
  setArity(isVariadic ? [...declared, { type: "", rest: true }] : declared, reader);
}

/** `Base(x)` after a constructor's colon. For a field, it leads nowhere. */
export function initializer(node: Node, reader: Reader): void {
  const target = nameChain(segmentsOf(node.firstNamedChild, reader));
  if (/(^| )\p{Lu}\w*$/u.test(target))
    reader.refer("calls", called(member(target, CONSTRUCTOR), childrenOf(node.lastNamedChild).length));
}
