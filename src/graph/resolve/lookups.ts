import type { Outline, SharedEntry } from "../facts/facts.js";
import { baseNameOf, folderOf, foldersUpFrom } from "../languages/folders.js";

/**
 * One question that resolution asked about the tree, as a 30-bit hash. A file is resolved again when the answer to one
 * of its lookups may have changed. A collision only costs a needless resolution.
 */
export type Lookup = number;

function hash(text: string, seed: number): Lookup {
  let state = seed ^ 0x811c9dc5;
  for (let at = 0; at < text.length; at++) state = Math.imul(state ^ text.charCodeAt(at), 0x01000193);
  return (state ^ (state >>> 15)) & 0x3fffffff;
}

export const lookupOf = {
  file: (path: string) => hash(path, 1),
  folder: (path: string) => hash(path, 2),
  baseName: (name: string) => hash(name, 3),
  content: (path: string) => hash(path, 4),
  shared: (slot: string) => hash(slot, 5),
  place: (path: string, key: string) => hash(key, hash(path, 6)),
  slot: (place: Lookup, slot: string) => hash(slot, place),
};

/** What a file's arrival or departure changes, whatever it holds. */
export function lookupsOfPresence(path: string): Lookup[] {
  return [
    lookupOf.file(path),
    lookupOf.baseName(baseNameOf(path)),
    ...foldersUpFrom(folderOf(path)).map(lookupOf.folder),
  ];
}

export interface Visible {
  outline: Outline;
  shared: SharedEntry[];
}

/** The lookups that two versions of a file answer differently. */
export function changedLookups(path: string, before: Visible | undefined, after: Visible | undefined): Lookup[] {
  const old = answersOf(path, before);
  const current = answersOf(path, after);
  return [...new Set([...old.keys(), ...current.keys()])].filter((lookup) => old.get(lookup) !== current.get(lookup));
}

function answersOf(path: string, visible: Visible | undefined): Map<Lookup, string> {
  const answers = new Map<Lookup, string>();
  const add = (lookup: Lookup, answer: string) => answers.set(lookup, `${answers.get(lookup) ?? ""}\n${answer}`);
  for (const key of visible?.outline.keys ?? []) add(lookupOf.place(path, key), key);
  for (const [slot, chain] of visible?.shared ?? []) add(lookupOf.shared(slot), `${slot}\t${chain}`);
  for (const [key, slots] of visible?.outline.places ?? []) {
    const place = lookupOf.place(path, key);
    for (const [slot, chains] of slots) add(lookupOf.slot(place, slot), [key, slot, ...chains].join("\t"));
  }
  return answers;
}
