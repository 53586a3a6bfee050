import { blank, words } from "../language.js";

/** Each half of an `extern "C"` block for C++ readers. Its braces do not nest with the conditionals. */
const LINKAGE_GUARD = /^#[ \t]*if.*__cplusplus.*\r?\n\s*(extern\s+"C"\s*\{|\}).*\r?\n\s*#[ \t]*endif/gm;
/** As in `class MY_API Widget {`. */
const EXPORT_MACRO = /(?<=\b(?:class|struct) )[A-Z][A-Z\d]*_[A-Z\d_]+(?= +(?!final\b)[A-Z]\w*\s*(?:final\s*)?[:{])/g;

const CPP_KEYWORDS = new RegExp(
  `\\b(${words(`and catch class compl concept decltype delete explicit export friend mutable namespace new noexcept not
    operator or private protected public requires template this throw try typename using virtual xor`).join("|")})\\b`,
  "g",
);
const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"/g;
const ONLY_IN_CPP =
  /\w::[\w~]|\b(class|namespace)\s+\w+[\w\s]*[:{;]|\btemplate\s*<|\b(public|private|protected):|\busing\s+\w|\bvirtual\s+[\w~]|\boperator\s*[^\w\s,;)]+\s*\(|\bnew\s+\w/;

export const prepareCpp = (text: string): string => text.replace(LINKAGE_GUARD, blank).replace(EXPORT_MACRO, blank);

/** C is read with the grammar of C++, to which names such as `new` and `class` must not look like keywords. */
export const prepareC = (text: string): string => prepareCpp(text).replace(CPP_KEYWORDS, (word) => `_${word.slice(1)}`);

/** A `.h` file may be in either language. */
export const prepareHeader = (text: string): string =>
  ONLY_IN_CPP.test(text.replace(COMMENTS_AND_STRINGS, "")) ? prepareCpp(text) : prepareC(text);
