import { isCallable, lastName, readFence, symbolsOf } from "./definitions.js";
import { type Draft, syntaxRefusal } from "./draft.js";
import { pairDefinitions } from "./pairing.js";
import { placeInCells } from "./place-cells.js";
import { Refusal, type Target } from "./proposal.js";
import { rewriteRegion } from "./region.js";
import type { CodeEdit } from "./reply.js";
import { rewriteSymbols, rewritesIn, viewOf } from "./rewrite.js";
import { declarationStart } from "./scan.js";
import { isSameStatement, withPlainName } from "./signature.js";
import { isBlank, linesOf, wordsOf } from "./source.js";
import { rewriteFile } from "./whole-file.js";

/** A fence is the whole function if it repeats this share of the function's lines outside the region. */
const WHOLE_SHARE = 0.9;

export function noEditRefusal(): Refusal {
  return new Refusal("no-edit", "The reply holds no edit, so nothing changed. Put the new code in a ``` fence.");
}

/** Puts code at a target. Of several fences, some may be the old code, an example of use, or its output. */
export async function placeAtTarget(draft: Draft, target: Target, edits: readonly CodeEdit[]): Promise<void> {
  const old = draft.source.lines;
  if (target.kind === "module" && draft.json && draft.original.bytes && !/^\s*\{/.test(edits[0]?.lines[0] ?? "")) {
    for (const { lines } of await likeliest(draft, edits, old)) placeInCells(draft, lines);
  } else if (target.kind === "module") {
    for (const edit of await likeliest(draft, edits, old)) await rewriteFile(draft, edit);
  } else if (target.kind === "section") {
    for (const { lines } of await likeliest(draft, edits, linesOf(old, target))) {
      const keepsHeading = old[target.startLine - 1]?.startsWith("#") && !lines[0]?.startsWith("#");
      rewriteRegion(draft, { ...target, startLine: target.startLine + (keepsHeading ? 1 : 0) }, lines);
    }
  } else if (target.name === undefined) {
    for (const edit of await likeliest(draft, edits, linesOf(old, target))) await placeInRegion(draft, target, edit);
  } else {
    await placeAtSymbol(draft, target, edits);
  }
}

/** The fences that share a line with the old code, or else those that define something, or else all. */
async function likeliest(draft: Draft, edits: readonly CodeEdit[], old: readonly string[]): Promise<CodeEdit[]> {
  const known = new Set(old.map((line) => line.trim()).filter((line) => /\w/.test(line)));
  const defining: CodeEdit[] = [];
  for (const edit of edits) {
    const { definitions, errorLine } = await readFence(draft.path, edit.lines);
    if (errorLine === undefined && definitions.some(({ kind }) => kind !== "section" && kind !== "constant"))
      defining.push(edit);
  }
  const fenced = edits.filter((edit) => !edit.unfenced || defining.includes(edit));
  const similar = fenced.filter((edit) => edit.lines.some((line) => known.has(line.trim())));
  const chosen = [similar, defining, fenced].find((some) => some.length > 0);
  if (!chosen) throw noEditRefusal();
  return chosen;
}

/** Asked for a region, a model may still write the whole function around it. */
async function placeInRegion(draft: Draft, region: Target, edit: CodeEdit): Promise<void> {
  const { path, source } = draft;
  const around = (await symbolsOf(path, source.lines)).findLast(
    (symbol) => isCallable(symbol) && symbol.startLine <= region.startLine && region.endLine <= symbol.endLine,
  );
  if (!around) return rewriteRegion(draft, region, edit.lines);

  const file = await viewOf(draft, around);
  const fence = await readFence(path, withPlainName(around, edit.lines));
  const [whole] = rewritesIn(file, pairDefinitions(file, fence.definitions));
  const inside = new Set(linesOf(source.lines, region).map((line) => line.trim()));
  const lines = `lines ${region.startLine}-${region.endLine}`;
  if (!whole) {
    const words = wordsOf([...inside]);
    const isElsewhere = fence.definitions.every((one) => one.kind !== "constant" && !words.has(lastName(one.name)));
    const sharesLine = edit.lines.some((line) => /\w/.test(line) && inside.has(line.trim()));
    if (fence.definitions.length === 0 || fence.loose.length > 0 || !isElsewhere || sharesLine) {
      return rewriteRegion(draft, region, edit.lines);
    }
    throw new Refusal("no-match", `The fence holds only new definitions. Write the code for ${lines}.`);
  }

  const written = new Set(whole.definition.lines.map((line) => line.trim()));
  const outside = linesOf(source.lines, around)
    .map((line) => line.trim())
    .filter((line) => !isBlank(line) && !inside.has(line));
  if (outside.filter((line) => written.has(line)).length >= outside.length * WHOLE_SHARE) {
    return rewriteSymbols(draft, file, fence);
  }
  const declaration = around.startLine + declarationStart(path, linesOf(source.lines, around));
  if (region.startLine <= declaration) return rewriteRegion(draft, region, edit.lines);
  throw new Refusal("incomplete", `The fence holds only part of ${around.name}. Write just the code for ${lines}.`);
}

async function placeAtSymbol(draft: Draft, target: Target, edits: readonly CodeEdit[]): Promise<void> {
  const { path } = draft;
  const name = target.name ?? "";
  const fences = await Promise.all(edits.map((edit) => readFence(path, withPlainName(target, edit.lines))));
  if (edits[0]?.unfenced && fences[0]?.errorLine !== undefined) throw noEditRefusal();
  const file = await viewOf(draft, target);
  const main = fences.filter((fence) => rewritesIn(file, pairDefinitions(file, fence.definitions)).length > 0);

  if (main.length === 0) {
    const { target: place = target } = file;
    const statements = fences.filter(({ lines }) => isSameStatement(path, linesOf(file.lines, place), lines));
    if (statements.length > 0 && file.lines === draft.original.source.lines) {
      for (const { lines } of statements) rewriteRegion(draft, place, lines);
      return;
    }
    if (edits[0]?.unfenced) throw noEditRefusal();
    const broken = fences.find((fence) => fence.errorLine && wordsOf(fence.lines).has(lastName(name)));
    if (broken?.errorLine)
      throw syntaxRefusal(path, target.startLine + broken.errorLine - 1, broken.lines[broken.errorLine - 1]);
    throw new Refusal(
      "no-match",
      `The code does not define ${name}. Write the whole of it, starting with its signature.`,
    );
  }

  // "First add this import", or a helper in a fence of its own, is part of the edit if the rewrite uses it.
  const used = wordsOf(main.flatMap((fence) => fence.lines));
  const support = fences.filter((fence) => !main.includes(fence) && fence.loose.length === 0 && !fence.errorLine);
  const imports = support.flatMap((fence) => (fence.definitions.length === 0 ? fence.imports : []));
  const helpers = support.filter((fence) => fence.definitions.some((definition) => used.has(definition.name)));
  for (const fence of main) {
    await rewriteSymbols(draft, draft.source.lines === file.lines ? file : await viewOf(draft, target), {
      ...fence,
      imports: [...imports, ...helpers.flatMap((helper) => helper.imports), ...fence.imports],
      definitions: [...helpers.flatMap((helper) => helper.definitions), ...fence.definitions],
    });
  }
}
