import type { ParsedSymbol } from "../graph/symbol.js";
import { isCallable, localsOf, symbolsOf } from "./definitions.js";
import { checkComplete, checkSyntax, type Draft } from "./draft.js";
import { indentOf } from "./indent.js";
import { Refusal } from "./proposal.js";
import { statementsOf } from "./python-layout.js";
import { declarationStart, isPython, scanLines } from "./scan.js";
import { groupBy, linesOf, type Splice, spliced, toSource } from "./source.js";

// A model leaves things out. What it merely did not repeat is put back; what would be lost is refused.

const VISIBILITY = /^(export (default )?|pub(\([^)]*\))? )/;

/** A rewrite with the decorators, `export` and docstrings of the old lines, where it has none of its own. */
export function withOmitted(path: string, old: readonly string[], now: readonly string[]): string[] {
  const lines = isPython(path) ? withDocstrings(path, old, now) : [...now];
  const [oldStart, start] = [declarationStart(path, old), declarationStart(path, lines)];
  const declaration = lines[start] ?? "";
  const visibility = VISIBILITY.exec(old[oldStart]?.trimStart() ?? "")?.[0];
  if (visibility && !VISIBILITY.test(declaration.trimStart())) {
    lines[start] = indentOf(declaration) + visibility + declaration.trimStart();
  }
  // The member of an object needs the comma after it.
  const endOf = (some: readonly string[]) => scanLines(path, some).at(-1)?.code.at(-1);
  if (endOf(old) === "," && endOf(lines) !== ",") lines.push(`${lines.pop()?.replace(/;?\s*$/, "")},`);
  return [...old.slice(0, start === 0 ? oldStart : 0), ...lines];
}

function withDocstrings(path: string, old: readonly string[], now: readonly string[]): string[] {
  const originals = docstringsOf(path, old);
  const words = (lines: readonly string[]) =>
    lines
      .join(" ")
      .replace(/^\s*[ru]?["']+|[\s"'.…]+$/gi, "")
      .replace(/\s+/g, " ")
      .trim();
  const splices = docstringsOf(path, now).flatMap(({ name, start, lines, indent }): Splice[] => {
    const index = originals.findIndex((original) => original.name === name);
    const [original] = index < 0 ? [] : originals.splice(index, 1);
    if (!original?.lines.length || original.indent !== indent) return [];
    return words(original.lines).startsWith(words(lines))
      ? [{ start, count: lines.length, lines: original.lines }]
      : [];
  });
  return [...spliced(toSource(`${now.join("\n")}\n`), ...splices).lines];
}

/** For each function and class, its docstring's lines, or the place where they would start. */
function docstringsOf(path: string, lines: readonly string[]) {
  return statementsOf(path, lines).flatMap((header, index, statements) => {
    const name = /^(?:async def|def|class) (\w+).*:$/.exec(header.code)?.[1];
    const first = statements[index + 1];
    if (!name || !first) return [];
    const docstring = /^[ru]?""$/i.test(first.code) ? lines.slice(first.line - 1, first.endLine) : [];
    return [
      { name, indent: first.indent, start: docstring.length > 0 ? first.line - 1 : header.endLine, lines: docstring },
    ];
  });
}

/** A function with a signature and no body to speak of, as an outline shows it. */
export function isStub(path: string, lines: readonly string[]): boolean {
  let code = scanLines(path, lines.slice(declarationStart(path, lines)))
    .map((line) => line.code)
    .join("\n");
  for (let before = ""; before !== code; ) [before, code] = [code, code.replace(/\([^()]*\)|\[[^[\]]*\]/g, "")];
  if (isPython(path)) return /^[^:]*(:\s*([ru]?"\s*"\s*)?(\.\.\.|…|pass)?)?$/i.test(code.trim());
  return /^[^{=\n]*(\s*\{\s*((\.\.\.|…)\s*)?\})?;?$/.test(code.trim());
}

/** Refuses a rewrite that lost a definition, or a function's body, from `oldLines`. */
export async function checkNothingLost(
  draft: Draft,
  oldLines: readonly string[],
  old: readonly ParsedSymbol[],
): Promise<void> {
  const { path, source } = draft;
  if (old.length === 0) return;
  const now = await symbolsOf(path, source.lines);
  const [oldByName, nowByName] = [old, now].map((symbols) => groupBy(symbols, ({ name }) => name));
  const bodies = (symbols: readonly ParsedSymbol[], lines: readonly string[]) =>
    symbols.filter((symbol) => !isCallable(symbol) || !isStub(path, linesOf(lines, symbol))).length;
  // A document may have a heading reworded, but not lose one. Its other sections are cut by length and mean nothing.
  const isHeading = ({ signature }: ParsedSymbol) => /^#+ /.test(signature);
  const losesHeading = /\.(mdx?|markdown)$/i.test(path) && now.filter(isHeading).length < old.filter(isHeading).length;
  const locals = localsOf(old);
  const lost = [...(oldByName ?? [])].flatMap(([name, before]) => {
    const after = nowByName?.get(name) ?? [];
    if (before.every((symbol) => locals.has(symbol))) return [];
    if (before.every(({ kind }) => kind === "section"))
      return after.length === 0 && losesHeading && before.some(isHeading) ? [name] : [];
    const kept = bodies(after, source.lines);
    return after.length === 0 || (kept < before.length && kept < bodies(before, oldLines)) ? [name] : [];
  });
  if (lost.length === 0) return;

  // Either fault hides definitions from the parser, and is the better thing to report.
  checkComplete(draft);
  await checkSyntax(draft);
  const names = lost.slice(0, 3).join(", ") + (lost.length > 3 ? ` and ${lost.length - 3} more` : "");
  const advice = "Write it out in full, or remove it by quoting its old text.";
  throw new Refusal("incomplete", `The rewrite drops the code of ${names} from ${path}. ${advice}`);
}
