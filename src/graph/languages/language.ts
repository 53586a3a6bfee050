import type { Node } from "web-tree-sitter";
import type { Chain } from "../facts/chain.js";
import type { ChainReader, Reader, ReadingRules } from "../facts/reader.js";

export type Handler = (node: Node, reader: Reader) => void;
export type { ChainReader };

/**
 * The tree, as module resolution may see it. Every answer is recorded, misses too, so that a file is resolved again
 * when one of them changes. Reading the disk in any other way would leave stale edges.
 */
export interface Files {
  has(path: string): boolean;
  hasFolder(path: string): boolean;
  /** The paths of all files with this base name, sorted. */
  named(baseName: string): string[];
  /** A settings file, parsed once for each refresh. Undefined if it is missing or `parse` throws. */
  read<Parsed>(path: string, parse: (text: string) => Parsed): Parsed | undefined;
}

export type ModuleTarget = { path: string } | { namespace: string };

/** All that the neutral extractor and resolver need to know of a language. */
export interface Language extends ReadingRules {
  /** By capture name. `@scope`, `@call`, `@reference` and `@qualified` need no handler. */
  handlers: Record<string, Handler>;
  /** Whether a statement at the top of a file only imports. */
  isImport(node: Node): boolean;
  /** The text as the grammar should see it, with every offset kept. */
  prepare?(text: string): string;
  /** For code in markup: the text with `<A {name} />` and its kin written in full, as `<A name={name} />`. */
  spellOut?(text: string, name: string): string;
  /** Nodes that the grammar accepts and the language does not. */
  misplaced?(root: Node, text: string): Node[];
  /** A bare name finds only what is declared in the file, or in one that it reaches by `Slot.includes`. */
  needsInclude?: boolean;
  /** `value.name()` may call a function in scope that has a `Slot.receiver`, if the value has no such member. */
  extensionFunctions?: boolean;
  /** Any file may have been loaded, so a call of a name that is not in scope is guessed, as a method's is. */
  globalFunctions?: boolean;
  /** Of two inherited members, the one fewer steps away wins, whatever the order of the bases. */
  nearestBaseWins?: boolean;
  /** The name under which a class itself holds a member, if that differs from its instances' name for it. */
  classSide?(name: string): string;
  /** What a name means that nothing in scope declares. By default it is built in. */
  undeclared?(name: string): Chain;
  /** Importers see `reader.exports`, and not the module's own names. */
  explicitExports: boolean;
  /** Methods of built-in types. A call to one on an unknown receiver is never guessed. */
  builtInMethods: ReadonlySet<string>;
  /** What the methods of a built-in collection return: the same kind of collection, or one element. */
  collectionMethods: ReadonlyMap<string, "same" | "element">;
  /** Undefined for a module outside the tree. The answer is shared by all files in `folder`. */
  resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined;
  /** The module that `module.name` means when the module at `path` defines no such name. */
  submodule?(path: string, name: string, files: Files): string | undefined;
}

export const words = (text: string): string[] => text.trim().split(/\s+/);

/** Spaces in place of the text, so that all after it keeps its line and offset. */
export const blank = (text: string): string => text.replace(/[^\r\n]/g, " ");

/** A table in which several node types share one reader. */
export function each(types: string, read: ChainReader): Record<string, ChainReader> {
  return Object.fromEntries(words(types).map((type) => [type, read]));
}

/** The `callableSuffix` of the languages that have one. */
export const CALLABLE = "()";
/** What a constructor is bound as, where it is named after its class. */
export const CONSTRUCTOR = "<init>";
