import type { Node } from "web-tree-sitter";
import { childrenOf, field, linesOf } from "../../facts/syntax.js";
import {
  type Call,
  type Callable,
  type Expression,
  type Fields,
  functionId,
  member,
  parameterId,
  UNKNOWN,
  withLabel,
} from "../expression.js";
import { type Binder, type Binding, type Scope, type ScopeRules, Scopes } from "./scopes.js";

export type ExpressionReader = (node: Node, reader: FileReader) => Expression;

/** How one language's syntax is reduced to expressions. */
export interface Dialect extends ScopeRules {
  /** By node type. A type gives the name of that type. Anything else is unknown. */
  expressions: Record<string, ExpressionReader>;
  binders: Record<string, (node: Node, reader: FileReader) => Binder[]>;
  /** Node types. */
  calls: string[];
  /** The definition that this call decorates or annotates, if it does. */
  annotated?(call: Node): Node | null;
  annotations?(definition: Node): Node[];
  /** The property through which a client is given its base URL. */
  baseProperty?: string;
}

/** Names are replaced by their values, so a few lines of code could otherwise make an expression of any size. */
const MAX_NODES = 20_000;
const MAX_DEPTH = 60;

/** Reduces the syntax of one file to expressions, on demand: most of a file has no bearing on HTTP. */
export class FileReader {
  readonly scopes: Scopes;
  private readonly open = new Set<Binding>();
  private depth = 0;
  private nodesLeft = 0;

  constructor(
    readonly path: string,
    private readonly root: Node,
    private readonly dialect: Dialect,
  ) {
    this.scopes = new Scopes(root, dialect, (node) => dialect.binders[node.type]?.(node, this) ?? []);
  }

  read(node: Node | null | undefined): Expression {
    if (this.depth === 0) this.nodesLeft = MAX_NODES;
    if (!node || this.depth > MAX_DEPTH || this.nodesLeft-- < 0) return UNKNOWN;
    this.depth++;
    const expression = this.dialect.expressions[node.type]?.(node, this) ?? UNKNOWN;
    this.depth--;
    return expression;
  }

  readAll(nodes: (Node | null | undefined)[]): Expression[] {
    return nodes.map((node) => this.read(node));
  }

  /** What a name holds where `node` is. */
  lookUp(name: string, node: Node): Expression {
    const at = node.startIndex;
    for (const scope of this.scopes.visibleAt(at)) {
      const binding = this.scopes.find(scope, name, at);
      if (binding) return this.withBase(withLabel(this.valueOf(binding), name), name);
      const parameter = this.scopes.parametersOf(scope).find((each) => each.name === name);
      if (!parameter) continue;
      const id = parameterId(this.callable(scope.node), parameter.position);
      const type = parameter.type ? this.read(parameter.type) : undefined;
      return this.withBase({ kind: "parameter", id, path: this.path, type, label: name }, name);
    }
    const owner = this.dialect.implicitThis ? this.scopes.classAt(at)?.name : undefined;
    return { kind: "global", path: this.path, name, owner };
  }

  member(of: Node | null, name: string): Expression {
    const owner = of && /^(this|self)$/.test(of.text) ? this.scopes.classAt(of.startIndex) : undefined;
    if (!of || !owner) return member(this.read(of), name);
    const binding = this.scopes.find(owner, name, Infinity);
    if (binding) return this.withBase(withLabel(this.valueOf(binding), name), name);
    const type: Expression = { kind: "global", path: this.path, name: owner.name };
    return { kind: "member", of: this.call(owner.node, type), name };
  }

  call(node: Node, callee: Expression, args: Expression[] = [], named: Fields = {}): Call {
    // Chained calls start together, and a call ends with its last argument's, so it takes both ends to tell them apart.
    return { kind: "call", id: `${node.startIndex}-${node.endIndex}`, path: this.path, callee, args, named };
  }

  /** A variable's first value or, failing that, some instance of its type. */
  declared(node: Node, value: Node | null | undefined, type: Node | null): Expression {
    return value || !type ? this.read(value) : this.call(node, this.read(type));
  }

  callable(node: Node): Callable {
    return { kind: "function", path: this.path, ...linesOf(node) };
  }

  /** What other files may ask for: `NAME`, `Class.NAME`, and by a function's id what it returns. */
  definitions(): Fields {
    const definitions = new Map<string, Expression>();
    for (const scope of this.scopes.all()) {
      if (scope.kind === "function") definitions.set(functionId(this.callable(scope.node)), this.resultOf(scope.node));
      else
        for (const name of scope.bindings.keys())
          definitions.set(scope.name ? `${scope.name}.${name}` : name, this.last(scope, name));
    }
    return Object.fromEntries([...definitions].filter(([, { kind }]) => kind !== "unknown"));
  }

  /** The value with which a top-level name, or a member of a class, ends up. */
  last(scope: Scope, name: string): Expression {
    const binding = this.scopes.find(scope, name, this.root.endIndex);
    return binding ? this.withBase(this.valueOf(binding), name) : UNKNOWN;
  }

  private resultOf(callable: Node): Expression {
    const body = field(callable, "body");
    if (!body || !/block$|body$/.test(body.type)) return this.read(body);
    const statement = childrenOf(body).at(-1);
    const last = statement?.type === "statement_list" ? childrenOf(statement).at(-1) : statement;
    return last?.type === "return_statement" ? this.read(childrenOf(last)[0]) : UNKNOWN;
  }

  private valueOf(binding: Binding): Expression {
    if (this.open.has(binding)) return UNKNOWN;
    this.open.add(binding);
    const value = binding.value();
    this.open.delete(binding);
    return value;
  }

  private withBase(expression: Expression, name: string): Expression {
    const { baseProperty } = this.dialect;
    const binding = baseProperty && this.scopes.anywhere(`${name}.${baseProperty}`);
    return binding ? { ...expression, base: this.valueOf(binding) } : expression;
  }
}
