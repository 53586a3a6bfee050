import { posix } from "node:path";
import { readSource } from "../workspace/files.js";
import { grep } from "../workspace/grep.js";
import type { Graph } from "./graph.js";
import { languageOf } from "./parse.js";
import { isNamed, isString, type Token, tokensOf } from "./tokens.js";

const HOLDS_NO_USES = /\.(md|mdx|rst|txt|adoc|lock|log|snap|svg)$|(^|\/)(package(-lock)?\.json|CHANGELOG[^/]*)$/;
const IMPORTS = /\b(import|from|require|use|mod|patch|mock)\b/;

export const stemOf = (path: string) => posix.basename(path).replace(/\.\w+$/, "");
const folderName = (path: string) => posix.basename(posix.dirname(path));

/**
 * Where the tree still uses a name that a file no longer defines, or the name of a file that is gone: the first place
 * in each file. Such a use has no edge, so this goes by the words.
 */
export function leftoverUses(
  graph: Graph,
  { name, path }: { name: string; path: string },
): { path: string; line: number }[] {
  const isFile = name === stemOf(path) && graph.symbolsIn(path).length === 0;
  const homes = graph.symbolsNamed(name).flatMap((symbol) => (symbol.kind === "section" || isFile ? [] : symbol.path));
  // The file may now import what it used to define.
  const own = readSource(graph.tree, path)?.split("\n") ?? [];
  if (
    own.some(
      (line) => /^\s*(import|from|use|export)\b.*\b(import|from)\b|^(import|use) /.test(line) && isNamed(line, name),
    )
  )
    return [];
  // A file that keeps its name is used wrongly only through its old folder, or from beside where it was.
  const isMoved = isFile && graph.files().some((file) => stemOf(file.path) === name);
  const paths = new Set(grep(graph.tree, `\\b${name.replace(/\W/g, ".")}\\b`).map((match) => match.path));

  return [...paths].flatMap((other) => {
    if (HOLDS_NO_USES.test(other) || homes.includes(other)) return [];
    const text = readSource(graph.tree, other) ?? "";
    const isNear =
      other === path || isNamed(text, stemOf(path)) || /[a-z][_A-Z]/.test(name) || text.includes(`.${name}`);
    if (!isNear || homes.some((home) => isNamed(text, stemOf(home)))) return [];
    const [lines, isCode] = [text.split("\n"), languageOf(other) !== undefined];
    const isUse = (token: Token) => {
      const line = lines[token.line - 1] ?? "";
      if (!isNamed(token.text, name) || (isCode && isString(token.text) && /^[^{]* [^{]*$/.test(token.text)))
        return false;
      if (isMoved) {
        const folder = new RegExp(`([\\w-]+)[./]${name.replace(/\W/g, ".")}\\b`).exec(line)?.[1];
        return (
          IMPORTS.test(line) && (folder ? folder === folderName(path) : posix.dirname(other) === posix.dirname(path))
        );
      }
      if (isFile) return !isCode || IMPORTS.test(line);
      // A module may keep the name that its function had.
      return (
        name !== stemOf(path) || !(isString(token.text) || /^\s*(from|import) [\w.]+/.exec(line)?.[0].endsWith(name))
      );
    };
    const tokens = tokensOf(other, text);
    const at = tokens.findIndex(isUse);
    // A variable may have taken the name.
    const isBound =
      /^(const|let|var|for|as)$/.test(tokens[at - 1]?.text ?? "") ||
      (tokens[at]?.indent !== undefined && tokens[at + 1]?.text === "=");
    const use = isBound && isCode ? undefined : tokens[at];
    return use ? { path: other, line: use.line } : [];
  });
}
