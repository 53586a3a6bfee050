import { lexical } from "../lexical.js";
import { roleOf } from "../roles.js";
import { sourceOf } from "../scene.js";
import { lastName, ownerName, type Signal } from "../signal.js";

/** Folders that, by wide convention, hold code that is not the product. */
const SIDE_FOLDER =
  /(^|\/)(examples?|samples?|demos?|docs?|bench(es|marks?)?|scripts|tools|tutorials|galleries|extern(als?)?|vendor(ed)?|third_party|dist|build)\//;

/** Rust keeps unit tests in a module inside the file that they test. */
const INLINE_TEST = /^tests?\./;

const BRANCH = /^[\s}]*(if|elif|else|for|while|case|match|except|catch)\b/gm;

/** What a symbol is, whatever the task: long functions in the product's own source change most. */
export const shape: Signal = {
  measure(scene, candidates) {
    const { byPath } = lexical(scene);
    return candidates.map((symbol) => {
      const { path, kind, startLine, endLine } = symbol;
      const role = roleOf(path);
      const runs = kind === "function" || kind === "method";
      const file = byPath.get(path);
      return {
        isTest: +(role === "test" || INLINE_TEST.test(symbol.name)),
        isText: +(role === "text"),
        isAside: +SIDE_FOLDER.test(path),
        isFunction: +runs,
        isModule: +(kind === "module"),
        isNested: +(kind === "function" && ownerName(symbol) !== ""),
        isPrivate: +/^[_#](?!_)/.test(lastName(symbol)),
        isConstructor: +/^(__init__|__new__|constructor|new|initialize|__construct)$/.test(lastName(symbol)),
        lines: runs ? Math.log(endLine - startLine + 1) : 0,
        terms: runs ? Math.log1p(file?.block.lengths[symbol.id - file.firstSymbolId] ?? 0) : 0,
        branches: runs ? Math.log1p(sourceOf(scene, symbol).match(BRANCH)?.length ?? 0) : 0,
        fileTerms: Math.log1p(file?.length ?? 0),
        fileSymbols: Math.log1p(file?.block.lengths.length ?? 0),
      };
    });
  },
};
