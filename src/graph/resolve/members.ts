import { EXTERNAL, isName } from "../facts/chain.js";
import { isPooled, lastNameOfKey, MODULE_KEY, Slot, Space } from "../facts/facts.js";
import type { Language } from "../languages/language.js";
import type { Catalog, Place } from "./catalog.js";
import { memoize } from "./memo.js";
import { sharedReader } from "./shared.js";
import {
  asTypes,
  asValues,
  distinct,
  type Evaluate,
  type Found,
  flatMap,
  isKind,
  isNamespace,
  isOutside,
  itself,
  MAX_VALUES,
  OUTSIDE,
  preferring,
  type Value,
} from "./value.js";

export type MemberFinder = ReturnType<typeof memberFinder>;

const NOT_EXTENSIBLE = new Set(["module", "method", "object", "extension"]);

/** Far more than real types have. Each type holds a list of its own, so a long line of them would cost its square. */
const MAX_LINEAGE = 100;

/** Finds names in places: through extensions, base types, aliases, re-exports and the scopes around a place. */
export function memberFinder(catalog: Catalog, language: Language, evaluate: Evaluate) {
  const { entriesOf, wholeOf, sharedValues, visibleValues } = sharedReader(catalog, language, evaluate);

  function slotValues(place: Place, slot: string): Found {
    const whole = wholeOf(place);
    if (whole !== undefined && isPooled(slot)) return sharedValues(whole, slot);
    const chains = catalog.slot(place, slot);
    if (chains && chains.length > MAX_VALUES && isName(slot)) return crowdedMember(place, slot);
    return chains && flatMap(chains, (chain) => evaluate(place.path, chain));
  }

  /** A member with many values, as of a method with many overloads, is worked out once and not for each use. */
  const crowdedMember = memoize<Place, Value[]>([], (place, name) =>
    distinct((catalog.slot(place, name) ?? []).flatMap((chain) => evaluate(place.path, chain))),
  );

  /** What a constant, a getter or a type alias stands for, followed to the end. Any other value stands for itself. */
  function expand(value: Value): Value[] {
    if (value.wrappers !== "" || isOutside(value) || value.place.kind === "class") return [value];
    return aliased(value.place) ?? [value];
  }

  const aliased = memoize<Place, Found>([], (place) => {
    const values = slotValues(place, Slot.value);
    return values && distinct(asValues(values).flatMap(expand));
  });

  /** The types that an extension extends. */
  const extended = (extension: Place) => asTypes(slotValues(extension, Slot.value) ?? []);

  /** The place and its extensions. */
  const partsOf = memoize<Place, Place[]>([], (place) => {
    if (NOT_EXTENSIBLE.has(place.kind)) return [place];
    const extensions = entriesOf(Space.extensions, lastNameOfKey(place.key))
      .flatMap(({ path, chain }) => evaluate(path, chain))
      .map((extension) => extension.place);
    return [place, ...extensions.filter((extension) => extended(extension).some((type) => type.place === place))];
  });

  function basesOf(place: Place): Place[] {
    const slots = [Slot.mixins, Slot.bases];
    return partsOf(place)
      .flatMap((part) => slots.flatMap((slot) => asTypes(slotValues(part, slot) ?? [])))
      .flatMap((base) => (isKind(base, ["constant"]) ? expand(base) : base))
      .map((base) => base.place);
  }

  function nearestFirst(place: Place): Place[] {
    const lineage = new Set([place]);
    for (const each of lineage)
      if (each !== OUTSIDE.place && lineage.size < MAX_LINEAGE) for (const base of basesOf(each)) lineage.add(base);
    return [...lineage];
  }

  /** The place, then its ancestors. One that is reached twice counts at its last position, as in Python's order. */
  const lineageOf = memoize<Place, Place[]>([], (place): Place[] => {
    if (place === OUTSIDE.place) return [place];
    if (language.nearestBaseWins) return nearestFirst(place);
    const ancestors = basesOf(place).flatMap((base) => lineageOf(base));
    const lastFirst = new Set(ancestors.filter((ancestor) => ancestor !== place).reverse());
    return [place, ...[...lastFirst].reverse()].slice(0, MAX_LINEAGE);
  });

  /** The places whose members this one passes on: what it re-exports, the latest first, and what it stands for. */
  const lendersOf = (place: Place) => [
    ...(slotValues(place, Slot.reexports) ?? []).toReversed(),
    ...asValues(slotValues(place, Slot.value) ?? []),
  ];

  const borrowed = memoize<Place, Found>(undefined, (place, name): Found => firstIn(lendersOf(place), name));

  /** A member of the place that is not inherited. */
  function ownMember(place: Place, name: string): Found {
    let found: Found;
    for (const part of partsOf(place)) {
      const values = slotValues(part, name);
      if (values) found = found ? [...found, ...values] : values;
    }
    if (found || place.kind === "class") return found;
    // `export *` passes on everything but the default.
    const lends = catalog.slot(place, Slot.value) ?? (name !== "default" && catalog.slot(place, Slot.reexports));
    return lends ? borrowed(place, name) : undefined;
  }

  /** `from` is the file in which a bare name is written. */
  function firstIn(values: Value[], name: string, from?: string): Found {
    for (const value of values) {
      const isBare = from !== undefined && isNamespace(value);
      const found = isBare ? visibleValues(value.place.key, name, from) : find(value, name);
      if (found) return found;
    }
    return undefined;
  }

  function find(value: Value, name: string): Found {
    if (isOutside(value) || value.wrappers !== "") return undefined;
    if (isNamespace(value)) return sharedValues(value.place.key, name);
    const lineage = lineageOf(value.place);
    const slot = language.classSide && isKind(value, ["class", "interface"]) ? language.classSide(name) : name;
    for (let at = value.as === "super" ? 1 : 0; at < lineage.length; at++) {
      const place = lineage[at];
      const found = place && place !== OUTSIDE.place && ownMember(place, slot);
      if (found) return found;
    }
    return undefined;
  }

  /** `value.name`. What is missing from something partly outside the tree is taken to be outside too. */
  function memberOf(value: Value, name: string): Value[] {
    const found = find(value, name);
    if (found?.length) return found.map((each) => (isKind(each, ["method"]) ? { ...each, receiver: value } : each));
    const isModule = isKind(value, ["module"]);
    const submodule = isModule ? language.submodule?.(value.place.path, name, catalog) : undefined;
    if (submodule !== undefined) return [itself(catalog.place(submodule, MODULE_KEY))];
    if (found) return found;
    const reachesOutside = (each: Value) => each.wrappers !== "" || lineageOf(each.place).includes(OUTSIDE.place);
    return isModule || isNamespace(value) || expand(value).some(reachesOutside) ? [OUTSIDE] : [];
  }

  /** A bare name: in the place, in what it opens, then in the places around it. One found nowhere is built in. */
  function lexical(place: Place, name: string): Value[] {
    const isExtension = place.kind === "extension";
    const here = firstIn(isExtension ? extended(place) : [itself(place)], name);
    if (here) return here;
    const opened = firstIn(slotValues(place, Slot.opens) ?? [], name, place.path);
    // Files that are never built together may define one name in one namespace.
    if (opened) return preferring(opened, (value) => value.place.path === place.path);
    if (place.key === MODULE_KEY) return evaluate(place.path, language.undeclared?.(name) ?? EXTERNAL);
    return lexical(slotValues(place, Slot.outer)?.[0]?.place ?? catalog.place(place.path, MODULE_KEY), name);
  }

  return { entriesOf, lineageOf, slotValues, sharedValues, expand, extended, find, memberOf, lexical };
}
