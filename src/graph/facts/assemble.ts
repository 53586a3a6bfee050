import {
  type Chain,
  EXTERNAL,
  instanceOf,
  isName,
  member,
  placeAt,
  rootOf,
  splitLast,
  superOf,
  THIS,
  UNKNOWN,
} from "./chain.js";
import {
  type Facts,
  isPooled,
  type Outline,
  type Reference,
  type SharedEntry,
  Slot,
  Space,
  sharedSlot,
} from "./facts.js";
import type { Reader } from "./reader.js";
import { addBinding, type Binding, localizer, type Scope } from "./scope.js";

type Localizer = ReturnType<typeof localizer>;

/** Turns what a reader collected into facts that hold no offsets and no local names. */
export function assemble(reader: Reader): Facts {
  const names = localizer(reader.language.classScope, reader.opened);
  attachFields(reader, names);
  const places = placesOf(reader, names);
  poolParts(reader, places);
  return {
    symbols: reader.symbols,
    outline: { keys: reader.keys, places },
    shared: sharedEntries(reader),
    references: [...referencesOf(reader, names), ...overridesOf(reader, names)],
  };
}

function attachFields(reader: Reader, names: Localizer): void {
  const byChain = new Map<Chain, Scope>();
  for (const place of reader.places) byChain.set(placeAt(place.key), place).set(instanceOf(placeAt(place.key)), place);
  for (const { target, name, value } of reader.fields) {
    const place = byChain.get(names.localize(target));
    if (place) addBinding(place, "slots", name, value);
  }
}

function placesOf(reader: Reader, names: Localizer): Outline["places"] {
  const chainsOf = (slot: string, bindings: Binding[]): Chain[] => {
    if (slot === Slot.arity || slot === Slot.shape) return bindings.map(({ chain }) => chain);
    const declared = bindings.filter((binding) => binding.declared);
    const chains = (declared.length > 0 ? declared : bindings).map((binding) =>
      // A method that returns `this` returns its receiver, which may be of a subclass.
      slot === Slot.returns && binding.chain === THIS ? THIS : names.localizeValue(binding),
    );
    return [...new Set(chains)].filter((chain) => chain !== UNKNOWN);
  };

  const classesCount = reader.language.classScope === "implicit-this" || reader.language.openClasses === true;
  const places: Outline["places"] = [];
  for (const place of reader.places) {
    const slots = [...(place.slots ?? [])]
      .map(([slot, bindings]): [string, Chain[]] => [slot, chainsOf(slot, bindings)])
      // A member of unknown value still hides one of the same name further out.
      .filter(([slot, chains]) => chains.length > 0 || isName(slot) || slot === Slot.receiver);
    const outer = place.hasMembers ? outerPlace(place, classesCount) : ownerOfOverload(place);
    if (outer) slots.push([Slot.outer, [placeAt(outer.key)]]);
    if (slots.length > 0) places.push([place.key, slots]);
  }
  return places;
}

/** The next place whose members are in scope, short of the module. */
function outerPlace({ parent }: Scope, classesCount: boolean): Scope | undefined {
  if (!parent?.parent) return undefined;
  return parent.kind === "namespace" || (classesCount && parent.hasMembers) ? parent : outerPlace(parent, classesCount);
}

/** A method's other overloads may be inherited, so it must lead to its type. */
function ownerOfOverload({ kind, parent, slots }: Scope): Scope | undefined {
  return kind === "method" && slots?.has(Slot.arity) && parent && mayInherit(parent) ? parent : undefined;
}

const mayInherit = ({ kind, slots }: Scope) =>
  kind === "extension" || [Slot.bases, Slot.mixins, Slot.whole].some((slot) => slots?.has(slot));

/** Moves the members and bases of each part of a class to the table that all its parts share. */
function poolParts(reader: Reader, places: Outline["places"]): void {
  for (const place of places) {
    const whole = place[1].find(([slot]) => slot === Slot.whole)?.[1][0];
    if (whole === undefined) continue;
    for (const [slot, chains] of place[1].filter(([slot]) => isPooled(slot)))
      for (const chain of chains.length > 0 ? chains : [UNKNOWN]) reader.publish(whole, slot, chain);
    place[1] = place[1].filter(([slot]) => !isPooled(slot));
  }
}

function sharedEntries({ isInTests, language, shared }: Reader): SharedEntry[] {
  // A test's own methods, mocks among them, would crowd out the real candidates for a guess.
  const kept = isInTests ? shared.filter(({ space }) => space !== Space.methods) : shared;
  const entries = kept.map(({ space, name, chain }): SharedEntry => [sharedSlot(language.family, space, name), chain]);
  return [...new Map(entries.map((entry) => [entry.join("\n"), entry])).values()];
}

function referencesOf(reader: Reader, names: Localizer): Reference[] {
  const references = new Map<string, Reference>();
  const implementerOf = implementerFinder(reader);
  for (const written of reader.references) {
    const { kind, scope } = written;
    if (kind === "references" && names.isVariable(written)) continue;
    let chain: Chain | undefined = names.localize(written);
    const root = rootOf(chain);
    if (root === UNKNOWN) chain = kind === "calls" ? guessable(chain) : undefined;
    if (chain === undefined || root === EXTERNAL) continue;
    const source = kind === "implements" || kind === "satisfies" ? implementerOf(scope) : scope.symbol;
    if (source >= 0) references.set(`${source} ${kind} ${chain}`, [source, kind, chain]);
  }
  return [...references.values()];
}

/** An extension speaks for its type. An edge starts in its own file, so the type must be there: otherwise -1. */
function implementerFinder({ symbols }: Reader): (scope: Scope) => number {
  let byPrefix: Map<string, number> | undefined;
  return ({ kind, symbol, prefix }) => {
    if (kind !== "extension") return symbol;
    // Reversed, so that the first of a name wins.
    byPrefix ??= new Map(
      symbols.flatMap((each, at) => (each.kind === "function" ? [] : [[`${each.name}.`, at] as const])).reverse(),
    );
    return byPrefix.get(prefix) ?? -1;
  };
}

/** Of a call on something unknown, only the method's name is of use. */
function guessable(call: Chain): Chain | undefined {
  const [callee, step] = splitLast(call);
  const [, name] = splitLast(callee);
  return isName(name) ? member(member(UNKNOWN, name), step) : undefined;
}

function overridesOf({ places, symbols, language }: Reader, names: Localizer): Reference[] {
  return places.flatMap((scope): Reference[] => {
    const { kind, parent, symbol, overrides } = scope;
    if (overrides === UNKNOWN) return [];
    if (overrides) return [[symbol, "overrides", names.localize({ chain: overrides, scope, at: 0 })]];
    const name = symbols[symbol]?.lastName;
    if (kind !== "method" || !name || !parent || language.constructors.includes(name)) return [];
    if (!mayInherit(parent)) return [];
    const inherited = superOf(instanceOf(placeAt(parent.key)));
    return [[symbol, "overrides", member(inherited, name + (language.callableSuffix ?? ""))]];
  });
}
