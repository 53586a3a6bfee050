import { type Chain, isNamespaceChain } from "../facts/chain.js";
import { lastNameOfKey, MODULE_KEY, Slot, sharedSlot } from "../facts/facts.js";
import { baseNameOf } from "../languages/folders.js";
import type { Language } from "../languages/language.js";
import { isTestPath } from "../test-paths.js";
import type { Catalog, Entry, Place } from "./catalog.js";
import { memoize } from "./memo.js";
import { distinct, type Evaluate, type Found, MAX_VALUES, type Value } from "./value.js";

/** Reads the tables that span files: namespaces, and classes that are declared in parts. */
export function sharedReader(catalog: Catalog, language: Language, evaluate: Evaluate) {
  const entriesOf = (space: string, name: string) => catalog.shared(sharedSlot(language.family, space, name));

  /** The namespace that holds the members of all parts of a class, if it may have several. */
  const wholeOf = (place: Place): Chain | undefined =>
    language.openClasses ? catalog.slot(place, Slot.whole)?.[0] : undefined;

  function valuesOf(entries: Entry[]): Found {
    if (entries.length === 0) return undefined;
    return entries.length > MAX_VALUES ? evaluatedOnce(entries) : evaluated(entries);
  }

  /** The catalog gives the same list each time that it is asked. */
  const evaluatedOnce = memoize<Entry[], Value[]>([], evaluated);

  function evaluated(entries: Entry[]): Value[] {
    const values = entries.flatMap(({ path, chain }) => evaluate(path, chain));
    return distinct(language.openClasses ? withOnePartEach(values) : values);
  }

  /** One part stands for a class: outside the tests, and in the file that is named after it, if there is one. */
  function withOnePartEach(values: Value[]): Value[] {
    if (values.length < 2) return values;
    const chosen = new Map<Chain | Value, Value>();
    for (const value of values) {
      const whole = (value.as === "itself" && wholeOf(value.place)) || value;
      const rival = chosen.get(whole);
      if (!rival || standing(value.place) > standing(rival.place)) chosen.set(whole, value);
    }
    return [...chosen.values()];
  }

  function sharedValues(space: string, name: string, most = Infinity): Found {
    const entries = entriesOf(space, name);
    return entries.length > most ? undefined : valuesOf(entries);
  }

  /** The file and all that it includes, directly or not. */
  const includedBy = memoize<string, Set<string>>(new Set(), (path) => {
    const paths = new Set([path]);
    for (const each of paths) {
      for (const chain of catalog.slot(catalog.place(each, MODULE_KEY), Slot.includes) ?? [])
        for (const { place } of evaluate(each, chain)) paths.add(place.path);
    }
    return paths;
  });

  /** What a bare name in the file at `path` finds in a namespace. */
  function visibleValues(space: string, name: string, path: string): Found {
    const entries = entriesOf(space, name);
    if (!language.needsInclude) return valuesOf(entries);
    return valuesOf(entries.filter((entry) => isNamespaceChain(entry.chain) || includedBy(path).has(entry.path)));
  }

  return { entriesOf, wholeOf, sharedValues, visibleValues };
}

function standing({ path, key }: Place): number {
  const stem = baseNameOf(path)
    .replace(/\.\w+$|_/g, "")
    .toLowerCase();
  return 2 * Number(!isTestPath(path)) + Number(stem === lastNameOfKey(key).toLowerCase());
}
