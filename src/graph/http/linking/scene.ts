import { imported } from "../../facts/chain.js";
import { EXPORTS_KEY, kindOfKey, lastNameOfKey, MODULE_KEY, Space, withoutOrdinal } from "../../facts/facts.js";
import type { Language } from "../../languages/language.js";
import type { Catalog } from "../../resolve/catalog.js";
import { type Evaluator, evaluator } from "../../resolve/evaluate.js";
import { asValues, isOutside, type Value } from "../../resolve/value.js";
import {
  type Call,
  type Callable,
  type Expression,
  type Fields,
  fieldOf,
  functionId,
  member,
  UNKNOWN,
  withLabel,
} from "../expression.js";

/** The index, as linking needs it. Like the catalog, it records what is asked of it. */
export interface Index {
  catalog: Catalog;
  keysIn(path: string): string[];
  /** Empty for a file that has yet to be read for them. The site is then read again. */
  definitions(path: string): Fields;
  /** The innermost symbol that holds all these lines. */
  symbolAround(lines: Omit<Callable, "kind">): number | undefined;
  symbol(id: number): { startLine: number; endLine: number; signature: string } | undefined;
}

export type Place = Extract<Expression, { kind: "place" }>;

/** These are known by name, also in a tree that holds their source. */
const LIBRARY = /^(django|flask|fastapi|requests|httpx|axios|express|fastify)\b/;
/** Constants in different files may be defined by each other. */
const MAX_DEPTH = 40;
const MAX_STEPS = 100_000;

/** Follows one site's expressions into other files, by the graph's own resolver. */
export class Scene {
  private resolver?: Evaluator;
  private depth = 0;
  private steps = 0;

  constructor(
    readonly path: string,
    readonly index: Index,
    private readonly language: Language,
  ) {}

  /** Evaluates names, members and callees. Arguments and parts stay as they are written. */
  value(expression: Expression | undefined): Expression {
    if (!expression || this.depth > MAX_DEPTH || this.steps++ > MAX_STEPS) return UNKNOWN;
    this.depth++;
    const value = this.step(expression);
    this.depth--;
    return value === expression ? value : withNotesOf(expression, value);
  }

  /** As `value`, but a call in the tree gives what it returns, and a CommonJS module what it exports. */
  result(expression: Expression | undefined): Expression {
    const value = this.value(expression);
    const next = value.kind === "call" ? this.returned(value) : this.exported(value);
    if (!next) return value;
    this.depth++;
    const result = this.result(next);
    this.depth--;
    return result.kind === "unknown" ? value : withNotesOf(value, result);
  }

  /** What a library would call it: `axios.create().get`. Something known only by its type reads as a call of it. */
  dotted(value: Expression): string {
    if (value.kind === "outside") return value.name;
    if (value.kind === "member") return `${this.dotted(value.of)}.${value.name}`;
    if (value.kind === "call") return `${this.dotted(value.callee)}()`;
    return value.kind === "parameter" && value.type ? `${this.dotted(this.value(value.type))}()` : "?";
  }

  /** The module in the tree that an import of this name would give. */
  moduleAt(specifier: string, from: string): string | undefined {
    const target = this.index.catalog.module(this.language, specifier, from);
    return target && "path" in target ? target.path : undefined;
  }

  /** The lines of a function, or of any other symbol. */
  callable(value: Expression): Callable | undefined {
    if (value.kind !== "place") return value.kind === "function" ? value : undefined;
    const id = this.idOf(value);
    const symbol = id === undefined ? undefined : this.index.symbol(id);
    return symbol && { kind: "function", path: value.path, startLine: symbol.startLine, endLine: symbol.endLine };
  }

  idOf({ path, key }: Place): number | undefined {
    const at = this.index.keysIn(path).indexOf(key);
    return at < 0 ? undefined : this.index.catalog.place(path, key).id;
  }

  /** A member that the graph has a place for, inherited ones included. */
  placeIn({ path, key, isInstance }: Place, name: string): Place | undefined {
    const owner: Value = {
      place: this.index.catalog.place(path, key),
      as: isInstance ? "instance" : "itself",
      wrappers: "",
    };
    return placeOf(this.resolve().memberOf(owner, name));
  }

