import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { z } from "zod";
import { KeyholeError } from "../../errors.js";
import { createScene, type Scene } from "../../search/scene.js";
import { seededRandom } from "../random.js";
import { type Example, exampleOf, withIndexed } from "./example.js";
import { lookupExample } from "./lookups.js";

/** SWE-bench's fields, with the repository that holds the commit and the functions that the fix touched. */
export const issueSchema = z.object({
  instance_id: z.string().regex(/^\w[\w.-]*$/),
  clone: z.string().regex(/^\w[\w.-]*\/\w[\w.-]*$/),
  base_commit: z.hex(),
  problem_statement: z.string(),
  gold: z.object({
    files: z.array(z.string()),
    functions: z.array(z.object({ path: z.string(), start: z.number(), end: z.number() })),
  }),
});

export type Issue = z.infer<typeof issueSchema>;

export interface Workshop {
  /** Holds a git directory for each repository, as `OWNER+NAME`. */
  clones: string;
  /** Where trees are laid out. */
  work: string;
  embedder: Scene["embedder"];
}

const ISSUES_PER_LOOKUP = 3;

/** Oldest first within each repository, so that little has to be indexed again from one to the next. */
export async function inCommitOrder(issues: Issue[], { clones }: Workshop): Promise<Issue[]> {
  const timed = [];
  for (const issue of issues) {
    const { stdout } = await execa("git", [
      "--git-dir",
      gitFolder(clones, issue),
      "show",
      "-s",
      "--format=%ct",
      issue.base_commit,
    ]);
    timed.push({ issue, time: Number(stdout) });
  }
  return timed.sort((a, b) => a.issue.clone.localeCompare(b.issue.clone) || a.time - b.time).map(({ issue }) => issue);
}

/** Lays the tree out as it was before the fix. */
export async function issueExamples(issue: Issue, { clones, work, embedder }: Workshop): Promise<Example[]> {
  const root = resolve(work, folderName(issue));
  mkdirSync(root, { recursive: true });
  const git = ["--git-dir", gitFolder(clones, issue), "--work-tree", root];
  // A partial clone lacks its largest files, which are never indexed anyway.
  await execa("git", [...git, "read-tree", "--reset", "-u", issue.base_commit], {
    cwd: root,
    env: { GIT_INDEX_FILE: `${root}.index` },
    reject: false,
  });

  return withIndexed(root, async (graph) => {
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

const folderName = ({ clone }: Issue) => clone.replace("/", "+");

function gitFolder(clones: string, issue: Issue): string {
  const folder = resolve(clones, folderName(issue));
  const found = [join(folder, "repo"), join(folder, ".git"), folder].find((one) => existsSync(join(one, "HEAD")));
  if (!found) throw new KeyholeError("input", `There is no clone of ${issue.clone} in ${folder}. Clone it there.`);
  return found;
}
