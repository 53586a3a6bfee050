import { languageOf } from "../graph/parse.js";
import { LONGEST_LABEL } from "./limits.js";

/** The place that a reply names for some code. */
export interface Label {
  name: string;
  /** `heading` is a name on a line of its own. `mention` is a file that a sentence speaks of: a hint, no more. */
  by: "edit" | "create" | "heading" | "mention";
}

export type IsFile = (name: string) => boolean;

const TEXT_FILE =
  /\.(mdx?|rst|txt|jsonc?|ya?ml|toml|ini|cfg|conf|xml|html?|s?css|less|sh|sql|csv|env|pem|key|mk|cmake|gradle|properties|tpl|tf|proto|graphql|csproj)$|(^|\/)(Makefile|Dockerfile|Gemfile|LICENSE)$/i;
/** Routers and project templates name folders so: `(admin)`, `(.)photo`, `{{name}}`. */
const BRACKETED = /(?<=^|[/ ._-])(\([\w.@ -]+\)|\{+[\w.$-]+\}+)(?=[\w-]*[/.])/g;
/** How a sentence about a file starts, unlike a file's name. */
const LEAD_WORD =
  /^(\w+(ed|ing)|in|into|inside|and|or|for|to|from|of|at|as|the|a|an|this|my|your|new|full|final|file|see|now|then|next|also|here|edit|create|update|change|modify|fix|add|replace|open|use|run|save|write|node|python3?)\W*$/i;
const VERB = /^(edit|create|delete):?\s+(.+)$/i;

export function looksLikePath(name: string): boolean {
  if (name.length > LONGEST_LABEL || /[\s(){}=;,<>|*"'`]|:\/\//.test(name.replace(BRACKETED, "_"))) return false;
  return languageOf(name) !== undefined || TEXT_FILE.test(name) || /^\.?\.?\/|^\.[a-z]|\/.*\.\w+$/.test(name);
}

/** For a name that is known not to be a sentence. */
export function looksLikeSpacedPath(name: string): boolean {
  return looksLikePath(name.replaceAll(" ", "_"));
}

/** `lib/date util.js` is one name. "Update util.js" and "a.js and b.js" are not. */
function isSpacedName(name: string, isFile: IsFile): boolean {
  const words = name.split(" ");
  const [first = "", last = ""] = [words[0], words.at(-1)];
  const holdsName = words.slice(0, -1).some((word) => /\.\w+\W*$|:$/.test(word) || isFile(word));
  if (holdsName || !/^[./({]*[\p{L}\p{N}_]/u.test(first) || !/\.\w+$/.test(last) || !looksLikeSpacedPath(name))
    return false;
  if (first.includes("/")) return true;
  const isSentence = words.length > 3 || words.slice(0, -1).some((word) => LEAD_WORD.test(word) && word !== "My");
  return !isSentence && (isFile(last) ? /^[a-z]/.test(first) && !last.includes("/") : true);
}

/** A line such as `edit src/a.py::f`. A sentence that starts with the same word is not one. */
export function readVerb(line: string, isFile: IsFile): { verb: string; name: string } | undefined {
  const [, written = "", rest] = VERB.exec(undecorated(line)) ?? [];
  if (rest === undefined) return undefined;
  const [verb, name] = [written.toLowerCase(), undecorated(rest)];
  // "Delete a.py" in a list of steps is advice, and deleting is too much to do on a guess.
  if (verb === "delete" && !/^`?delete /.test(line.trim())) return undefined;
  const isSpacedPath = !/^(a|an|the|new|file)\s/i.test(name) && looksLikeSpacedPath(name);
  const isWord = verb !== "delete" && verb === written && /^\S+$/.test(name);
  const isNamed = isFile(name) || looksLikePath(name) || isWord || (verb === written && isSpacedPath);
  return isNamed ? { verb, name } : undefined;
}

/** A line that is a file name or `path::symbol`, perhaps as a heading, in bold or after "File:". */
export function readHeading(line: string, isFile: IsFile): Label | undefined {
  const verb = readVerb(line, isFile);
  if (verb?.verb === "edit" || verb?.verb === "create") return { name: verb.name, by: verb.verb };
  const name = undecorated(undecorated(line).replace(/^(file ?(name|path)?|path)\W{0,2}:/i, ""));
  const file = name.split("::")[0] ?? "";
  return isFile(file) || looksLikePath(file) || isSpacedName(file, isFile) ? { name, by: "heading" } : undefined;
}

/** The one file that a sentence names, as in "Change `a.py` like this:". */
export function readMention(line: string, isFile: IsFile): Label | undefined {
  if (line.length > 4 * LONGEST_LABEL) return undefined;
  const words = line.split(/\s+/).map((word) => undecorated(word.replace(/[,.:;)]+$|^\(/g, "")));
  const [name, other] = new Set(words.filter((word) => looksLikePath(word)));
  if (name === undefined || other !== undefined) return undefined;
  if (isFile(name)) return { name, by: "mention" };
  return /\bcreate\b.*\bfile\b|\bnew file\b/i.test(line) ? { name, by: "heading" } : undefined;
}

/** As in "python src/a.py", "python:src/a.py" or `js title="a.js"` after the opening marks. */
export function readInfo(info: string, isFile: IsFile): Label | undefined {
  const name = info.replace(/^(?!edit |create )[\w+#-]+(\s+|:(?!:))(\w+=)?/, "");
  // A lone word is the language, even if a file has that name.
  return /^[\w+#-]*$/.test(name) ? undefined : readHeading(name, isFile);
}

/** A first line of a fence that names its file, bare or as a comment. */
export function readFirstLine(line: string, isFile: IsFile): Label | undefined {
  if (line.startsWith("#!") || line.length > LONGEST_LABEL) return undefined;
  const uncommented = line.trim().replace(/^(#|\/\/|\/\*|<!--|--)\s*|\s*(\*\/|-->)$/g, "");
  const label = readHeading(uncommented, isFile);
  // Comments and code, such as `import a.js`, often end in a file's name.
  if (label?.by === "heading" && /^[^/]* /.test(label.name) && !isFile(label.name)) return undefined;
  if (uncommented !== line.trim()) return label?.by === "heading" ? label : undefined;
  // A list of files, such as .gitignore, starts with a name too.
  const file = label?.name.split("::")[0] ?? "";
  return label?.by !== "heading" || (/^\w/.test(file) && languageOf(file)) ? label : undefined;
}

function undecorated(text: string): string {
  if (text.length > LONGEST_LABEL) return "";
  return text
    .trim()
    .replace(/^(#+|[-*]|\d+\.)\s+/, "")
    .replace(/^[*`"'\s]+|[*`"':\s]+$/g, "")
    .replace(/(:\d+(-\d+)?| \(lines? [\d-]+\))$/, "");
}
