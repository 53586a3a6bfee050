import { z } from "zod";
import { proposeEdit } from "../edit/propose.js";
import { proposeRequest } from "../edit/request.js";
import { editScratch, scratchFile } from "../edit/scratch.js";
import { KeyholeError } from "../errors.js";
import { applyProposal, editOptions } from "./change.js";
import { defineTool, HIDDEN, TAKES } from "./tool.js";

export const write = defineTool({
  name: "write",
  description: "Write a whole file",
  schema: z.object({
    path: z.string().min(1),
    content: z.string(),
    /** The content is what stands under an action line, with its fence. */
    isFenced: z.boolean().optional().meta(HIDDEN),
  }),
  effect: "changes",
  verbs: {
    create: {
      usage: "create PATH - then a fence with the file",
      takes: TAKES.place,
      read: (path, content) => ({ path, content, isFenced: true }),
    },
  },
  action: ({ path }) => ["create", path],

  async run({ path, content, isFenced }, context) {
    const { graph } = context;
    if (isFenced && content === "")
      throw new KeyholeError("input", "No code follows. Put it in a ``` fence under the create line.");
    const request = { kind: "write", path, content: isFenced ? content.replace(/^.*\n|.*$/g, "") : content } as const;
    const scratch = scratchFile(path);
    if (scratch) return editScratch(scratch, request);
    const options = editOptions(context);
    const proposal = isFenced
      ? proposeEdit(graph, `create ${path}\n${content}`, options)
      : proposeRequest(graph, request, options);
    return applyProposal(context, await proposal, { overwrites: true });
  },
});
