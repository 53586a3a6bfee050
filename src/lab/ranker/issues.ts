import { z } from "zod";
import { createScene } from "../../search/scene.js";
import { seededRandom } from "../random.js";
import { askClone, cloneSchema, layOut, type Workshop } from "./clones.js";
import { type Example, exampleOf, withIndexed } from "./example.js";
import { lookupExample } from "./lookups.js";

/** SWE-bench's fields, with the repository that holds the commit and the functions that the fix touched. */
export const issueSchema = z.object({
  instance_id: z.string().regex(/^\w[\w.-]*$/),
  clone: cloneSchema,
  base_commit: z.hex(),
  problem_statement: z.string(),
  gold: z.object({
    files: z.array(z.string()),
    functions: z.array(z.object({ path: z.string(), start: z.number(), end: z.number() })),
  }),
});

export type Issue = z.infer<typeof issueSchema>;

const ISSUES_PER_LOOKUP = 3;

/** Oldest first within each repository, so that little has to be indexed again from one to the next. */
export async function inCommitOrder(issues: Issue[], workshop: Workshop): Promise<Issue[]> {
  const timed = [];
  for (const issue of issues) {
    const time = await askClone(workshop, issue.clone, ["show", "-s", "--format=%ct", issue.base_commit]);
    timed.push({ issue, time: Number(time) });
  }
  return timed.sort((a, b) => a.issue.clone.localeCompare(b.issue.clone) || a.time - b.time).map(({ issue }) => issue);
}

/** The issue, ranked in its tree as that was before the fix. */
export async function issueExamples(issue: Issue, workshop: Workshop): Promise<Example[]> {
  const { embedder } = workshop;
  return withIndexed(await layOut(workshop, issue.clone, issue.base_commit), async (graph) => {
    const spans = issue.gold.functions.map(({ path, start, end }) => ({ path, startLine: start, endLine: end }));
    const about = { id: issue.instance_id, repository: issue.clone, gold: { files: issue.gold.files, spans } };
    const example = await exampleOf(createScene(graph, { task: issue.problem_statement }, { embedder }), {
      ...about,
      kind: "issue",
    });
    const random = seededRandom(Number.parseInt(issue.base_commit.slice(0, 7), 16));
    const lookup = random() * ISSUES_PER_LOOKUP < 1 ? await lookupExample(graph, embedder, example, random) : undefined;
    return lookup ? [example, lookup] : [example];
  });
}
