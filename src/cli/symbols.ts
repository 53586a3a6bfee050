import type { ParsedSymbol } from "../graph/symbol.js";
import { out, plain } from "./terminal.js";

/** A symbol as every command's JSON has it. */
export function symbolJson({ path, name, kind, startLine, endLine }: ParsedSymbol) {
  return { path, name, kind, startLine, endLine };
}

export function symbolLine({ path, name, kind, startLine, endLine }: ParsedSymbol): string {
  const place = out.dim(`${plain(path)}:${startLine}-${endLine}`);
  return kind === "module" ? place : `${out.bold(plain(name))}  ${place}`;
}