  /** The method of this name, if the tree has just one. */
  onlyMethod(name: string): Place | undefined {
    return placeOf(this.resolve().sharedValues(Space.methods, name, 1) ?? []);
  }

  private resolve(): Evaluator {
    this.resolver ??= evaluator(this.index.catalog, this.language);
    return this.resolver;
  }

  private step(expression: Expression): Expression {
    switch (expression.kind) {
      case "global":
        return this.held(this.global(expression)) ?? { kind: "outside", name: expression.name };
      case "module": {
        const { path, specifier } = expression;
        const place = LIBRARY.test(specifier) ? undefined : placeOf(this.resolve().evaluate(path, imported(specifier)));
        return place ?? { kind: "outside", name: specifier };
      }
      case "member":
        return this.memberOf(expression.of, expression.name);
      case "call":
        return { ...expression, callee: this.value(expression.callee) };
      default:
        return expression;
    }
  }

  private global({ path, name, owner }: Extract<Expression, { kind: "global" }>): Place | undefined {
    const ownerKey = owner && this.index.keysIn(path).find((key) => isType(key) && lastNameOfKey(key) === owner);
    return placeOf(this.resolve().lexical(this.index.catalog.place(path, ownerKey || MODULE_KEY), name));
  }

  private memberOf(written: Expression, name: string): Expression {
    const first = this.value(written);
    const of = first.kind === "call" ? this.result(first) : first;
    if (of.kind === "outside" && name === "default") return of;
    if (of.kind === "record")
      return fieldOf(of.fields, name) ? this.value(member(of, name)) : { kind: "member", of, name };
    const type = of.kind === "parameter" ? this.value(of.type) : of;
    if (type.kind !== "place") return { kind: "member", of, name };

    const owner = type === of ? type : { ...type, isInstance: true };
    const found = this.held(this.placeIn(owner, name));
    if (found) return found;
    const definition = this.defined(owner.path, isType(owner.key) ? `${lastNameOfKey(owner.key)}.${name}` : name);
    if (definition) return withLabel(this.value(definition), name);
    const whole = this.exported(owner);
    return whole ? this.value(member(whole, name)) : { kind: "member", of, name };
  }

  /** A constant stands for its value. */
  private held(place: Place | undefined): Expression | undefined {
    if (!place || kindOfKey(place.key) !== "constant") return place;
    const names = withoutOrdinal(place.key).replace(/^\w+:/, "").split(".");
    const definition = this.defined(place.path, names.slice(-2).join("."));
    return withLabel(definition ? this.value(definition) : UNKNOWN, names.at(-1));
  }

  private exported(value: Expression): Expression | undefined {
    return value.kind === "place" && value.key === EXPORTS_KEY ? this.defined(value.path, "default") : undefined;
  }

  private returned({ callee: written, args }: Call): Expression | undefined {
    const callee = this.value(this.exported(written) ?? written);
    if (callee.kind === "place" && isType(callee.key)) return { ...callee, isInstance: true };
    const callable = this.callable(callee);
    const result = callable && this.defined(callable.path, functionId(callable));
    return result && withArguments(result, `${functionId(callable)}#`, args);
  }

  private defined(path: string, name: string): Expression | undefined {
    return path === "" ? undefined : fieldOf(this.index.definitions(path), name);
  }
}

export const isType = (key: string) => /^(class|interface|enum|type):/.test(key);

/** An object literal's place is of no use here, as the graph leaves out its plain data. */
function placeOf(values: Value[]): Place | undefined {
  const value = asValues(values).findLast((each) => !isOutside(each) && each.place.kind !== "object");
  return value && { kind: "place", path: value.place.path, key: value.place.key, isInstance: value.as !== "itself" };
}

function withNotesOf({ label, base }: Expression, value: Expression): Expression {
  return label === undefined && !base ? value : { ...withLabel(value, label), base: base ?? value.base };
}

function withArguments(result: Expression, prefix: string, args: Expression[]): Expression {
  return JSON.parse(JSON.stringify(result), (_key, part) =>
    part?.kind === "parameter" && part.id.startsWith(prefix)
      ? (args[Number(part.id.slice(prefix.length))] ?? part)
      : part,
  );
}
