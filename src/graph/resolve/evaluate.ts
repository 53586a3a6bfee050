import { type Chain, EXTERNAL, isName, namespace, Root, Step, specifierOf, splitLast, THIS } from "../facts/chain.js";
import { asMemberExtension, EXPORTS_KEY, MODULE_KEY, Slot, withoutOrdinal } from "../facts/facts.js";
import type { Language } from "../languages/language.js";
import type { Catalog } from "./catalog.js";
import { memberFinder } from "./members.js";
import { memoize } from "./memo.js";
import { overloadFinder } from "./overloads.js";
import {
  asTypes,
  asValues,
  distinct,
  flatMap,
  isKind,
  isOutside,
  itself,
  OUTSIDE,
  TYPES,
  type Value,
} from "./value.js";

export type Evaluator = ReturnType<typeof evaluator>;

/** Works out what chains stand for. Make one for each file: what it remembers would hide lookups from the next. */
export function evaluator(catalog: Catalog, language: Language) {
  const evaluate = memoize<string, Value[]>([], (path, chain): Value[] => {
    const [before, last] = splitLast(chain);
    return distinct(before === "" ? rootValues(path, last) : stepValues(path, before, last));
  });
  const members = memberFinder(catalog, language, evaluate);
  const { expand } = members;
  const overloads = overloadFinder(catalog, members, language.callableSuffix);

  function rootValues(path: string, root: string): Value[] {
    if (isName(root)) return members.lexical(catalog.place(path, MODULE_KEY), root);
    if (root.startsWith(Root.place)) return [itself(catalog.place(path, root.slice(Root.place.length)))];
    if (root.startsWith(Root.namespace)) return [itself(catalog.place("", root))];
    if (!root.startsWith(Root.module)) return root === EXTERNAL ? [OUTSIDE] : [];
    const target = catalog.module(language, specifierOf(root), path);
    if (!target) return [OUTSIDE];
    if ("namespace" in target) return evaluate("", namespace(target.namespace));
    return [itself(catalog.place(target.path, language.explicitExports ? EXPORTS_KEY : MODULE_KEY))];
  }

  function stepValues(path: string, before: Chain, step: string): Value[] {
    const values = evaluate(path, before);
    if (isName(step)) {
      const found = flatMap(asValues(values), (value) => members.memberOf(value, step));
      const extensions = language.extensionFunctions && found.every(isOutside) ? extensionsOn(values, step, path) : [];
      return extensions.length > 0 ? extensions : found;
    }
    if (step.startsWith(Step.call)) return fromCollection(path, before) ?? flatMap(callees(values, step), resultOf);
    if (step.startsWith(Step.result)) {
      const slot = Slot.returns + step.slice(Step.result.length);
      return values.flatMap((value) => (isOutside(value) ? value : (members.slotValues(value.place, slot) ?? [])));
    }
    if (step.startsWith(Step.construct)) return asValues(values).flatMap(construct);
    if (step.startsWith(Step.lexical))
      return values.flatMap(({ place }) => members.lexical(place, step.slice(Step.lexical.length)));
    switch (step) {
      case Step.instance:
        return flatMap(asTypes(values), instantiate);
      case Step.classOf:
        return values.flatMap(expand).map((value) => itself(value.place));
      case Step.super:
        return values.map((value) => ({ ...value, as: "super" }));
      case Step.list:
        return values.map((value) => ({ ...value, wrappers: `${value.wrappers}l` }));
      case Step.promise:
        return values.map((value) => ({ ...value, wrappers: `${value.wrappers}p` }));
      case Step.element:
        return values.flatMap(expand).flatMap((value) => unwrap(value, "l") ?? []);
      case Step.await:
        return values.flatMap((value) => expand(value).flatMap((each) => unwrap(each, "p") ?? each));
      default:
        return [];
    }
  }

  /** The extension functions of this name that the file can see, and whose receiver one of the values may be. */
  function extensionsOn(receivers: Value[], name: string, path: string): Value[] {
    if (receivers.length === 0 && language.builtInMethods.has(name)) return [];
    const types = receivers
      .flatMap(expand)
      .flatMap(({ place, wrappers }) => (wrappers === "" ? members.lineageOf(place) : OUTSIDE.place));
    const module = catalog.place(path, MODULE_KEY);
    return [...(members.slotValues(module, asMemberExtension(name)) ?? []), ...members.lexical(module, name)].filter(
      ({ place }) => {
        const wanted = members.slotValues(place, Slot.receiver);
        // A type parameter takes any value, and a value of unknown type may be of any.
        return (
          wanted && (wanted.length === 0 || types.length === 0 || wanted.some((type) => types.includes(type.place)))
        );
      },
    );
  }

  /** What a built-in method of a collection returns, as `items.find(…)` returns an element. */
  function fromCollection(path: string, callee: Chain): Value[] | undefined {
    const [receiver, name] = splitLast(callee);
    const gives = receiver === "" ? undefined : language.collectionMethods.get(name);
    if (!gives) return undefined;
    const lists = evaluate(path, receiver)
      .flatMap(expand)
      .filter((value) => value.wrappers.endsWith("l"));
    if (lists.length === 0) return undefined;
    return gives === "same" ? lists : lists.flatMap((list) => unwrap(list, "l") ?? []);
  }

  function instantiate(type: Value): Value[] {
    if (type.as !== "itself" || isOutside(type)) return [type];
    if (isKind(type, ["extension"])) return members.extended(type.place).flatMap(instantiate);
    const aliasedClasses = isKind(type, ["constant", "module"])
      ? expand(type).filter((value) => isKind(value, ["class", "function"]))
      : [];
    return (aliasedClasses.length > 0 ? aliasedClasses : [type]).map(({ place }) => ({
      place,
      as: "instance",
      wrappers: "",
    }));
  }

  function construct(type: Value): Value[] {
    return isOutside(type)
      ? [type]
      : expand(type)
          .filter((value) => isKind(value, ["class", "function"]))
          .flatMap(instantiate);
  }

  function resultOf(callee: Value): Value[] {
    if (isOutside(callee)) return [callee];
    if (isKind(callee, TYPES)) return instantiate(callee);
    const { place, receiver } = callee;
    return (catalog.slot(place, Slot.returns) ?? []).flatMap((chain) => {
      if (chain !== THIS) return evaluate(place.path, chain);
      return receiver ? [receiver.as === "super" ? { ...receiver, as: "instance" } : receiver] : [];
    });
  }

  /** What a call runs: aliases are followed, a redefinition hides the earlier ones, and the overloads that fit remain. */
  function callees(values: Value[], step: string): Value[] {
    const targets = flatMap(asValues(values), (value) => {
      const followed = isKind(value, ["constant", "module"]) ? expand(value) : [];
      return followed.length > 0 ? followed : [value];
    });
    const count = /\d+$/.exec(step)?.[0];
    const fitting = count === undefined ? targets : overloads.fitting(targets, Number(count));
    if (fitting.length < 2) return fitting;
    const byName = fitting.map((target): [string, Value] => [
      `${target.place.path} ${catalog.slot(target.place, Slot.arity) ? target.place.key : withoutOrdinal(target.place.key)}`,
      target,
    ]);
    return [...new Map(byName).values()];
  }

  return { evaluate, callees, ...overloads, ...members };
}

function unwrap(value: Value, wrapper: string): Value | undefined {
  return value.wrappers.endsWith(wrapper) ? { ...value, wrappers: value.wrappers.slice(0, -1) } : undefined;
}
