import { statSync } from "node:fs";
import { join } from "node:path";
import { codeOf, KeyholeError, messageOf } from "../errors.js";
import type { FileChange } from "../memory/journal.js";
import { type Decoded, decode, encode, UTF8 } from "../workspace/encoding.js";
import { mostMbOf, readBytes } from "../workspace/files.js";
import { isNotebook, parseNotebook, sourceText } from "../workspace/notebook.js";
import { type Tree, treePath } from "../workspace/tree.js";
import { pairLines } from "./align.js";
import { CONFLICT_MARKER } from "./conflicts.js";
import { isTooBrokenToParse } from "./limits.js";
import { isMakefile, withRecipeTabs } from "./makefile.js";
import { checkNoMask, unmasked } from "./masks.js";
import { withScript } from "./notebook.js";
import { newPlaceholder } from "./placeholders.js";
import { clip, type Doubt, type EditOptions, type Proposal, Refusal } from "./proposal.js";
import { testPartChanged } from "./protection.js";
import { type Source, toSource, toText, withText } from "./source.js";
import { type Check, checksFor, doubtedLines } from "./syntax.js";

const MOST_DOUBTS = 3;
const DENIED = ["EACCES", "EPERM", "ENAMETOOLONG"];

/** A file as it is on disk. One that does not exist has no bytes and no lines. */
export interface Original extends Readonly<Decoded> {
  readonly path: string;
  readonly bytes: Buffer | undefined;
  readonly source: Source;
  /** For a notebook, `text` and `source` are its script, and this is the file as it is stored. */
  readonly json?: Original;
  doubtedLines(): Promise<number[]>;
}

/** A file as the reply's edits so far leave it. */
export interface Draft {
  readonly path: string;
  readonly original: Original;
  source: Source;
  /** A notebook's JSON. What was changed in its script since is not yet in it. */
  readonly json?: Draft;
  deleted: boolean;
  /** The path that it had, if it is being moved here. */
  readonly movedFrom?: string;
  /** The index of the line after the last hunk. */
  cursor: number;
  /** A syntax error is only a doubt. */
  mayBeBroken: boolean;
  /** The new text was given byte for byte, and is not to be tidied. */
  isVerbatim: boolean;
  /** As in `EditOptions`. */
  readonly opened: readonly string[];
  /** What the reply has already rewritten, by name, to catch a second version. */
  readonly rewritten: Map<string, { old: readonly string[]; now: readonly string[] }>;
  readonly notes: string[];
  doubts: Doubt[];
}

/** `path` is one that `allowPath` returned. */
export function readOriginal(tree: Tree, path: string): Original {
  const bytes = readBytes(tree, path);
  const decoded = bytes ? decode(bytes) : { text: "", encoding: UTF8 };
  if (!decoded) throw new Refusal("forbidden", `${path} is not a text file, so it cannot be edited.`);
  const originalOf = (text: string): Original => {
    const source = toSource(text);
    let doubted: Promise<number[]> | undefined;
    return {
      path,
      bytes,
      ...decoded,
      text,
      source,
      doubtedLines: () => (doubted ??= doubtedLines(path, source.lines)),
    };
  };
  const stored = originalOf(decoded.text);
  return isNotebook(path) ? { ...originalOf(sourceText(path, decoded.text)), json: stored } : stored;
}

export function startDraft(original: Original, opened: readonly string[] = []): Draft {
  return {
    path: original.path,
    original,
    source: original.source,
    ...(original.json && { json: startDraft(original.json) }),
    deleted: false,
    cursor: 0,
    mayBeBroken: false,
    isVerbatim: false,
    opened,
    rewritten: new Map(),
    notes: [],
    doubts: [],
  };
}

/** The text that the file is to have. */
export function storedText({ path, source, json }: Draft): string {
  return json ? withScript(path, toText(json.source), toText(source)) : toText(source);
}

/** Runs an edit on a notebook's JSON rather than its script. */
export function inJson(draft: Draft, json: Draft, edit: (json: Draft) => void): void {
  if (draft.source !== draft.original.source) json.source = withText(json.source, storedText(draft));
  edit(json);
  draft.source = toSource(sourceText(draft.path, toText(json.source)));
  draft.deleted = false;
}

/** Whether the file is there, as the edits so far leave it. */
export function exists({ original, source, deleted, movedFrom }: Draft): boolean {
  return !deleted && (original.bytes !== undefined || movedFrom !== undefined || source !== original.source);
}

export function checkExists(draft: Draft): void {
  if (!exists(draft))
    throw new Refusal("no-match", `There is no file ${draft.path}. Give the path of one that exists.`);
}

export function checkFresh({ path, text, json }: Original, { shown }: EditOptions): void {
  const seen = shown?.get(path);
  if (seen === undefined || seen === text || seen === json?.text || seen === text.replaceAll("\r\n", "\n")) return;
  throw staleRefusal(path);
}

export function staleRefusal(path: string): Refusal {
  return new Refusal("stale", `${path} has changed since it was read. Read it again.`);
}

export function checkComplete({ path, original, source }: Draft): void {
  const placeholder = newPlaceholder(path, original.source.lines, source.lines);
  if (placeholder === undefined) return;
  throw new Refusal(
    "incomplete",
    `\`${clip(placeholder)}\` is not code. Write the code out in full, and nothing else.`,
  );
}

/**
 * Refuses what the edit surely broke, and notes what the parser merely doubts. A check that the file failed already
 * proves nothing, so a broken file can be edited.
 */
