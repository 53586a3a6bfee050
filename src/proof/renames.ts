import { posix } from "node:path";
import type { Graph } from "../graph/graph.js";
import { languageOf, parseSymbols } from "../graph/parse.js";
import { anyOf } from "../verify/names.js";
import { readSource } from "../workspace/files.js";
import { grep } from "../workspace/grep.js";
import type { ChangedFile } from "./change.js";
import { isNamed, namedCode } from "./goal.js";
import { isString, isWord, tokensOf } from "./tokens.js";

/** A name that a file no longer defines, or the name of a file that is gone. */
interface Gone {
  name: string;
  path: string;
}

const WIRING =
  /^(import|from|use|using|package|mod|__all__|module \. exports|export (type )?[{*]|(const|let|var) [^=]+= require \()/;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const NO_USES = /\.(md|mdx|rst|txt|adoc|lock|log|snap|svg)$|(^|\/)(package(-lock)?\.json|CHANGELOG[^/]*)$/;
const stemOf = (path: string) => posix.basename(path).replace(/\.\w+$/, "");
const lastName = (name: string) => name.slice(name.lastIndexOf(".") + 1);

/**
 * Whether the change is the rename or move that the task asks for, and no more; and the uses that it, or any other
 * removal, has left behind. Where a type checker has passed, it has vouched for the files in its languages.
 */
export async function readRenames(
  graph: Graph,
  task: string,
  files: ChangedFile[],
  isTyped: (path: string) => boolean,
) {
  const code = files.filter(({ role }) => role === "source" || role === "test");
  const gone: Gone[] = [];
  for (const { path, old, text, after, role } of code.filter(({ path, before }) => before && languageOf(path))) {
    if (role === "test") continue;
    const [was = [], now = []] = await Promise.all(
      [old, text].map(async (one) => (await parseSymbols(path, one)).slice(1).map(({ name }) => name)),
    );
    const removed = after ? was.filter((name) => !now.includes(name)) : [];
    // Any object may have a `close`, so a method's name must be more telling than that.
    const telling = removed.filter(
      (name) => !name.includes(".") || /[a-z][_A-Z]/.test(lastName(name)) || isNamed(task, lastName(name)),
    );
    gone.push(...(after ? telling.map(lastName) : [stemOf(path)]).map((name) => ({ name, path })));
  }

  const [before = [], after = []] = (["old", "text"] as const).map((side) =>
    code.flatMap((file) => statementsOf(file.path, file[side])),
  );
  const [lost, gained] = [surplus(before, after), surplus(after, before)];
  const stems = code.flatMap(({ path, before, after }) => (before && after ? [] : stemOf(path)));
  const renamed = new Set([...lost, ...gained, ...stems]);
  const shapeOf = (statements: string[]) =>
    statements
      .map((one) => one.replace(WORD, (word) => (renamed.has(word) ? "§" : word)).replaceAll("§ : § ", "§ "))
      .sort()
      .join("\n");
  const saysSo = /\b(renam|mov)(e|ing)\b/i.test(task);
  const names = [...new Set([...gone.map(({ name }) => name), ...(saysSo ? lost : [])])];
  const isAsked =
    [...names, ...gone.map(({ path }) => stemOf(path))].some((name) => isNamed(task, name)) ||
    (saysSo && names.length > 0 && namedCode(graph, task, true).length === 0);
  // Other words may differ only as far as they take the place of a name that is gone.
  const isPure =
    isAsked &&
    lost.every((name) => names.includes(name) || stems.includes(name)) &&
    gained.length <= lost.length + stems.length &&
    shapeOf(before) === shapeOf(after);
  const unparsed = isPure ? lost.filter((name) => !gone.some((one) => one.name === name)) : [];
  const all = [
    ...gone,
    ...unparsed.map((name) => ({
      name,
      path: code.find(({ role, old }) => role === "source" && isNamed(old, name))?.path ?? "",
    })),
  ];
  return { isRename: isPure, uses: all.flatMap((one) => usesOf(graph, one, isTyped)) };
}

/** A file's top-level statements, without imports and lists of exports, which a move has to change. */
function statementsOf(path: string, text: string): string[] {
  const code = tokensOf(path, text).map(({ text, isFlush }) => (isFlush && !/^[)\]}]/.test(text) ? `\0${text}` : text));
  const statements = code
    .join(" ")
    .replace(/ ,(?= [)\]}])| ;/g, "")
    .split("\0")
    .map((one) => one.trim());
  return statements.filter((one) => one && !WIRING.test(one)).map((one) => one.replace(/^(export|pub) /, ""));
}

/** The words, outside strings, that some statements have more often than the others do. */
function surplus(these: string[], those: string[]): string[] {
  const counts = new Map<string, number>();
  const count = (statements: string[], step: number) => {
    const words = tokensOf("a.js", statements.join("\n")).filter(({ text }) => isWord(text));
    for (const { text } of words) counts.set(text, (counts.get(text) ?? 0) + step);
  };
  count(these, 1);
  count(those, -1);
  return [...counts].flatMap(([word, more]) => (more > 0 ? word : []));
}

function usesOf(graph: Graph, { name, path }: Gone, isTyped: (path: string) => boolean): string[] {
  const homes = graph
    .symbolsNamed(name)
    .filter(({ kind }) => kind !== "section")
    .map((symbol) => symbol.path);
  const isFile = name === stemOf(path) && graph.symbolsIn(path).length === 0;
  const moved = isFile ? graph.files().find((file) => stemOf(file.path) === name)?.path : undefined;
  const paths = new Set(grep(graph.tree, `\\b${anyOf([name])}\\b`).map((match) => match.path));
  return [...paths].flatMap((other) => {
    if (NO_USES.test(other) || isTyped(other) || homes.includes(other)) return [];
    const text = readSource(graph.tree, other) ?? "";
    const isNear =
      other === path || isNamed(text, stemOf(path)) || /[a-z][_A-Z]/.test(name) || text.includes(`.${name}`);
    if (!isNear || homes.some((home) => isNamed(text, stemOf(home)))) return [];
    const lines = text.split("\n");
    const uses = tokensOf(other, text).filter((token) => {
      const line = lines[token.line - 1] ?? "";
      const isWired = /\b(import|from|require|use|mod)\b/.test(line) || !languageOf(other);
      if (
        isFile &&
        (!isWired ||
          (moved &&
            [posix.dirname(moved), "."].includes(posix.dirname(other)) &&
            !isNamed(line, posix.basename(posix.dirname(path)))))
      )
        return false;
      if (moved && isNamed(line, posix.basename(posix.dirname(moved)))) return false;
      // A word in a sentence is no use. Nor is it one in the name of a module that is still there.
      const isSentence = isString(token.text) && languageOf(other) && / /.test(token.text) && !token.text.includes("{");
      const isModule =
        !isFile &&
        name === stemOf(path) &&
        (isString(token.text) || /^\s*(from|import) [\w.]+/.exec(line)?.[0].endsWith(name));
      return !isSentence && !isModule && isNamed(token.text, name);
    });
    return uses.slice(0, 1).map(({ line }) => `${name} in ${other}:${line}`);
  });
}
