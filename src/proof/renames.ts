import type { Graph } from "../graph/graph.js";
import { leftoverUses, stemOf } from "../graph/leftovers.js";
import { languageOf, parseSymbols } from "../graph/parse.js";
import { isNamed, isWord, tokensOf } from "../graph/tokens.js";
import type { ChangedFile } from "./change.js";
import { namedCode } from "./goal.js";

const WIRING =
  /^(import|from|use|using|package|mod|__all__|module \. exports|export (type )?[{*]|(const|let|var) [^=]+= require \()/;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

/**
 * Whether the change is the rename or move that the task asks for, and no more; and the uses that it, or any other
 * removal, has left behind. TypeScript's compiler, if it is among the checks that passed, has vouched for its own files.
 */
export async function readRenames(graph: Graph, task: string, files: ChangedFile[], checks: string[]) {
  // A new script that nothing names is no part of the change, unless it is where a file has moved to.
  const hasMove = files.some(({ after }) => !after);
  const code = files.filter(({ role }) => role !== "prose" && (role !== "scratch" || hasMove));
  const sources = code.filter(({ path, before, role }) => before && role === "source" && languageOf(path));
  const gone = (await Promise.all(sources.map((file) => namesGone(file, task)))).flat();

  const [before = [], after = []] = (["old", "text"] as const).map((side) =>
    code.flatMap((file) => statementsOf(file.path, file[side])),
  );
  const [lost, gained] = [surplus(before, after), surplus(after, before)];
  const stems = code.flatMap((file) => (file.before && file.after ? [] : stemOf(file.path)));
  const renamed = new Set([...lost, ...gained, ...stems]);
  const shapeOf = (one: string) =>
    one.replace(WORD, (word) => (renamed.has(word) ? "§" : word)).replaceAll("§ : § ", "§ ");
  const isAlike =
    gained.length <= lost.length + stems.length &&
    before.map(shapeOf).sort().join() === after.map(shapeOf).sort().join();
  // Fields and variables are no symbols, so only the task can say that one was renamed and not replaced by another.
  const saysSo = /\b(renam|mov)(e|ing)\b/i.test(task);
  const unparsed = lost.filter((word) => !stems.includes(word) && !gone.some(({ name }) => name === word));
  const names = [...gone.map(({ name }) => name), ...unparsed];
  const isAsked =
    names.some((name) => isNamed(task, name)) || (saysSo && names.length > 0 && !namedCode(graph, task, true)[0]);
  const isRename = isAlike && isAsked && (saysSo || unparsed.length === 0);

  const homeOf = (name: string) => sources.find(({ old }) => isNamed(old, name))?.path ?? "";
  const isTyped = (path: string) =>
    /\.[cm]?tsx?$/.test(path) && checks.some((one) => /\b(tsc|type-?check)\b/.test(one));
  const uses = [...gone, ...(isRename ? unparsed.map((name) => ({ name, path: homeOf(name) })) : [])].flatMap((one) =>
    leftoverUses(graph, one).flatMap(({ path, line }) => (isTyped(path) ? [] : `${one.name} in ${path}:${line}`)),
  );
  return { isRename, uses };
}

/** The names that a file no longer defines, or its own if it is gone. Any object may have a `close`, so that is left out. */
async function namesGone({ path, old, text, after }: ChangedFile, task: string) {
  const [was, now] = await Promise.all([parseSymbols(path, old), parseSymbols(path, text)]);
  const names = was.flatMap(({ name }) => {
    const last = name.replace(/^.*\./, "");
    const isTelling = last === name || /[a-z][_A-Z]/.test(last) || isNamed(task, last);
    return isTelling && !now.some((one) => one.name === name) ? last : [];
  });
  return (after ? names : [stemOf(path)]).map((name) => ({ name, path }));
}

/** A file's top-level statements, without imports and lists of exports, which a move has to change. */
function statementsOf(path: string, text: string): string[] {
  const code = tokensOf(path, text).map(({ text, indent }) =>
    indent === 0 && !/^[)\]}]/.test(text) ? `\0${text}` : text,
  );
  const statements = code
    .join(" ")
    .replace(/ ,(?= [)\]}])| ;/g, "")
    .split("\0");
  return statements.flatMap((one) => (one && !WIRING.test(one) ? one.trim().replace(/^(export|pub) /, "") : []));
}

/** The words, outside strings, that some statements have more often than the others do. */
function surplus(these: string[], those: string[]): string[] {
  const counts = new Map<string, number>();
  for (const [at, statements] of [these, those].entries()) {
    for (const { text } of tokensOf("any.js", statements.join("\n")))
      counts.set(text, (counts.get(text) ?? 0) + (at ? -1 : 1));
  }
  return [...counts].flatMap(([word, more]) => (more > 0 && isWord(word) ? word : []));
}