export async function checkSyntax(draft: Draft): Promise<void> {
  const { path, original, source } = draft;
  const textAt = (lines: readonly string[], line: number) => lines[Math.min(line, lines.length) - 1]?.trim() ?? "";
  const [old, now] = [original.source.lines, source.lines];
  const isUnreadable = await isTooBrokenToParse(path, now, original.text.length);
  const doubted = isUnreadable ? [1] : await doubtedLines(path, now);
  if (doubted.length === 0) return;
  const before = await original.doubtedLines();

  const markers = (lines: readonly string[]) =>
    [...lines.keys()].filter((at) => CONFLICT_MARKER.test(lines[at] ?? "")).map((at) => at + 1);
  const checks: Check[] = draft.mayBeBroken ? [] : [(_path, lines) => markers(lines), ...checksFor(path, now)];
  for (const check of checks) {
    const [line] = await check(path, now, doubted);
    if (line === undefined || (await check(path, old, before)).length > 0) continue;
    const blamed = Math.min(blame(old, now, line, doubted), now.length);
    throw syntaxRefusal(path, blamed, now[blamed - 1]);
  }
  if (doubted.length <= before.length) return;
  const known = new Set(before.map((line) => textAt(old, line)));
  const fresh = doubted.filter((line) => !known.has(textAt(now, line)));
  draft.doubts = (fresh.length > 0 ? fresh : doubted.slice(-1))
    .slice(0, MOST_DOUBTS)
    .map((line) => ({ path, line: Math.min(line, now.length), text: clip(textAt(now, line)) }));
}

/** A bracket that is left open may be noticed far from the edit. A doubt about a changed line is then the better clue. */
function blame(old: readonly string[], now: readonly string[], line: number, doubted: readonly number[]): number {
  const kept = pairLines(old, now);
  return [line, ...doubted].find((one) => one <= now.length && kept[one - 1] === undefined) ?? line;
}

export function syntaxRefusal(path: string, line: number, text = ""): Refusal {
  const advice = isMakefile(path) ? "\nA command must start with a tab." : "";
  return new Refusal(
    "syntax",
    `The edit leaves a syntax error in ${path} at line ${line}: ${clip(text.trim())}${advice}`,
  );
}

/** Runs `build`, checks the drafts that it returns, and turns whatever refuses along the way into the answer. */
export async function propose(tree: Tree, options: EditOptions, build: () => Promise<Draft[]>): Promise<Proposal> {
  try {
    const drafts = await build();
    const changes: FileChange[] = [];
    const originals = drafts.flatMap(({ original }) => [original.text, original.json?.text ?? ""]);
    for (const draft of drafts) {
      restoreHidden(draft, originals);
      if (isMakefile(draft.path) && !draft.isVerbatim)
        draft.source = withRecipeTabs(draft.source, draft.original.source.lines);
      const change = await finish(tree, draft, options);
      if (change) changes.push(change);
    }
    const notes = [...new Set(drafts.flatMap((draft) => draft.notes))];
    if (changes.length > 0) return { ok: true, changes, notes, doubts: drafts.flatMap((draft) => draft.doubts) };
    return { ok: false, reason: "unchanged", error: ["The edit leaves the code as it was.", ...notes].join(" ") };
  } catch (error) {
    if (error instanceof Refusal) return { ok: false, reason: error.reason, error: error.message };
    const isDenied = error instanceof KeyholeError ? error.kind === "refused" : DENIED.includes(codeOf(error) ?? "");
    if (isDenied) return { ok: false, reason: "forbidden", error: messageOf(error) };
    throw error;
  }
}

/**
 * Settles what the model's view of a file hides: its secrets and its BOM. Code that holds a secret may move from one
 * file of an edit to another, so the secrets of all of them count.
 */
function restoreHidden(draft: Draft, originals: readonly string[]): void {
  if (draft.deleted || draft.source === draft.original.source) return;
  const written = toText(draft.source);
  const hasBom = draft.original.encoding.hasBom && !draft.original.text.startsWith("\uFEFF");
  // Text that was copied from the file's bytes brings the BOM along, and saving adds it again.
  const text = unmasked(hasBom ? written.replace(/^\uFEFF/, "") : written, originals);
  if (text !== written) draft.source = toSource(text);
  checkNoMask(draft.path, draft.original.text, text);
}

async function finish(tree: Tree, draft: Draft, options: EditOptions): Promise<FileChange | undefined> {
  const { path, deleted, movedFrom, json } = draft;
  const original = draft.original.json ?? draft.original;
  const text = deleted ? "" : storedText(draft);
  const untouched = original.bytes ? !deleted && text === original.text : !exists(draft);
  if (untouched) return undefined;

  const scope = options.scope && treePath(tree, options.scope);
  if (options.scope && scope !== "" && !path.startsWith(`${scope}/`)) {
    throw new Refusal("forbidden", `${path} is outside ${options.scope}. Change only files in that folder.`);
  }
  const testPart = testPartChanged(path, original.bytes && original.text, text);
  if (testPart && options.protectTests) {
    throw new Refusal("forbidden", `The edit changes ${testPart} (${path}). Fix the code under test instead.`);
  }
  if (testPart) draft.notes.push(`The edit changes ${testPart} (${path}).`);
  if (deleted) return { path, before: original.bytes, after: undefined };

  const after = encode({ ...original, text });
  if (after.length > mostMbOf(path) * 2 ** 20)
    throw new Refusal("too-large", `${path} would be over ${mostMbOf(path)} MB.`);
  if (json && !parseNotebook(text) && (!original.bytes || parseNotebook(original.text))) {
    throw new Refusal("syntax", `The edit leaves ${path} as no valid notebook. Quote a cell's code, and not its JSON.`);
  }
  if (json) draft.source = toSource(sourceText(path, text));
  await checkSyntax(draft);
  const moved = movedFrom !== undefined && { mode: statSync(join(tree.root, movedFrom)).mode };
  return { path, before: original.bytes, after, ...moved };
}
