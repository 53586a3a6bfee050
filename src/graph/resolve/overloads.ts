import { lastNameOfKey, Slot } from "../facts/facts.js";
import type { Catalog } from "./catalog.js";
import type { MemberFinder } from "./members.js";
import { isKind, type Value } from "./value.js";

interface Arity {
  least: number;
  most: number;
  types: string[];
}

/** Type arguments are not followed, so a parameter whose type is named like a type parameter matches any other. */
const TYPE_PARAMETER = /^([A-Z]\d?|T[A-Z][a-z]\w*)$/;
/** Bounds the climb through base types, which may form a cycle. */
const MAX_ANCESTORS = 12;

/** Chooses among functions of one name, by the parameters that they declare. */
export function overloadFinder(catalog: Catalog, members: MemberFinder, suffix = "") {
  function arityOf({ place }: Value): Arity | undefined {
    const [least, most, ...types] = catalog.slot(place, Slot.arity)?.[0]?.split(" ") ?? [];
    return least === undefined ? undefined : { least: Number(least), most: Number(most), types };
  }

  function overrides(method: Value, inherited: Value): boolean {
    const own = arityOf(method)?.types;
    const theirs = arityOf(inherited)?.types;
    if (!own || !theirs) return true;
    return own.length === theirs.length && theirs.every((type, at) => type === own[at] || TYPE_PARAMETER.test(type));
  }

  /** The methods of the same name in the nearest base type that has any. */
  function above(method: Value | undefined): Value[] {
    if (!method || !isKind(method, ["method"])) return [];
    const [owner] = members.slotValues(method.place, Slot.outer) ?? [];
    const types = owner?.place.kind === "extension" ? members.extended(owner.place) : owner ? [owner] : [];
    return types
      .flatMap((type) => members.find({ ...type, as: "super" }, lastNameOfKey(method.place.key) + suffix) ?? [])
      .filter((value) => isKind(value, ["method"]));
  }

  /** These methods, then the inherited overloads that none of them overrides. */
  function withInherited(methods: Value[]): Value[] {
    const all = [...methods];
    let level = above(methods[0]);
    for (let depth = 0; level.length > 0 && depth < MAX_ANCESTORS; depth++) {
      all.push(...level.filter((inherited) => !all.some((method) => overrides(method, inherited))));
      level = above(level[0]);
    }
    return all;
  }

  /** The overloads that take this many arguments. One that needs no default and no rest parameter wins. */
  function fitting(functions: Value[], count: number): Value[] {
    const fit = withInherited(functions).filter((value) => {
      const { least = 0, most = Infinity } = arityOf(value) ?? {};
      return least <= count && count <= most;
    });
    const exact = fit.filter((value) => arityOf(value)?.most === count);
    return exact.length > 0 ? exact : fit;
  }

  /** Of the inherited methods of its name, those that a method takes the place of. */
  function overriddenBy(method: Value, inherited: Value[]): Value[] {
    if (!arityOf(method)) return inherited;
    return withInherited(inherited).filter((each) => overrides(method, each));
  }

  return { fitting, overriddenBy };
}
