import type { Node } from "web-tree-sitter";
import { type Chain, called, imported, placeAt, UNKNOWN } from "../facts/chain.js";
import { Slot, Space } from "../facts/facts.js";
import type { Reader } from "../facts/reader.js";
import { field, fields } from "../facts/syntax.js";
import { baseNameOf, foldersUpFrom, joinPath } from "./folders.js";
import { type Files, type Language, type ModuleTarget, words } from "./language.js";

const SOURCING = /^(source|\.)$/;
/** These take the name of a function or a script as their first argument. */
const RUNNERS = new Set(words("bash coproc exec nohup sh sudo time trap"));

/** Of `"$(dirname "$0")/lib/util.sh"`, all that is known is how it ends. */
function scriptAt(node: Node | undefined, reader: Reader): Chain {
  const path = reader.text(node).replace(/["']/g, "");
  const start = /^.*(?:[)}`]|\$\w+)\/?/s.exec(path)?.[0].length ?? 0;
  return start < path.length && !/^[/~]|\s/.test(path.slice(start)) ? imported(path.slice(start)) : UNKNOWN;
}

function run(node: Node | undefined, reader: Reader): void {
  const word = reader.text(node).replace(/^["']|["']$/g, "");
  if (/\/|\.(ba)?sh$/.test(word)) reader.refer("calls", called(scriptAt(node, reader)));
  else if (/^\w[\w:.-]*$/.test(word)) reader.refer("calls", called(word));
}

function command(node: Node, reader: Reader): void {
  const name = field(node, "name") ?? undefined;
  const operand = () => fields(node, "argument").find((argument) => !reader.text(argument).startsWith("-"));
  if (SOURCING.test(reader.text(name))) {
    const script = scriptAt(operand(), reader);
    reader.set(reader.module, Slot.reexports, script);
    reader.refer("imports", script);
  } else {
    run(RUNNERS.has(reader.text(name)) ? operand() : name, reader);
  }
}

/** A function is global, wherever it is defined. */
function defineFunction(node: Node, reader: Reader): void {
  const name = reader.text(field(node, "name"));
  const signature = reader.header(node, field(node, "body"));
  const chain = placeAt(reader.define({ kind: "function", name, node, signature, anonymous: true }).key);
  reader.set(reader.module, name, chain);
  reader.publish(Space.methods, name, chain);
}

/** The folder that a script runs in is not known: its own is tried, those above it, and then any that is the only fit. */
function resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined {
  const near = foldersUpFrom(folder).map((above) => joinPath(above, specifier));
  const [only, rival] = files.named(baseNameOf(specifier)).filter((each) => each.endsWith(`/${joinPath(specifier)}`));
  const path = near.find((each) => files.has(each)) ?? (rival ? undefined : only);
  return path === undefined ? undefined : { path };
}

export const shell: Language = {
  family: "shell",
  handlers: { command, function: defineFunction },
  chains: {},
  isImport: (node) => node.type === "command" && SOURCING.test(field(node, "name")?.text ?? ""),
  classScope: "closed",
  globalFunctions: true,
  undeclared: () => UNKNOWN,
  explicitExports: false,
  constructors: [],
  // Scripts wrap these in functions of the same name, for their own use.
  builtInMethods: new Set(
    words("cat cd cp curl docker echo exit git grep ls make mkdir mv popd printf pushd rm sed test"),
  ),
  collectionMethods: new Map(),
  resolveModule,
};
