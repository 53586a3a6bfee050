import type { Node } from "web-tree-sitter";
import type { SymbolKind } from "../symbol.js";
import { type Chain, instanceOf, isName, member, namespace, placeAt, splitLast, THIS, UNKNOWN } from "./chain.js";
import {
  type BaseKind,
  EXPORTS_KEY,
  type FileSymbol,
  MODULE_KEY,
  moduleSymbol,
  oneLine,
  type PlaceKind,
  type ReferenceKind,
  Slot,
  Space,
} from "./facts.js";
import { addBinding, type Binding, type ClassScope, type Scope, type Written } from "./scope.js";
import { linesOf } from "./syntax.js";

export type ChainReader = (node: Node, reader: Reader) => Chain;

/** The part of a `Language` that reading one file needs. */
export interface ReadingRules {
  /** Languages of one family can refer to each other, and must agree on how names are resolved. */
  family: string;
  /** By node type. An expression gives its value, and a type gives a value of that type. Anything else is unknown. */
  chains: Record<string, ChainReader>;
  classScope: ClassScope;
  /** Added to the names under which functions are bound, where they cannot clash with variables. */
  callableSuffix?: string;
  /** A class may be declared in several parts, each with `Slot.whole`. */
  openClasses?: boolean;
  /** The names under which a class holds its constructor. */
  constructors: string[];
}

export interface Definition {
  kind: SymbolKind;
  name: string;
  /** The symbol's scope stays open to the end of this node. */
  node: Node;
  /** Where the symbol's lines begin and end, if decorators or `export` lie outside `node`. */
  first?: Node;
  last?: Node;
  signature: string;
  /** The name does not refer to the symbol, as a test's title does not. */
  anonymous?: boolean;
  /** The name under which code finds it, if not its own. */
  boundAs?: string;
}

export interface BindOptions {
  declared?: boolean;
  /** The scope that gets the name, if not the current one. */
  scope?: Scope;
  /** A local name even in a class, as a type parameter is. */
  local?: boolean;
  /** The offsets between which the binding holds. By default it starts where its node ends. */
  from?: number;
  until?: number;
}

const WITH_MEMBERS = new Set(["class", "interface", "enum", "type", "object", "extension", "namespace"]);
const WITH_INSTANCES = new Set(["class", "interface", "enum", "extension"]);
/** A longer chain tells nothing more, and reading it could overflow the stack. */
const MAX_CHAIN_DEPTH = 40;
/** A chain that is read from the inside out never gets deep, and each of its prefixes is a reference. */
const MAX_CHAIN_CHARACTERS = 2000;

/** Collects what a language's handlers find in one file. They are called in source order, outer nodes first. */
export class Reader {
  readonly symbols: FileSymbol[];
  readonly keys = [MODULE_KEY];
  readonly module = fileScope(MODULE_KEY);
  /** What importers see, in a language with `explicitExports`. */
  readonly exports = fileScope(EXPORTS_KEY);
  readonly places = [this.module, this.exports];
  readonly placesByKey = new Map<string, Scope>();
  readonly opened = new Map<number, Scope>();
  readonly claimed = new Set<number>();
  /** By node id: what a closure's first parameter receives, as the call around it tells. */
  readonly expected = new Map<number, Chain>();
  readonly references: (Written & { kind: ReferenceKind })[] = [];
  readonly fields: { target: Written; name: string; value: Binding }[] = [];
  readonly shared: { space: string; name: string; chain: Chain }[] = [];
  scope = this.module;
  private at = 0;
  private depth = 0;
  private readonly keyCounts = new Map<string, number>();
  private readonly extensions = new Map<string, Scope>();
  private readonly chains = new Map<number, Chain>();

  constructor(
    readonly path: string,
    readonly source: string,
    readonly language: ReadingRules,
    readonly isInTests: boolean,
  ) {
    this.symbols = [moduleSymbol(path, source)];
  }

