import { type Chain, isName, Step, splitLast } from "../facts/chain.js";
import { MODULE_KEY, type Reference, Space } from "../facts/facts.js";
import type { Language } from "../languages/language.js";
import type { Edge, EdgeKind } from "../symbol.js";
import type { Catalog } from "./catalog.js";
import { type Evaluator, evaluator } from "./evaluate.js";
import type { Lookup } from "./lookups.js";
import { interfaceFinder } from "./structural.js";
import { asTypes, asValues, isKind, isNamespace, isOutside, itself, type Value } from "./value.js";

/** With more candidates than this, a guess is more often wrong than useful. */
const MAX_GUESSES = 3;

interface Target {
  value: Value;
  kind: EdgeKind;
  guessed?: boolean;
}

/** The edges out of one file, and all that was looked up to find them. */
export function resolveFile(
  catalog: Catalog,
  language: Language,
  path: string,
  references: Reference[],
): { edges: Edge[]; lookups: Set<Lookup> } {
  catalog.startFile();
  const evaluation = evaluator(catalog, language);
  const targetsOf = targetFinder(catalog, language, path, evaluation);
  const usedPaths = new Set<string>();
  const namespaces: [source: number, key: string][] = [];
  const firstId = catalog.place(path, MODULE_KEY).id ?? 0;
  const bySource = new Map<number, Edge[]>();
  for (const [index, referenceKind, chain] of references) {
    const source = firstId + index;
    const edges = bySource.get(source) ?? [];
    bySource.set(source, edges);
    for (const { value, kind, guessed = false } of targetsOf[referenceKind](chain, index)) {
      if (kind === "imports" && isNamespace(value)) namespaces.push([source, value.place.key]);
      else if (!guessed) usedPaths.add(value.place.path);
      const target = value.as === "itself" && value.wrappers === "" ? catalog.idOf(value.place) : undefined;
      if (target !== undefined && (target !== source || kind === "calls"))
        edges.push({ source, target, kind, guessed });
    }
  }
  // A namespace is no symbol. Importing one imports the files of it that are used, or its only file.
  for (const [source, key] of namespaces) {
    const files = evaluation.entriesOf(Space.files, key);
    for (const file of files.filter((each) => files.length === 1 || usedPaths.has(each.path))) {
      const target = catalog.idOf(catalog.place(file.path, MODULE_KEY));
      if (target !== undefined && file.path !== path)
        bySource.get(source)?.push({ source, target, kind: "imports", guessed: false });
    }
  }
  return { edges: [...bySource.values()].flatMap(withoutRedundant), lookups: catalog.lookups };
}

/** Of one symbol's edges, drops repeats, guesses that are also known, and references that another edge implies. */
function withoutRedundant(edges: Edge[]): Edge[] {
  const rank = (edge: Edge) => (edge.guessed ? 2 : Number(edge.kind === "references"));
  const kept: Edge[] = [];
  let sameTarget: Edge[] = [];
  for (const edge of edges.sort((a, b) => a.target - b.target || rank(a) - rank(b))) {
    if (sameTarget[0]?.target !== edge.target) sameTarget = [];
    if (sameTarget.some(({ kind }) => kind === edge.kind || edge.kind === "references")) continue;
    sameTarget.push(edge);
    kept.push(edge);
  }
  return kept;
}

function targetFinder(
  catalog: Catalog,
  language: Language,
  path: string,
  evaluation: Evaluator,
): Record<Reference[1], (chain: Chain, source: number) => Target[]> {
  const { evaluate, callees, expand, find, sharedValues, overriddenBy } = evaluation;
  const interfacesWith = interfaceFinder(catalog, evaluation);
  const targets = (values: Value[], kind: EdgeKind): Target[] => values.map((value) => ({ value, kind }));

  function calls(chain: Chain): Target[] {
    const [callee, step] = splitLast(chain);
    const named = asValues(evaluate(path, callee));
    if (named.length === 0) return guesses(callee);
    if (named.every(isOutside)) return [];
    const run = callees(named, step).filter((value) => !isOutside(value));
    const known = run.filter((value) => value.as === "itself" && catalog.idOf(value.place) !== undefined);
    // A constant that holds what cannot be followed, such as a wrapped function, is itself what is called.
    const reached = known.length > 0 ? known : named.filter((value) => isKind(value, ["constant"]));
    if (reached.length > MAX_GUESSES) return [];
    return reached
      .flatMap((value) => {
        // A conversion, a value of an alias, or an enum's variant.
        if (isKind(value, ["type", "enum"])) return targets([value], "references");
        if (isKind(value, ["class"]) || step.startsWith(Step.construct)) return creation(value, step);
        return targets([value], isKind(value, ["interface"]) ? "references" : "calls");
      })
      .map((target) => ({ ...target, guessed: target.guessed || reached.length > 1 }));
  }

  function creation(type: Value, step: string): Target[] {
    const instance: Value = { ...type, as: "instance" };
    const constructors = language.constructors.map((name) => find(instance, name)).find((found) => found) ?? [];
    const run = callees(constructors, step);
    const calls = run.map((value): Target => ({ value, kind: "calls", guessed: run.length > 1 }));
    return [{ value: type, kind: "instantiates" }, ...(run.length > MAX_GUESSES ? [] : calls)];
  }

  /** A method called on something of unknown type, where few methods in the tree have its name. */
  function guesses(callee: Chain): Target[] {
    const [receiver, name] = splitLast(callee);
    if ((receiver === "" && !language.globalFunctions) || !isName(name) || language.builtInMethods.has(name)) return [];
    if (receiver !== "" && evaluate(path, receiver).some((value) => find(value, name))) return [];
    return (
      sharedValues(Space.methods, name, MAX_GUESSES)?.map((value) => ({ value, kind: "calls", guessed: true })) ?? []
    );
  }

  function baseTypes(chain: Chain): Value[] {
    return asTypes(evaluate(path, chain)).flatMap((value) => {
      const classes = expand(value).filter((each) => isKind(each, ["class"]));
      return classes.length > 0 ? classes : [value];
    });
  }

  return {
    calls,
    imports(chain) {
      const modules = (value: Value) =>
        isKind(value, ["module"]) ? itself(catalog.place(value.place.path, MODULE_KEY)) : value;
      return targets(evaluate(path, chain).map(modules), "imports");
    },
    extends: (chain) => targets(baseTypes(chain), "extends"),
    implements: (chain) => targets(baseTypes(chain), "implements"),
    inherits: (chain) =>
      baseTypes(chain).map((value) => ({ value, kind: isKind(value, ["interface"]) ? "implements" : "extends" })),
    overrides(chain, source) {
      const inherited = evaluate(path, chain).filter((value) => isKind(value, ["method"]));
      return targets(
        inherited.length > 0 ? overriddenBy(itself(catalog.symbolAt(path, source)), inherited) : [],
        "overrides",
      );
    },
    satisfies(chain, source) {
      const [type, method] = splitLast(chain);
      const interfaces = evaluate(path, type).flatMap((value) => interfacesWith(value, method));
      if (interfaces.length === 0 || catalog.symbolAt(path, source).kind !== "method")
        return targets(interfaces, "implements");
      return targets(
        interfaces.flatMap((value) => find(value, method) ?? []),
        "overrides",
      );
    },
    references(chain) {
      const [type, step] = splitLast(chain);
      const values = step === Step.instance ? asTypes(evaluate(path, type)) : asValues(evaluate(path, chain));
      return targets(
        values.filter(({ place }) => place.kind !== "module"),
        "references",
      );
    },
  };
}
