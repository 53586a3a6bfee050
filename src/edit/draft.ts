import { statSync } from "node:fs";
import { join } from "node:path";
import { codeOf, KeyholeError, messageOf } from "../errors.js";
import { isTooBroken } from "../graph/parse.js";
import type { FileChange } from "../memory/journal.js";
import { type Decoded, decode, encode, UTF8 } from "../workspace/encoding.js";
import { MOST_FILE_MB, readBytes } from "../workspace/files.js";
import { type Tree, treePath } from "../workspace/tree.js";
import { checkParsable } from "./limits.js";
import { checkNoMask, unmasked } from "./masks.js";
import { newPlaceholder } from "./placeholders.js";
import { clip, type Doubt, type EditOptions, type Proposal, Refusal } from "./proposal.js";
import { testPartChanged } from "./protection.js";
import { type Source, toSource, toText } from "./source.js";
import { errorLines } from "./syntax.js";

const DENIED = ["EACCES", "EPERM", "ENAMETOOLONG"];

/** A file as it is on disk. One that does not exist has no bytes and no lines. */
export interface Original extends Readonly<Decoded> {
  readonly path: string;
  readonly bytes: Buffer | undefined;
  readonly source: Source;
  errorCount(): Promise<number>;
}

/** A file as the reply's edits so far leave it. */
export interface Draft {
  readonly path: string;
  readonly original: Original;
  source: Source;
  deleted: boolean;
  /** The path that it had, if it is being moved here. */
  readonly movedFrom?: string;
  /** The index of the line after the last hunk. */
  cursor: number;
  /** A syntax error is only a doubt. */
  mayBeBroken: boolean;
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
  let errorCount: Promise<number> | undefined;
  return {
    path,
    bytes,
    ...decoded,
    source: toSource(decoded.text),
    errorCount: () => {
      errorCount ??= errorLines(path, decoded.text).then((lines) => lines.length);
      return errorCount;
    },
  };
}

export function startDraft(original: Original, opened: readonly string[] = []): Draft {
  return {
    path: original.path,
    original,
    source: original.source,
    deleted: false,
    cursor: 0,
    mayBeBroken: false,
    opened,
    rewritten: new Map(),
    notes: [],
    doubts: [],
  };
}

/** Whether the file is there, as the edits so far leave it. */
export function exists({ original, source, deleted, movedFrom }: Draft): boolean {
  return !deleted && (original.bytes !== undefined || movedFrom !== undefined || source !== original.source);
}

export function checkExists(draft: Draft): void {
  if (!exists(draft))
    throw new Refusal("no-match", `There is no file ${draft.path}. Give the path of one that exists.`);
}

export function checkFresh({ path, text }: Original, { shown }: EditOptions): void {
  const seen = shown?.get(path);
  if (seen === undefined || seen === text || seen === text.replaceAll("\r\n", "\n")) return;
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

/** A file that was already broken may stay so, but may not get worse. */
export async function checkSyntax(draft: Draft): Promise<void> {
  const { path, original, source, mayBeBroken } = draft;
  if (mayBeBroken && (await isTooBroken(path, toText(source)))) return;
  await checkParsable(path, source.lines, original.text.length);
  const errors = await errorLines(path, toText(source));
  if (errors.length === 0 || errors.length <= (await original.errorCount())) return;
  const firstChanged = source.lines.findIndex((text, index) => text !== original.source.lines[index]) + 1;
  const line = Math.min(errors.find((error) => error >= firstChanged) ?? errors.at(-1) ?? 1, source.lines.length);
  if (!mayBeBroken) throw syntaxRefusal(path, line, source.lines[line - 1]);
  draft.doubts = [{ path, line, text: clip(source.lines[line - 1]?.trim() ?? "") }];
}

export function syntaxRefusal(path: string, line: number, text = ""): Refusal {
  return new Refusal("syntax", `The edit leaves a syntax error in ${path} at line ${line}: ${clip(text.trim())}`);
}

/** Runs `build`, checks the drafts that it returns, and turns whatever refuses along the way into the answer. */
export async function propose(tree: Tree, options: EditOptions, build: () => Promise<Draft[]>): Promise<Proposal> {
  try {
    const drafts = await build();
    const changes: FileChange[] = [];
    const originals = drafts.map(({ original }) => original.text);
    for (const draft of drafts) {
      restoreSecrets(draft, originals);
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

/** Code that holds a secret may move from one file of an edit to another, so the secrets of all of them count. */
function restoreSecrets(draft: Draft, originals: readonly string[]): void {
  if (draft.deleted || draft.source === draft.original.source) return;
  const written = toText(draft.source);
  const text = unmasked(written, originals);
  if (text !== written) draft.source = toSource(text);
  checkNoMask(draft.path, draft.original.text, text);
}

async function finish(tree: Tree, draft: Draft, options: EditOptions): Promise<FileChange | undefined> {
  const { path, original, source, deleted, movedFrom } = draft;
  const text = deleted ? "" : toText(source);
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
  if (after.length > MOST_FILE_MB * 2 ** 20)
    throw new Refusal("too-large", `${path} would be over ${MOST_FILE_MB} MB.`);
  await checkSyntax(draft);
  const moved = movedFrom !== undefined && { mode: statSync(join(tree.root, movedFrom)).mode };
  return { path, before: original.bytes, after, ...moved };
}