  /** Closes the scopes that end before the node. */
  moveTo(node: Node): void {
    this.at = node.startIndex;
    while (this.scope.parent && this.scope.end <= this.at) this.scope = this.scope.parent;
  }

  text(node: Node | null | undefined): string {
    return node ? this.source.slice(node.startIndex, node.endIndex) : "";
  }

  /** The node's text up to its body. */
  header(node: Node, body: Node | null | undefined): string {
    return this.source.slice(node.startIndex, body?.startIndex ?? node.endIndex);
  }

  /** An expression, or the value that a type describes, by the language's `chains` table. */
  chain(node: Node | null | undefined): Chain {
    if (!node || this.depth > MAX_CHAIN_DEPTH) return UNKNOWN;
    let chain = this.chains.get(node.id);
    if (chain === undefined) {
      this.depth++;
      chain = this.language.chains[node.type]?.(node, this) ?? UNKNOWN;
      if (chain.length > MAX_CHAIN_CHARACTERS) chain = UNKNOWN;
      this.depth--;
      this.chains.set(node.id, chain);
    }
    return chain;
  }

  /** No handler is called for this node. Its children are still visited. */
  claim(node: Node): void {
    this.claimed.add(node.id);
  }

  /** The innermost open scope of one of these kinds, or else the module. */
  enclosing(...kinds: Scope["kind"][]): Scope {
    let { scope } = this;
    while (scope.parent && !kinds.includes(scope.kind)) scope = scope.parent;
    return scope;
  }

  /** Adds a symbol, binds its name and opens its scope. */
  define({ kind, name, node, first = node, last = node, signature, anonymous, boundAs }: Definition): Scope {
    const outer = this.scope;
    const qualified = outer.prefix + name;
    const scope = this.open(node, kind, qualified);
    scope.symbol = this.symbols.length;
    scope.prefix = `${qualified}.`;
    this.keys.push(scope.key);
    this.symbols.push({
      path: this.path,
      name: qualified,
      lastName: name,
      kind,
      signature: oneLine(signature),
      ...linesOf(first, last),
      parent: outer.symbol,
    });
    if (anonymous) return scope;
    const chain = placeAt(scope.key);
    const isCallable = kind === "method" || kind === "function";
    const bound = boundAs ?? name + ((isCallable && this.language.callableSuffix) || "");
    if (kind === "method") this.publish(Space.methods, bound, chain);
    if (outer.namespace !== undefined) this.publish(namespace(outer.namespace), bound, chain);
    else
      this.bind(bound, chain, node, { scope: outer, declared: outer.hasMembers, from: this.visibleFrom(outer, bound) });
    return scope;
  }

  /** Adds to a table that spans files. The chain is read at the top of this file. */
  publish(space: string, name: string, chain: Chain): void {
    this.shared.push({ space, name, chain });
  }

  /** Opens a scope that is no symbol. It closes by itself at the end of the node. */
  open(node: Node, kind: PlaceKind | "block" = "block", name = this.scope.prefix): Scope {
    const { scope: parent } = this;
    const key = kind === "block" ? parent.key : this.uniqueKey(`${kind}:${name.replace(/[ ~]/g, "_")}`);
    const { symbol, prefix } = parent;
    const scope = { kind, parent, end: node.endIndex, symbol, prefix, key, hasMembers: WITH_MEMBERS.has(kind) };
    this.scope = scope;
    if (kind === "block") return scope;
    this.places.push(scope);
    this.placesByKey.set(key, scope);
    this.opened.set(node.id, scope);
    if (WITH_INSTANCES.has(kind)) this.bindThis(instanceOf(placeAt(key)));
    return scope;
  }

  /** Opens a scope whose symbols become members of a type that may be declared in another file. */
  extend(node: Node, type: Chain, name: string): Scope {
    const identity = `${this.scope.key} ${type}`;
    const earlier = this.extensions.get(identity);
    // One place for all of a file's additions to a type, because each lookup on the type visits every such place.
    if (earlier?.parent === this.scope) {
      earlier.end = node.endIndex;
      this.scope = earlier;
      return earlier;
    }
    const scope = this.open(node, "extension", name);
    this.extensions.set(identity, scope);
    scope.prefix += `${name}.`;
    this.set(scope, Slot.value, type, scope.parent);
    this.publish(Space.extensions, name.replace(/^.*\./, ""), placeAt(scope.key));
    return scope;
  }

