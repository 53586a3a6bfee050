import { blank, words } from "../language.js";

/** Each half of an `extern "C"` block for C++ readers. Its braces do not nest with the conditionals. */
const LINKAGE_GUARD = /^#[ \t]*if.*__cplusplus.*\r?\n\s*(extern\s+"C"\s*\{|\}).*\r?\n\s*#[ \t]*endif/gm;
/**
 * As in `class DLLEXPORT Widget {` and `class API(x) DEPRECATED widget : Base {`. In C's `struct STATS all { 0 };` the
 * word in capitals is the type, so the body must start as one of a class does.
 */
const EXPORT_MACROS =
  /\b(class|struct|union)((?:\s+(?:_*[A-Z][A-Z\d_]+|\w+_(?:[Aa]pi|[Ee]xport)|\w+(?:API|Export))(?:\([^()\n]*\))?){1,4})(?=\s+(?!final\b)\w+(?:::\w+)*(?:<[^;{}]{0,200}>)?\s*(?:final\s*)?(?::(?!:)|\{(?![^;{}]*\}\s*;)|(?<=\bclass\b[^;{}]{0,200})[{;]))/g;

const CPP_KEYWORDS = new RegExp(
  `\\b(${words(`and catch class compl concept decltype delete explicit export friend mutable namespace new noexcept not
    operator or private protected public requires template this throw try typename using virtual xor`).join("|")})\\b`,
  "g",
);
const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"/g;
const ONLY_IN_CPP =
  /\w::[\w~]|\b(class|namespace)\s+\w[\w\s()]{0,200}[:{;]|\btemplate\s*<|\b(public|private|protected):|\busing\s+\w|\bvirtual\s+[\w~]|\boperator\s*[^\w\s,;)]+\s*\(|\bnew\s+\w/;

export const prepareCpp = (text: string): string =>
  text.replace(LINKAGE_GUARD, blank).replace(EXPORT_MACROS, (_, keyword, macros) => keyword + blank(macros));

/** C is read with the grammar of C++, to which names such as `new` and `class` must not look like keywords. */
export const prepareC = (text: string): string => prepareCpp(text).replace(CPP_KEYWORDS, (word) => `_${word.slice(1)}`);

/** A `.h` file may be in either language. */
export const prepareHeader = (text: string): string =>
  ONLY_IN_CPP.test(text.replace(COMMENTS_AND_STRINGS, "")) ? prepareCpp(text) : prepareC(text);
