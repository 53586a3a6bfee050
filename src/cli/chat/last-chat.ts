import { readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { ifPossible } from "../../errors.js";
import { stateFile, type Tree } from "../../workspace/tree.js";

const FILE = "last-chat.json";

/** Where the user last was. Going back to a conversation stores no run, so `memory.db` cannot tell. */
const lastChatSchema = z.object({
  conversation: z.string(),
  /** Set if they chose it with `/model`. */
  choice: z.object({ model: z.string(), baseUrl: z.string().optional() }).optional(),
  isReadOnly: z.boolean(),
});

export type LastChat = z.infer<typeof lastChatSchema>;

export function readLastChat(tree: Tree): LastChat | undefined {
  try {
    return lastChatSchema.parse(JSON.parse(readFileSync(stateFile(tree, FILE), "utf8")));
  } catch {
    return undefined;
  }
}

/** A full disk costs only this. */
export function saveLastChat(tree: Tree, last: LastChat): void {
  ifPossible(() => writeFileSync(stateFile(tree, FILE), JSON.stringify(last)));
}
