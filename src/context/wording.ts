import type { Linked } from "../graph/calls.js";
import { languageOf } from "../graph/parse.js";
import { type CodeSymbol, symbolLabel } from "../graph/symbol.js";
import type { Sections } from "../memory/cost.js";
import { estimateTokens } from "../model/estimate.js";
import { oneLine } from "./clip.js";

// The pieces that prompts are made of.

const SIGNATURE_TOKENS = 30;

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** The code of a file in a fence that nothing in it can close. */
export function fenced(code: string, path = ""): string {
  const fence = fenceFor(code);
  return `${fence}${languageOf(path)?.name ?? ""}\n${code}\n${fence}`;
}

export function fenceFor(code: string): string {
  return "`".repeat((code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
}

export function symbolLine(symbol: CodeSymbol): string {
  const about =
    symbol.kind === "module" || symbol.kind === "section" ? "" : ` - ${oneLine(symbol.signature, SIGNATURE_TOKENS)}`;
  return symbolLabel(symbol) + about;
}

export function linkedLine(linked: Linked): string {
  const mark = linked.guessed
    ? " (guessed)"
    : linked.edge === "learned" || linked.edge === "http"
      ? ` (${linked.edge})`
      : "";
  return symbolLabel(linked) + mark;
}

export interface ShownFailure {
  test: string;
  path?: string;
  code: string;
  message: string;
  frames: string[];
}

export function failureText({ test, path, code, message, frames }: ShownFailure): string {
  return paragraphs(
    `This test fails: ${test}`,
    code && fenced(code, path),
    ["It fails with:", message, ...frames].join("\n"),
  );
}

/** The size of each part of a prompt that has any text. */
export function measure(texts: Record<string, string | false | undefined>): Sections {
  return Object.fromEntries(
    Object.entries(texts).flatMap(([name, text]) => (text ? [[name, estimateTokens(text)]] : [])),
  );
}
