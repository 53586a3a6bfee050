import { entryFor } from "../../graph/languages/table.js";
import { lexical } from "../lexical.js";
import { roleOf } from "../roles.js";
import { linesOf, type Scene, sourceOf } from "../scene.js";
import { largest, lastName, ownerName, type Signal, Tally } from "../signal.js";

/** Folders that, by wide convention, hold code that is not the product. */
const SIDE_FOLDER =
  /(^|\/)(\.[^/]+|examples?|samples?|demos?|docs?|bench(es|marks?)?|scripts|tools|tutorials|galleries|extern(als?)?|vendor(ed)?|third_party|dist|build)\//;
/** Declarations of what another file implements, and the settings of tools. */
const SIDE_FILE = /\.d\.[cm]?ts$|\.pyi$|(^|\/)\.[^/]+$/;
/** Generators and bundlers say so at the top of what they write. */
const GENERATED = { mark: /do not edit|@generated|auto-?generated|generated (by|from)/i, lines: 20 };

/** Rust keeps unit tests in the file that they test. */
const INLINE_TEST = /^tests?[._]/;

const BRANCH = /^[\s}]*(if|elif|else|for|while|case|match|except|catch)\b/gm;
const DOCSTRING = /("""|''')[\s\S]*?\1/g;
const CODE_LINE = /^[ \t]*(?!#|\/\/|\/?\*)\S/gm;

/** What a symbol is, whatever the task: long functions in the product's own source change most. */
export const shape: Signal = {
  measure(scene, candidates) {
    const { byPath } = lexical(scene);
    const isCommon = commonnessOfLanguages(scene);
    const generated = new Set(
      [...new Set(candidates.map(({ path }) => path))].filter((path) =>
        GENERATED.mark.test(linesOf(scene, path).slice(0, GENERATED.lines).join("\n")),
      ),
    );
    return candidates.map((symbol) => {
      const { path, kind, startLine, endLine } = symbol;
      const role = roleOf(path);
      const runs = kind === "function" || kind === "method";
      const source = runs ? sourceOf(scene, symbol) : "";
      const code = source.replace(DOCSTRING, "");
      const file = byPath.get(path);
      return {
        isTest: +(role === "test" || INLINE_TEST.test(symbol.name)),
        isText: +(role === "text"),
        isAside: +(SIDE_FOLDER.test(path) || SIDE_FILE.test(path) || generated.has(path)),
        language: isCommon(path),
        isFunction: +runs,
        isModule: +(kind === "module"),
        isClass: +(kind === "class"),
        isConstant: +(kind === "constant"),
        isNested: +(kind === "function" && ownerName(symbol) !== ""),
        isPrivate: +/^[_#](?!_)/.test(lastName(symbol)),
        isConstructor: +/^(__init__|__new__|constructor|new|initialize|__construct)$/.test(lastName(symbol)),
        lines: runs ? Math.log(endLine - startLine + 1) : 0,
        codeLines: Math.log1p(code.match(CODE_LINE)?.length ?? 0),
        docstringLines: Math.log1p(source.split("\n").length - code.split("\n").length),
        terms: runs ? Math.log1p(file?.block.lengths[symbol.id - file.firstSymbolId] ?? 0) : 0,
        branches: Math.log1p(code.match(BRANCH)?.length ?? 0),
        fileTerms: Math.log1p(file?.length ?? 0),
        fileSymbols: Math.log1p(file?.block.lengths.length ?? 0),
      };
    });
  },
};

/** From 0 to 1: how much of the source is in a file's language. A shell script in a Rust project is seldom the place. */
function commonnessOfLanguages(scene: Scene): (path: string) => number {
  const languageOf = (path: string) => entryFor(path)?.name.replace(/^(typescript|[jt]sx)$/, "javascript");
  const sizes = new Tally<string | undefined>();
  for (const { role, path, length } of lexical(scene).files) if (role === "source") sizes.add(languageOf(path), length);
  const most = largest(sizes.values()) || 1;
  return (path) => Math.sqrt(sizes.of(languageOf(path)) / most);
}
