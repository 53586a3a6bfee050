import { z } from "zod";
import { proposeEdit } from "../edit/propose.js";
import { SEARCH_START } from "../edit/replace-blocks.js";
import { type EditRequest, proposeRequest } from "../edit/request.js";
import { editScratch, scratchFile } from "../edit/scratch.js";
import { KeyholeError } from "../errors.js";
import { findSymbols } from "../graph/lookup.js";
import { applyProposal, editOptions } from "./change.js";
import { defineTool, HIDDEN, TAKES, type ToolContext } from "./tool.js";

const replacement = z.object({ oldText: z.string(), newText: z.string(), all: z.boolean().optional().meta(HIDDEN) });

const schema = z.object({
  path: z.string(),
  edits: z.array(replacement).optional(),
  code: z.string().optional(),
  patch: z.string().optional().meta(HIDDEN),
  afterLine: z.coerce.number().optional().meta(HIDDEN),
  /** What stands under an action line: fenced code, SEARCH/REPLACE blocks or a diff. */
  body: z.string().optional().meta(HIDDEN),
});

export const edit = defineTool({
  name: "edit",
  description: "Replace text, or path::Symbol by code",
  schema,
  effect: "changes",
  verbs: {
    edit: {
      usage:
        "edit SYMBOL - then a code fence with all of its new code, and any new imports\nedit PATH - then a fence with definitions to add, or with <<<<<<< SEARCH, old lines, =======, new lines, >>>>>>> REPLACE",
      takes: TAKES.place,
      read: (path, body) => ({ path, body }),
    },
  },
  action: ({ path, patch = "" }) => [
    "edit",
    path || [...patch.matchAll(/^(?:\*{3} \w+ File:|\+{3}) (?:b\/)?(.*)/gm)].map(([, name]) => name).join(" "),
  ],

  async run(args, context) {
    if (args.body !== undefined) return editByText(context, args.path, args.body);
    const request = requestOf(args);
    const scratch = scratchFile(args.path);
    if (scratch) return editScratch(scratch, request);
    const { graph } = request.kind === "rewrite" ? await locate(context, request.target) : context;
    const overwrites = request.kind === "rewrite" || request.kind === "insert";
    return applyProposal(context, await proposeRequest(graph, request, editOptions(context)), { overwrites });
  },
});

function requestOf({ path, edits, code, patch, afterLine }: z.output<typeof schema>): EditRequest {
  if (patch !== undefined) return { kind: "patch", patch };
  if (path && edits?.length) return { kind: "replace", path: path.replace(/::.*/, ""), edits };
  if (path && code !== undefined) {
    return afterLine === undefined
      ? { kind: "rewrite", target: path, code }
      : { kind: "insert", path, afterLine, text: code };
  }
  throw new KeyholeError("input", 'edit takes a path, and either "edits": [{"oldText", "newText"}] or "code".');
}

async function editByText(context: ToolContext, place: string, body: string) {
  if (body === "") throw new KeyholeError("input", "No code follows. Put it in a ``` fence under the edit line.");
  const { graph, target } = await locate(context, place);
  // A symbol that does not exist yet is added to its file.
  const name = findSymbols(graph, place).length > 0 ? place : place.replace(/::.*/, "");
  const reply = target ? body : `edit ${name}\n${body}`;
  const proposal = await proposeEdit(graph, reply, { ...editOptions(context), target });
  return applyProposal(context, proposal, { overwrites: !body.split("\n").some((line) => SEARCH_START.test(line)) });
}

/** The graph that has the place. Line numbers drift, so lines can be named only if they were shown since the last edit. */
async function locate({ conversation, graphFor }: ToolContext, place: string) {
  const graph = await graphFor(place);
  const [, path, from, to] = /^([^:]+):(\d+)-(\d+)$/.exec(place) ?? [];
  if (path === undefined) return { graph };
  const [startLine, endLine] = [Number(from), Number(to)];
  const lastEdit = conversation.findLastIndex(
    (entry) => entry.type === "result" && entry.changed?.some((label) => label.split("::")[0] === path),
  );
  const shown = conversation
    .slice(Math.max(0, lastEdit))
    .flatMap((entry) => ("passages" in entry && entry.passages) || []);
  const isShown = (line: number) =>
    shown.some((one) => one.path === path && one.line <= line && line < one.line + one.count);
  if (isShown(startLine) && isShown(endLine)) return { graph, target: { path, startLine, endLine } };
  throw new KeyholeError("refused", `You have not seen those lines as they are now. First read ${place}`);
}
