import type { RunOptions } from "../../agent/run.js";
import { VERBS } from "../../tools/table.js";
import { readText } from "../../workspace/files.js";
import { allowPath } from "../../workspace/policy.js";
import type { Editor } from "./editor.js";

/** What the editor has said that it can do with files. */
export interface FileAccess {
  readTextFile?: boolean;
  writeTextFile?: boolean;
}

const withoutMarks = (text: string | undefined) => text?.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/**
 * Lets a run see what the user has typed and not saved. The model reads the editor's text. Edits and tests work on the
 * disk, so the editor is first made to save the files concerned: else one version or the other would be lost.
 */
export function unsavedBuffers(editor: Editor, access: FileAccess): Pick<RunOptions, "readUnsaved" | "hooks"> {
  if (!access.readTextFile) return {};
  const seenUnsaved = new Set<string>();

  async function readUnsaved(path: string): Promise<string | undefined> {
    const saved = readText(editor.tree, path);
    const text = saved === undefined ? undefined : await editor.readFile(path).catch(() => undefined);
    if (text === undefined || withoutMarks(text) === withoutMarks(saved)) return void seenUnsaved.delete(path);
    seenUnsaved.add(path);
    return text;
  }

  async function isSaved(path: string): Promise<boolean> {
    const text = await readUnsaved(path);
    if (text === undefined) return true;
    if (access.writeTextFile) await editor.writeFile(path, text).catch(() => {});
    return (await readUnsaved(path)) === undefined;
  }

  function fileNamedBy(argument: string): string[] {
    try {
      return [allowPath(editor.tree, argument.replace(/::.*|:\d+(-\d+)?$/s, ""))];
    } catch {
      return [];
    }
  }

  return {
    readUnsaved,
    hooks: [
      {
        async before({ verb, argument }) {
          const tool = VERBS.get(verb)?.tool;
          if (tool?.effect !== "changes" && tool?.name !== "test") return undefined;
          const targets = fileNamedBy(argument);
          for (const path of new Set([...targets, ...seenUnsaved])) {
            if (!(await isSaved(path)) && targets.includes(path)) {
              return `${path} has unsaved changes in the editor. Ask the user to save it.`;
            }
          }
          return undefined;
        },
      },
    ],
  };
}
