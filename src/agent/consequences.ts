import { parseSymbols } from "../graph/parse.js";
import type { ParsedSymbol } from "../graph/symbol.js";
import type { FileChange } from "../memory/journal.js";
import { decode } from "../workspace/encoding.js";

/** What a change does to the symbols of its file. */
export interface SymbolChanges {
  /** The innermost symbols whose text is new, as they now are. The module, if the change lies in none. */
  touched: ParsedSymbol[];
  /** Names that the file no longer defines. */
  removed: string[];
  resigned: { name: string; from: string; to: string }[];
}

export const textOfBytes = (bytes: Buffer | undefined) => (bytes && decode(bytes)?.text) ?? "";

export async function compareSymbols({ path, before, after }: FileChange): Promise<SymbolChanges> {
  const [old, now] = await Promise.all([readSymbols(path, before), readSymbols(path, after)]);
  const namesakes = (among: typeof old, { name }: ParsedSymbol) => among.filter((other) => other.name === name);
  const added = now.filter((symbol) => namesakes(old, symbol).length === 0);
  const isInAdded = ({ name }: ParsedSymbol) => added.some((outer) => name.startsWith(`${outer.name}.`));
  const differing = now.filter(
    (symbol) => !isInAdded(symbol) && !namesakes(old, symbol).some(({ text }) => text === symbol.text),
  );
  const isInnermost = (outer: ParsedSymbol, at: number) =>
    !differing.slice(at + 1).some((inner) => inner.startLine >= outer.startLine && inner.endLine <= outer.endLine);
  return {
    touched: (before ? differing.filter(isInnermost) : now.slice(0, 1)).map(({ text: _, ...symbol }) => symbol),
    removed: old
      .filter((symbol) => symbol.kind !== "section" && namesakes(now, symbol).length === 0)
      .map(({ name }) => name),
    resigned: differing.flatMap((symbol) => {
      const earlier = namesakes(old, symbol).map(({ signature }) => signature);
      const [from] = earlier;
      const runs = symbol.kind === "function" || symbol.kind === "method";
      const isSame = earlier.some((one) => squeezed(one) === squeezed(symbol.signature));
      return runs && from !== undefined && !isSame ? [{ name: symbol.name, from, to: symbol.signature }] : [];
    }),
  };
}

export async function readSymbols(path: string, bytes: Buffer | undefined) {
  const text = textOfBytes(bytes);
  const lines = text.split(/\r?\n/);
  const symbols = bytes ? await parseSymbols(path, text) : [];
  return symbols.map((symbol) => ({ ...symbol, text: lines.slice(symbol.startLine - 1, symbol.endLine).join("\n") }));
}

const squeezed = (signature: string) => signature.replace(/\s|,(?=\s*\))/g, "");

/** Whether every call that fitted the old signature fits the new: it only adds optional parameters at the end. */
export function keepsCallsValid(from: string, to: string): boolean {
  const [old, now] = [squeezed(from), squeezed(to)];
  const close = old.lastIndexOf(")");
  const [head, tail] = [old.slice(0, close), old.slice(close)];
  if (close < 0 || !now.startsWith(head) || !now.endsWith(tail)) return false;
  const added = now.slice(head.length, -tail.length);
  if (!head.endsWith("(") && !added.startsWith(",")) return false;
  const parameters = added.replace(/\[[^\]]*\]|<[^>]*>|\([^)]*\)|\{[^}]*\}/g, "").split(",");
  return parameters.every((parameter) => parameter === "" || /^\*|\.\.\.|=(?!>)|^\w+\?/.test(parameter));
}
