import { posix } from "node:path";
import { isApplyPatch, readApplyPatch } from "./apply-patch.js";
import { indentOf } from "./indent.js";
import { type IsFile, type Label, readFirstLine, readHeading, readInfo, readMention, readVerb } from "./labels.js";
import { checkPartCount } from "./limits.js";
import { readReplaceBlocks } from "./replace-blocks.js";
import { LINE_NUMBER } from "./search-replace.js";
import { readSegments } from "./segments.js";
import { isBlank, trimBlankLines } from "./source.js";
import { type FileDiff, type Hunk, isDiff, readDiff } from "./unified-diff.js";

export interface CodeEdit {
  kind: "code";
  label: Label | undefined;
  lines: string[];
  /** A comment that named the file and was taken off the top, although the file may have it too. */
  nameLine?: string;
  /** The reply had no fence, so this may be prose. */
  unfenced?: boolean;
}

export interface ReplaceEdit extends Hunk {
  kind: "replace";
  label: Label | undefined;
}

export type Edit =
  CodeEdit | ReplaceEdit | { kind: "delete"; name: string } | { kind: "move"; name: string; to: string };

/** Fences that show how to run something, or what it printed. */
const NOT_CODE = /^(bash|sh|shell|zsh|console|terminal|powershell|cmd|output|log|traceback|pytb)\b/i;

/** The edits in a model's reply, in order, each once. */
export function readReply(reply: string, isFile: IsFile, targetPath = ""): Edit[] {
  const segments = readSegments(reply);
  const wantsShell = /\.(sh|bash|zsh|ps1|cmd)$|^[^.]+$/.test(posix.basename(targetPath));
  const edits: Edit[] = [];
  let label: Label | undefined;
  // Further SEARCH/REPLACE blocks and hunks go to the file that was last named.
  let lastNamed: Label | undefined;
  let lastText: readonly string[] = [];

  for (const { info, lines } of segments) {
    label = (info && readInfo(info, isFile)) || label;
    const { blocks, rest } = readReplaceBlocks(lines);
    for (const { lead, search, replace } of blocks) {
      if (info === undefined) edits.push(...deletions(lead, isFile));
      const above = [...lastText, ...lead].findLast((line) => !isBlank(line))?.trim() ?? "";
      // Only a new file has no old text, so one word above it is its name, whatever it looks like.
      const bare: Label | undefined =
        search.length === 0 && /^[\w./-]*\w$/.test(above) ? { name: above, by: "heading" } : undefined;
      lastText = [];
      lastNamed = labelAfter(lead, isFile) ?? label ?? bare ?? lastNamed;
      label = undefined;
      edits.push({ kind: "replace", label: lastNamed, search, replace });
    }
    if (blocks.length === 0 && (info === undefined || label === undefined) && isApplyPatch(lines)) {
      for (const file of readApplyPatch(lines)) edits.push(...editsOfDiff(file, undefined));
    } else if (blocks.length === 0 && isDiff(lines, info)) {
      lastNamed = label ?? labelAfter(lines.slice(0, 1), isFile) ?? lastNamed;
      for (const file of readDiff(lines)) edits.push(...editsOfDiff(file, lastNamed));
    } else if (info === undefined) {
      edits.push(...deletions(rest, isFile));
      label = labelAfter(rest, isFile);
      lastText = rest;
      continue;
    } else if (blocks.length === 0 && (wantsShell || !NOT_CODE.test(info) || (label && label.by !== "mention"))) {
      edits.push(...editsOfFence(lines, label, isFile));
    }
    label = undefined;
  }

  checkPartCount(edits.length);
  const [whole, other] = segments;
  if (edits.length === 0 && whole && !other) {
    return [{ kind: "code", label: undefined, lines: trimBlankLines(whole.lines), unfenced: true }];
  }
  return [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()];
}

/** The place that some text names for the code after it. An `edit` or `create` line holds across a sentence or two. */
function labelAfter(text: readonly string[], isFile: IsFile): Label | undefined {
  const lines = text.filter((line) => !isBlank(line) && !/^\s*```/.test(line));
  const last = lines.at(-1) ?? "";
  const verbs = lines.filter((line) => /^(edit|create) /.test(line)).map((line) => readHeading(line, isFile));
  return readHeading(last, isFile) ?? verbs.findLast((verb) => verb) ?? readMention(last, isFile);
}

function deletions(text: readonly string[], isFile: IsFile): Edit[] {
  const verbs = text.map((line) => readVerb(line, isFile));
  return verbs.flatMap((line) => (line?.verb === "delete" ? [{ kind: "delete", name: line.name }] : []));
}

function editsOfDiff({ name, action, hunks, movedTo }: FileDiff, fallback: Label | undefined): Edit[] {
  if (name !== undefined && action === "delete") return [{ kind: "delete", name }];
  const label: Label | undefined = name === undefined ? fallback : { name, by: action === "create" ? action : "edit" };
  const edits = hunks.map((hunk): Edit => ({ kind: "replace", label, ...hunk }));
  return name === undefined || movedTo === undefined ? edits : [...edits, { kind: "move", name, to: movedTo }];
}

/** Numbers that count up before every line were copied from a listing. A table's, as in `1: "a",`, are code. */
export function withoutLineNumbers(lines: string[]): string[] {
  const first = Number.parseInt(lines[0] ?? "", 10);
  const isListing = lines.every((line, at) => LINE_NUMBER.test(line) && Number.parseInt(line, 10) === first + at);
  const bare = lines.map((line) => line.replace(LINE_NUMBER, ""));
  return isListing && lines.length > 1 && new Set(bare.map(indentOf)).size > 1 ? bare : lines;
}

function editsOfFence(fence: readonly string[], outer: Label | undefined, isFile: IsFile): Edit[] {
  const lines = outer?.by === "create" ? trimBlankLines(fence) : withoutLineNumbers(trimBlankLines(fence));
  const [first = "", ...rest] = lines;
  if (lines.length === 1 && first.startsWith("delete ")) return deletions(lines, isFile);
  const inner = rest.length > 0 ? readFirstLine(first, isFile) : undefined;
  const isNamed = outer !== undefined && outer.by !== "mention";
  const namesAnother = isNamed && posix.basename(outer.name) !== posix.basename(inner?.name ?? "");
  if (inner && !namesAnother) {
    return [{ kind: "code", label: isNamed ? outer : inner, lines: trimBlankLines(rest), nameLine: first }];
  }
  return lines.length > 0 || outer?.by === "create" ? [{ kind: "code", label: outer, lines }] : [];
}
