import type { ParsedSymbol, SymbolKind } from "../symbol.js";
import { type Chain, isName, Root } from "./chain.js";

/**
 * A place is anything with members: a symbol, an object literal, a module's exports, or an extension, which adds
 * members to a type declared elsewhere. Its key, as in `method:QuerySet.filter`, holds no position, so it outlives edits.
 */
export type PlaceKind = SymbolKind | "object" | "extension" | "namespace";

export const MODULE_KEY = "module:";
export const EXPORTS_KEY = "module:exports";

export const kindOfKey = (key: string) =>
  key.startsWith(Root.namespace) ? "namespace" : (key.slice(0, key.indexOf(":")) as PlaceKind);
/** The same for all overloads and redefinitions of one name. */
export const withoutOrdinal = (key: string) => key.replace(/~\d+$/, "");
export const lastNameOfKey = (key: string) => withoutOrdinal(key).replace(/^.*[.:]/, "");

/** A place has one slot for each member, under the member's name, and these. */
export const Slot = {
  /** What a constant, getter or type alias stands for; the type that an extension extends. */
  value: "%value",
  returns: "%returns",
  bases: "%bases",
  /** Places whose members are in scope here, as after a star import or `using`. */
  opens: "%opens",
  /** Places whose members are this place's members too, as after `export *`. */
  reexports: "%reexports",
  /** The place around this one. */
  outer: "%outer",
  /** `MIN MAX TYPE…`: how many arguments a function takes, and their types' names. It tells overloads apart. */
  arity: "%arity",
  /** The type on which an extension function is called. */
  receiver: "%receiver",
  /** Bases whose members come before those of the others, as those of a trait or an included module do. */
  mixins: "%mixins",
  /** The namespace that pools the members of a class that is declared in parts. */
  whole: "%whole",
  /** The files whose declarations are visible here, as after `#include`. */
  includes: "%includes",
  /** Where interfaces are implemented unsaid: a method's parameter and result types, or an interface's method names. */
  shape: "%shape",
} as const;

/** The name under which a module holds the extension functions that are declared inside its classes and functions. */
export const asMemberExtension = (name: string) => `.${name}`;

/** The slots that the parts of a class have in common. */
export const isPooled = (slot: string) => isName(slot) || slot === Slot.bases || slot === Slot.mixins;

/** Tree-wide tables besides the namespaces. */
export const Space = {
  /** By their own name. */
  methods: "%methods",
  /** By the last name of the type that they extend. */
  extensions: "%extensions",
  /** By the name of each method that they ask for. */
  interfaces: "%interfaces",
  /** By each namespace that they add to. */
  files: "%files",
} as const;

/** All that other files can learn of a file. An edit that leaves it alone affects no other file's edges. */
export interface Outline {
  /** The key of each symbol, in the symbols' order. */
  keys: string[];
  places: [key: string, slots: [slot: string, chains: Chain[]][]][];
}

/** The outline of a file that defines nothing. It can still be imported. */
export const BARE_OUTLINE: Outline = { keys: [MODULE_KEY], places: [] };

/** An entry in a table that spans files. The chain is read in the file that made the entry. */
export type SharedEntry = [slot: string, chain: Chain];

export const sharedSlot = (family: string, space: string, name: string) => `${family} ${space} ${name}`;

/** `inherits` is `implements` or `extends`, as its target turns out. `satisfies` names a method, as `TYPE NAME`. */
export type BaseKind = "extends" | "implements" | "inherits";
export type ReferenceKind = BaseKind | "imports" | "calls" | "overrides" | "satisfies" | "references";

/** `source` is an index into the file's symbols. Local names are already replaced by what they hold. */
export type Reference = [source: number, kind: ReferenceKind, chain: Chain];

export interface FileSymbol extends ParsedSymbol {
  /** The name without what qualifies it. */
  lastName: string;
  /** The index of the symbol that contains it; -1 for the module. */
  parent: number;
}

/** What one file says, read without a look at any other. */
export interface Facts {
  symbols: FileSymbol[];
  outline: Outline;
  shared: SharedEntry[];
  references: Reference[];
}

export function moduleSymbol(path: string, text: string): FileSymbol {
  let endLine = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < text.length - 1; at = text.indexOf("\n", at + 1)) endLine++;
  const lastName = path.slice(path.lastIndexOf("/") + 1);
  return { path, name: path, lastName, kind: "module", signature: "", startLine: 1, endLine, parent: -1 };
}

const MAX_SIGNATURE = 240;

export function oneLine(text: string): string {
  const line = text
    .slice(0, MAX_SIGNATURE * 4)
    .replace(/([([])\s*\n\s*|,?\s*\n\s*([)\]])/g, "$1$2")
    .replace(/\s+/g, " ")
    .trim();
  return line.length > MAX_SIGNATURE ? `${line.slice(0, MAX_SIGNATURE - 1)}…` : line;
}
