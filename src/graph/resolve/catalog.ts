import { type Chain, isNamespaceChain } from "../facts/chain.js";
import { kindOfKey, MODULE_KEY, type Outline, type PlaceKind } from "../facts/facts.js";
import { baseNameOf, folderOf } from "../languages/folders.js";
import type { Files, Language, ModuleTarget } from "../languages/language.js";
import { type Lookup, lookupOf } from "./lookups.js";

export interface Entry {
  path: string;
  chain: Chain;
}

/** The index, as the resolver needs it. Everything is fetched on demand, so a small refresh reads little. */
export interface Source {
  /** The id of each file's module symbol. Its other symbols follow it. */
  firstIds: ReadonlyMap<string, number>;
  outline(path: string): Outline | undefined;
  /** Sorted by path, then chain, so that the order in which files were indexed does not show. */
  shared(slot: string): Entry[];
  text(path: string): string | undefined;
}

export interface Place {
  readonly path: string;
  readonly key: string;
  readonly kind: PlaceKind;
  readonly lookup: Lookup;
  /** Undefined for a place that is no symbol. */
  id: number | undefined;
  slots: Map<string, Chain[]> | undefined;
}

/** Enough for the files that most others import, and a bound on memory in a very large tree. */
const MAX_CACHED_FILES = 2500;

/** Answers the resolver's questions for one refresh, and records in `lookups` what was asked. */
export class Catalog implements Files {
  lookups = new Set<Lookup>();
  private readonly places = new Map<string, Map<string, Place>>();
  private readonly keys = new Map<string, string[]>();
  private readonly entries = new Map<string, Entry[]>();
  private readonly remembered = new Map<string, { answer: unknown; lookups: Set<Lookup> }>();
  private readonly parsed = new Map<unknown, Map<string, unknown>>();
  private folders?: Set<string>;

  constructor(private readonly source: Source) {}

  /** Starts a new record of lookups. No place from before may be used after this. */
  startFile(): void {
    this.lookups = new Set();
    if (this.places.size <= MAX_CACHED_FILES) return;
    for (const cache of [this.places, this.keys, this.entries, this.remembered]) cache.clear();
  }

  place(path: string, key: string): Place {
    const places = this.places.get(path) ?? this.load(path);
    let place = places.get(key);
    if (!place) {
      place = { path, key, kind: kindOfKey(key), lookup: lookupOf.place(path, key), id: undefined, slots: undefined };
      places.set(key, place);
    }
    return place;
  }

  /** The place of one of a file's symbols, by its position in the file. */
  symbolAt(path: string, index: number): Place {
    if (!this.places.has(path)) this.load(path);
    return this.place(path, this.keys.get(path)?.[index] ?? MODULE_KEY);
  }

  slot(place: Place, slot: string): Chain[] | undefined {
    this.lookups.add(lookupOf.slot(place.lookup, slot));
    return place.slots?.get(slot);
  }

  idOf(place: Place): number | undefined {
    this.lookups.add(place.lookup);
    return place.id;
  }

  shared(slot: string): Entry[] {
    this.lookups.add(lookupOf.shared(slot));
    const entries = this.entries.get(slot) ?? withoutRepeatedNamespaces(this.source.shared(slot));
    this.entries.set(slot, entries);
    return entries;
  }

  module(language: Language, specifier: string, from: string): ModuleTarget | undefined {
    const folder = folderOf(from);
    return this.remember(`${language.family}\0${folder}\0${specifier}`, () =>
      language.resolveModule(specifier, folder, this),
    );
  }

  has(path: string): boolean {
    this.lookups.add(lookupOf.file(path));
    return this.source.firstIds.has(path);
  }

  hasFolder(path: string): boolean {
    this.lookups.add(lookupOf.folder(path));
    this.folders ??= foldersOf(this.source.firstIds.keys());
    return this.folders.has(path);
  }

  named(baseName: string): string[] {
    return this.remember(baseName, () => {
      this.lookups.add(lookupOf.baseName(baseName));
      return [...this.source.firstIds.keys()]
        .filter((path) => path.endsWith(baseName) && baseNameOf(path) === baseName)
        .sort();
    });
  }

  read<Parsed>(path: string, parse: (text: string) => Parsed): Parsed | undefined {
    this.lookups.add(lookupOf.content(path));
    const byPath = this.parsed.get(parse) ?? new Map<string, unknown>();
    this.parsed.set(parse, byPath);
    if (!byPath.has(path)) byPath.set(path, this.parseFile(path, parse));
    return byPath.get(path) as Parsed | undefined;
  }

  private parseFile(path: string, parse: (text: string) => unknown): unknown {
    try {
      const text = this.source.firstIds.has(path) ? this.source.text(path) : undefined;
      return text === undefined ? undefined : parse(text);
    } catch {
      // The user's settings file is broken, which costs the edges that it would have given and nothing else.
      return undefined;
    }
  }

  /** An answer that files share. Each file that uses it depends on all that went into it. */
  private remember<Answer>(question: string, work: () => Answer): Answer {
    const asking = this.lookups;
    let known = this.remembered.get(question);
    if (!known) {
      this.lookups = new Set();
      known = { answer: work(), lookups: this.lookups };
      this.remembered.set(question, known);
      this.lookups = asking;
    }
    for (const lookup of known.lookups) asking.add(lookup);
    return known.answer as Answer;
  }

  private load(path: string): Map<string, Place> {
    const places = new Map<string, Place>();
    this.places.set(path, places);
    const firstId = this.source.firstIds.get(path);
    const outline = this.source.outline(path);
    if (firstId === undefined || !outline) return places;
    this.keys.set(path, outline.keys);
    for (const [index, key] of outline.keys.entries()) this.place(path, key).id = firstId + index;
    for (const [key, slots] of outline.places) this.place(path, key).slots = new Map(slots);
    return places;
  }
}

/** Every file in a namespace declares it, and one of them is enough. */
function withoutRepeatedNamespaces(entries: Entry[]): Entry[] {
  const seen = new Set<Chain>();
  return entries.filter(({ chain }) => !isNamespaceChain(chain) || (!seen.has(chain) && seen.add(chain)));
}

function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = folderOf(path); !folders.has(folder); folder = folderOf(folder)) folders.add(folder);
  }
  return folders;
}
