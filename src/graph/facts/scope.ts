import { type Chain, EXTERNAL, isName, member, placeAt, Root, rootOf, Step, THIS, UNKNOWN } from "./chain.js";
import { MODULE_KEY, type PlaceKind } from "./facts.js";

/** A chain, with where it was written: its root is looked up from there. */
export interface Written {
  chain: Chain;
  scope: Scope;
  at: number;
}

export interface Binding extends Written {
  /** A definition, an import or a declared type. It outranks what is merely assigned. */
  declared: boolean;
  /** The offsets between which a local name has this value. */
  from: number;
  until: number;
}

export interface Scope {
  kind: PlaceKind | "block";
  parent: Scope | undefined;
  end: number;
  /** The index of the innermost symbol, which is the source of the references made here. */
  symbol: number;
  /** What qualifies the names of symbols defined here, as in `QuerySet.`. */
  prefix: string;
  /** The place that this scope is, or for a block, is in. */
  key: string;
  /** Names defined here are members of the place, which other files can reach, and not local names. */
  hasMembers: boolean;
  /** The namespace that receives the symbols defined here. */
  namespace?: string;
  /** For a method, what it overrides, if that is not the inherited member of its name. `UNKNOWN` for nothing. */
  overrides?: Chain;
  locals?: Map<string, Binding[]>;
  slots?: Map<string, Binding[]>;
}

export function addBinding(scope: Scope, table: "locals" | "slots", name: string, binding: Binding): void {
  scope[table] ??= new Map();
  const bindings = scope[table].get(name);
  if (bindings) bindings.push(binding);
  else scope[table].set(name, [binding]);
}

/** Where a class's members are in scope as bare names: nowhere, in its body, or in its methods too. */
export type ClassScope = "closed" | "body" | "implicit-this";

/** Generated code can feed one variable into the next without end. */
const MAX_SUBSTITUTIONS = 12;

/** Rewrites chains so that they mean the same anywhere in their file: local names give way to what they hold. */
export function localizer(classScope: ClassScope, opened: ReadonlyMap<number, Scope>) {
  /** The binding that a name refers to, or else the scope from which the resolver must look for it. */
  function lookUp(name: string, { scope: start, at }: Written): Binding | Scope {
    let deferred = false;
    let searchFrom: Scope | undefined;
    for (let scope = start; ; scope = scope.parent) {
      const binding = bindingAt(scope.locals?.get(name), at, deferred);
      if (binding) return binding;
      if (!scope.parent) return searchFrom ?? scope;
      if (scope.hasMembers && membersInScope(scope, name, at, deferred)) searchFrom ??= scope;
      deferred ||= scope.kind === "function" || scope.kind === "method";
    }
  }

  function membersInScope(scope: Scope, name: string, at: number, inFunction: boolean): boolean {
    if (scope.kind === "namespace") return true;
    if (scope.kind === "object" || classScope === "closed") return false;
    return classScope === "implicit-this" || (!inFunction && isDefinedBefore(scope, name, at));
  }

  function localize(written: Written, depth = 0): Chain {
    const { chain } = written;
    const root = rootOf(chain);
    const steps = chain.slice(root.length);
    if (root.startsWith(Root.node)) {
      const scope = opened.get(Number(root.slice(Root.node.length)));
      return (scope ? placeAt(scope.key) : UNKNOWN) + steps;
    }
    if (!isName(root) && root !== THIS) return chain;
    const found = lookUp(root, written);
    if ("chain" in found) return (depth < MAX_SUBSTITUTIONS ? localize(found, depth + 1) : UNKNOWN) + steps;
    if (root === THIS) return UNKNOWN + steps;
    return found.key === MODULE_KEY ? chain : member(placeAt(found.key), Step.lexical + root) + steps;
  }

  /** Whether the chain is only a local variable. Reading one refers to nothing new. */
  function isVariable(written: Written): boolean {
    if (written.chain.includes(" ")) return false;
    const found = lookUp(written.chain, written);
    return "chain" in found && (written.chain === THIS || !/^%[@<]/.test(found.chain));
  }

  /** As `localize`, without the steps from a root that leads nowhere. */
  function localizeValue(written: Written): Chain {
    const chain = localize(written);
    const root = rootOf(chain);
    return root === UNKNOWN || root === EXTERNAL ? root : chain;
  }

  return { localize, localizeValue, isVariable };
}

function isDefinedBefore(scope: Scope, name: string, at: number): boolean {
  return scope.slots?.get(name)?.some((binding) => binding.from <= at) ?? false;
}

/** The latest binding in force. Code in a nested function runs later, so it also sees bindings further down. */
function bindingAt(all: Binding[] | undefined, at: number, deferred: boolean): Binding | undefined {
  if (!all) return undefined;
  const bindings = all.length > 2 * NEARBY ? nearby(all, at) : all;
  let latest: Binding | undefined;
  for (const binding of bindings) {
    if (binding.from <= at && at < binding.until && (binding.declared || !latest?.declared)) latest = binding;
  }
  return latest ?? (deferred ? bindings.find((binding) => binding.until === Infinity) : undefined);
}

const NEARBY = 8;

/** Of a name that is bound again and again, its declaration and the bindings around an offset. They are in source order. */
function nearby(bindings: Binding[], at: number): Binding[] {
  let [low, high] = [1, bindings.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((bindings[middle]?.from ?? 0) <= at) low = middle + 1;
    else high = middle;
  }
  return bindings.slice(0, 1).concat(bindings.slice(Math.max(1, low - NEARBY), low + NEARBY));
}