  /** Symbols defined in the current scope from now on go to a namespace that spans files, and it is in scope here. */
  share(name: string): void {
    this.scope.namespace = name;
    this.set(this.scope, Slot.opens, namespace(name));
    this.publish(Space.files, namespace(name), placeAt(MODULE_KEY));
    const parts = name === "" ? [] : name.split(".");
    for (const [index, part] of parts.entries()) {
      const space = namespace(parts.slice(0, index).join("."));
      this.publish(space, part, namespace(parts.slice(0, index + 1).join(".")));
    }
  }

  /** Gives a name a value: a member in a module, class or namespace, and elsewhere a local name. */
  bind(name: string, chain: Chain, node: Node, options: BindOptions = {}): void {
    const { scope = this.scope, declared = false, from = node.endIndex, until = Infinity } = options;
    const table = scope.hasMembers && !options.local ? "slots" : "locals";
    addBinding(scope, table, name, { chain, scope: this.scope, at: node.startIndex, declared, from, until });
  }

  /** What `this` is throughout the current scope. */
  bindThis(chain: Chain): void {
    addBinding(this.scope, "locals", THIS, this.declaration(chain, this.scope.parent));
  }

  /** Adds to a slot of a place. The chain's names are looked up from `writtenIn`. */
  set(place: Scope, slot: string, chain: Chain, writtenIn?: Scope): void {
    addBinding(place, "slots", slot, this.declaration(chain, writtenIn));
  }

  /** As `set`, but it counts only if nothing is declared for the slot. */
  infer(place: Scope, slot: string, chain: Chain, at = this.at): void {
    addBinding(place, "slots", slot, { ...this.declaration(chain), at, declared: false });
  }

  /** `this.x = value` and the like. It makes a member if the receiver turns out to be a place in this file. */
  assignField(target: Chain, chain: Chain, declared = false): void {
    const [receiver, name] = splitLast(target);
    if (receiver === "" || !isName(name)) return;
    this.fields.push({ target: this.declaration(receiver), name, value: { ...this.declaration(chain), declared } });
  }

  /** Gives the class or extension that was just opened a base type. */
  inherit(kind: BaseKind, type: Chain, slot: string = Slot.bases): void {
    this.set(this.scope, slot, type, this.scope.parent);
    this.refer(kind, type);
  }

  /** Binds a name to something imported. With no member named, that is the module itself. */
  importAs(name: string, module: Chain, memberName: string | undefined, node: Node, scope = this.scope): void {
    const chain = memberName === undefined ? module : member(module, memberName);
    this.bind(name, chain, node, { scope, declared: scope.hasMembers });
    this.refer("imports", chain);
  }

  /** The chain of a `calls` reference ends with its call or construct step. */
  refer(kind: ReferenceKind, chain: Chain): void {
    if (chain !== UNKNOWN) this.references.push({ kind, chain, scope: this.scope, at: this.at });
  }

  private declaration(chain: Chain, scope = this.scope): Binding {
    return { chain, scope, at: this.at, declared: true, from: 0, until: Infinity };
  }

  /** A local function can be used above its definition, unless the name had another meaning there. */
  private visibleFrom(scope: Scope, name: string): number {
    return scope.hasMembers || scope.locals?.has(name) ? this.at : 0;
  }

  private uniqueKey(key: string): string {
    const count = this.keyCounts.get(key) ?? 0;
    this.keyCounts.set(key, count + 1);
    return count === 0 ? key : `${key}~${count}`;
  }
}

function fileScope(key: string): Scope {
  return { kind: "module", parent: undefined, end: Infinity, symbol: 0, prefix: "", key, hasMembers: true };
}
