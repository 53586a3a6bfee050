import type { Handler, Language } from "./language.js";

/** A language that has symbols and no edges. Its handlers need only call `reader.define`. */
export function outlineOnly(family: string, importType: string, handlers: Record<string, Handler>): Language {
  return {
    family,
    handlers,
    chains: {},
    isImport: (node) => node.type === importType,
    classScope: "closed",
    explicitExports: false,
    constructors: [],
    builtInMethods: new Set(),
    collectionMethods: new Map(),
    resolveModule: () => undefined,
  };
}
