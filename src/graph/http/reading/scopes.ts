import type { Node } from "web-tree-sitter";
import { field } from "../../facts/syntax.js";
import type { Expression } from "../expression.js";

export interface Binder {
  /** `this.NAME` is a field of the class around it. */
  name: string;
  value(): Expression;
  /** It sets a name that may have been declared further out. */
  assigns?: boolean;
}

/** The part of a `Dialect` that says where names are bound. */
export interface ScopeRules {
  /** Node types. */
  functions: string[];
  classes: string[];
  /** By node type. */
  binders: object;
  /** Whether a class's members are in scope in its methods. */
  implicitThis: boolean;
  /** The position is that of the argument in a call, so a receiver has none. */
  parameters(scope: Node): { name: string; type: Node | null; position: number }[];
}

export type Binding = Binder & { start: number; end: number };

export interface Scope {
  kind: "module" | "class" | "function";
  /** A class's name. */
  name: string;
  node: Node;
  start: number;
  end: number;
  parent: Scope | undefined;
  bindings: Map<string, Binding[]>;
  parameters?: ReturnType<ScopeRules["parameters"]>;
}

const FIELD = /^(this|self)\./;

/** Where a file binds its names. Blocks are no scopes here: a name holds what it was last given. */
export class Scopes {
  readonly module: Scope;
  private readonly scopes: Scope[];
  private readonly properties = new Map<string, Binding>();

  constructor(
    root: Node,
    private readonly dialect: ScopeRules,
    bindersOf: (node: Node) => Binder[],
  ) {
    const { functions, classes, binders } = dialect;
    this.module = { ...scopeOf("module", root, undefined), start: 0, end: Infinity };
    this.scopes = [this.module];
    let current = this.module;
    for (const node of root.descendantsOfType([...new Set([...functions, ...classes, ...Object.keys(binders)])])) {
      const { type, startIndex: start } = node;
      while (current.parent && current.end <= start) current = current.parent;
      for (const binder of bindersOf(node)) this.bind(current, { ...binder, start, end: node.endIndex });
      if (!functions.includes(type) && !classes.includes(type)) continue;
      current = scopeOf(classes.includes(type) ? "class" : "function", node, current);
      this.scopes.push(current);
    }
  }

  all(): readonly Scope[] {
    return this.scopes;
  }

  /** Innermost first. */
  visibleAt(at: number): Scope[] {
    return this.around(at).filter(({ kind }, depth) => kind !== "class" || depth === 0 || this.dialect.implicitThis);
  }

  classAt(at: number): Scope | undefined {
    return this.around(at).find(({ kind }) => kind === "class");
  }

  /** The last binding before `at`. A later one counts for code that runs later, as a function's body does. */
  find(scope: Scope, name: string, at: number): Binding | undefined {
    const bindings = scope.bindings.get(name);
    if (!bindings) return undefined;
    if (scope.kind === "class") return bindings.findLast(({ start, end }) => at < start || end <= at);
    const earlier = bindings.findLast(({ end }) => end <= at);
    if (earlier || this.parametersOf(scope).some((parameter) => parameter.name === name)) return earlier;
    return bindings.findLast(({ start }) => start > at);
  }

  /** An assignment to a property, as in `client.BaseAddress = …`. */
  anywhere(name: string): Binding | undefined {
    return this.properties.get(name);
  }

  parametersOf(scope: Scope): ReturnType<ScopeRules["parameters"]> {
    scope.parameters ??= scope.parent ? this.dialect.parameters(scope.node) : [];
    return scope.parameters;
  }

  private around(at: number): Scope[] {
    const innermost = this.scopes.findLast(({ start, end }) => start <= at && at < end);
    return outwardFrom(innermost);
  }

  private bind(current: Scope, binding: Binding): void {
    const name = binding.name.replace(FIELD, "");
    if (name.includes(".")) {
      this.properties.set(name, binding);
      return;
    }
    const holds = (scope: Scope) =>
      name === binding.name ? binding.assigns && scope.bindings.has(name) : scope.kind === "class";
    const scope = outwardFrom(current).find(holds) ?? (name === binding.name ? current : undefined);
    scope?.bindings.set(name, [...(scope.bindings.get(name) ?? []), binding]);
  }
}

function outwardFrom(innermost: Scope | undefined): Scope[] {
  const scopes: Scope[] = [];
  for (let scope = innermost; scope; scope = scope.parent) scopes.push(scope);
  return scopes;
}

function scopeOf(kind: Scope["kind"], node: Node, parent: Scope | undefined): Scope {
  const name = kind === "class" ? (field(node, "name")?.text ?? "default") : "";
  return { kind, name, node, start: node.startIndex, end: node.endIndex, parent, bindings: new Map() };
}
