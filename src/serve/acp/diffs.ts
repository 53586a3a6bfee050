import type { ToolCallContent } from "@agentclientprotocol/sdk";
import { someOf } from "../../lists.js";
import type { FileChange } from "../../memory/journal.js";
import { decode } from "../../workspace/encoding.js";
import { type Card, type Editor, verbatim } from "./editor.js";

const MOST_PATHS_NAMED = 3;

/** A change as a card: each file's whole text before and after, and the first line that differs. */
export function diffCard(editor: Editor, changes: readonly FileChange[], verb?: string): Card {
  const files = changes.map(({ path, before, after }) => ({
    path: editor.absolute(path),
    oldText: before ? decode(before)?.text : null,
    newText: after ? decode(after)?.text : "",
  }));
  const content = files.flatMap(({ path, oldText, newText }): ToolCallContent[] =>
    oldText === undefined || newText === undefined
      ? verbatim(`${path} is not text.`)
      : [{ type: "diff", path, oldText, newText }],
  );
  const deletes = changes.every(({ after }) => !after);
  const paths = someOf(
    changes.map(({ path }) => path),
    MOST_PATHS_NAMED,
  );
  return {
    title: `${verb ?? (deletes ? "Delete" : "Edit")} ${paths}`,
    kind: deletes ? "delete" : "edit",
    content,
    locations: files.map(({ path, oldText, newText }) => ({
      path,
      line: firstDifference(oldText ?? "", newText ?? ""),
    })),
  };
}

function firstDifference(before: string, after: string): number {
  const [old, lines] = [before.split("\n"), after.split("\n")];
  return lines.findIndex((line, at) => line !== old[at]) + 1 || lines.length;
}
