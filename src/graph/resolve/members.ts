import type { Chain } from "../facts/chain.js";
import { lastNameOfKey, MODULE_KEY, Slot, Space, sharedSlot } from "../facts/facts.js";
import type { Language } from "../languages/language.js";
import type { Catalog, Place } from "./catalog.js";
import { memoize } from "./memo.js";
import {
  asTypes,
  asValues,
  distinct,
  flatMap,
  isKind,
  isNamespace,
  isOutside,
  itself,
  OUTSIDE,
  type Value,
} from "./value.js";

type Evaluate = (path: string, chain: Chain) => Value[];

/** Undefined if there is no such member. Empty if there is one, of unknown value. */
type Found = Value[] | undefined;

const NOT_EXTENSIBLE = new Set(["module", "method", "object", "extension"]);

/** Finds names in places: through extensions, base types, aliases, re-exports and the scopes around a place. */
export function memberFinder(catalog: Catalog, language: Language, evaluate: Evaluate) {
  function slotValues(place: Place, slot: string): Found {
    const chains = catalog.slot(place, slot);
    return chains && flatMap(chains, (chain) => evaluate(place.path, chain));
  }

  function sharedValues(space: string, name: string, most = Infinity): Found {
    const entries = catalog.shared(sharedSlot(language.family, space, name));
    if (entries.length === 0 || entries.length > most) return undefined;
    return distinct(entries.flatMap(({ path, chain }) => evaluate(path, chain)));
  }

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
    const extensions = catalog
      .shared(sharedSlot(language.family, Space.extensions, lastNameOfKey(place.key)))
      .flatMap(({ path, chain }) => evaluate(path, chain))
      .map((extension) => extension.place);
    return [place, ...extensions.filter((extension) => extended(extension).some((type) => type.place === place))];
  });

  /** The place, then its ancestors. One that is reached twice counts at its last position, as in Python's order. */
  const lineageOf = memoize<Place, Place[]>([], (place): Place[] => {
    if (place === OUTSIDE.place) return [place];
    const bases = partsOf(place).flatMap((part) => asTypes(slotValues(part, Slot.bases) ?? []));
    const types = bases.flatMap((base) => (isKind(base, ["constant"]) ? expand(base) : base));
    const ancestors = types.flatMap((type) => lineageOf(type.place));
    return [place, ...ancestors.filter((ancestor, at) => ancestor !== place && ancestors.lastIndexOf(ancestor) === at)];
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

  function firstIn(values: Value[], name: string): Found {
    for (const value of values) {
      const found = find(value, name);
      if (found) return found;
    }
    return undefined;
  }

  function find(value: Value, name: string): Found {
    if (isOutside(value) || value.wrappers !== "") return undefined;
    if (isNamespace(value)) return sharedValues(value.place.key, name);
    const lineage = lineageOf(value.place);
    for (let at = value.as === "super" ? 1 : 0; at < lineage.length; at++) {
      const place = lineage[at];
      const found = place && place !== OUTSIDE.place && ownMember(place, name);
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
    const found = here ?? firstIn(slotValues(place, Slot.opens) ?? [], name);
    if (found || place.key === MODULE_KEY) return found ?? [OUTSIDE];
    return lexical(slotValues(place, Slot.outer)?.[0]?.place ?? catalog.place(place.path, MODULE_KEY), name);
  }

  return { slotValues, sharedValues, expand, extended, find, memberOf, lexical };
}
