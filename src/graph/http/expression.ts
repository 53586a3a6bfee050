/** An expression in any language, with the names that its own file binds replaced by what they hold. */
export type Expression = Notes &
  (
    | { kind: "unknown" }
    | { kind: "text"; text: string }
    /** Texts or lists, end to end. */
    | { kind: "join"; parts: Expression[] }
    /** A setting and its default, or the branches of a condition. */
    | { kind: "either"; parts: Expression[] }
    | { kind: "list"; parts: Expression[] }
    | { kind: "record"; fields: Fields }
    | { kind: "member"; of: Expression; name: string }
    /** A name that only the graph's resolver can find. `owner` is the class around it. */
    | { kind: "global"; path: string; name: string; owner?: string }
    | { kind: "module"; path: string; specifier: string }
    | { kind: "parameter"; id: string; path: string; type?: Expression }
    | Callable
    | Call
    /** These two arise only when an expression is evaluated: something from a library, and a place in the graph. */
    | { kind: "outside"; name: string }
    | { kind: "place"; path: string; key: string; isInstance: boolean }
  );

interface Notes {
  /** The names through which it was reached, which may tell what service a URL belongs to. */
  label?: string;
  /** A base URL that is assigned to it after it is made. */
  base?: Expression;
}

export type Fields = Record<string, Expression>;

export interface Callable {
  kind: "function";
  path: string;
  startLine: number;
  endLine: number;
}

/** Also a construction, an annotation, or a variable known only by its type. */
export interface Call {
  kind: "call";
  /** With `path`, what makes two mentions of one router the same. */
  id: string;
  path: string;
  callee: Expression;
  args: Expression[];
  named: Fields;
}

export interface Declaration {
  name: string;
  annotations: Call[];
}

/** A place in a file that a framework's cue points to. */
export interface Site {
  framework: string;
  line: number;
  /** A call or, for a framework that reads whole files, the value of its variable. */
  expression: Expression;
  /** If the call is an annotation or a decorator, what it stands on. */
  on?: Declaration & { callable: Callable; owner?: Declaration };
}

export const UNKNOWN: Expression = { kind: "unknown" };

export const text = (value: string): Expression => ({ kind: "text", text: value });
export const member = (of: Expression, name: string): Expression =>
  (of.kind === "record" ? withLabel(fieldOf(of.fields, name), of.label, name) : undefined) ?? {
    kind: "member",
    of,
    name,
  };

/** The names come from users' code, where `constructor` is a name like any other. */
export const fieldOf = (fields: Fields, name: string) => (Object.hasOwn(fields, name) ? fields[name] : undefined);

export function withLabel<Labelled extends Expression | undefined>(
  expression: Labelled,
  ...names: (string | undefined)[]
): Labelled {
  return expression && { ...expression, label: [...names, expression.label].filter(Boolean).join(" ") };
}

/** The last word of what is called: `get` in `client.get(url)`. */
export function calledName({ callee }: Call): string {
  return "name" in callee ? callee.name.slice(callee.name.lastIndexOf(".") + 1) : "";
}

export const receiverOf = ({ callee }: Call): Expression => (callee.kind === "member" ? callee.of : UNKNOWN);

/** The calls of `a().b().c()`, from the last to the first. */
export function chainOf(expression: Expression): Call[] {
  return expression.kind === "call" ? [expression, ...chainOf(receiverOf(expression))] : [];
}

/** A function is known by its last line, on which its syntax and its symbol agree whatever stands before it. */
export const functionId = ({ path, endLine }: Pick<Callable, "path" | "endLine">) => `${path}:${endLine}`;
export const parameterId = (callable: Callable, position: number) => `${functionId(callable)}#${position}`;
