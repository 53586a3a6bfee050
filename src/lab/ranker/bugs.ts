import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { queryWithFailures } from "../../repair/suspects.js";
import { createScene } from "../../search/scene.js";
import { findSuite } from "../../verify/suite.js";
import { createTester } from "../../verify/tester.js";
import { allowPath } from "../../workspace/policy.js";
import { filledOnce } from "../tasks/cache.js";
import { copySource } from "../tasks/sources.js";
import { withChanges } from "../tasks/task.js";
import type { Workshop } from "./clones.js";
import { type Example, exampleOf, withIndexed } from "./example.js";

/** A fault in a PyPI source release: `remove` lines at `line` give way to `insert`, inside `start` to `end`. */
export const bugSchema = z.object({
  id: z.string().regex(/^\w[\w.-]*$/),
  release: z.string().regex(/^\w[\w.-]*==[\w.]+$/),
  path: z.string(),
  start: z.number(),
  end: z.number(),
  line: z.number(),
  remove: z.number(),
  insert: z.array(z.string()),
  test: z.string(),
  failing: z.string(),
});

export type Bug = z.infer<typeof bugSchema>;

const TEST_SECONDS = 300;

/** With no embedder, as by default: the second stage learns how far to trust the first. */
export async function bugExamples(bug: Bug, { work }: Workshop): Promise<Example[]> {
  const root = await treeOf(bug.release, work);
  const file = join(root, allowPath({ root }, bug.path));
  const sound = readFileSync(file, "utf8");
  writeFileSync(file, withChanges(sound, [bug]));
  try {
    return await withIndexed(root, async (graph) => {
      const suite = findSuite(graph.tree, bug.test);
      if (!suite) return [];
      const tester = createTester(graph.tree, suite, {
        timeoutSeconds: TEST_SECONDS,
        logFile: (kind) => `${root}.${kind}.log`,
      });
      const query = await queryWithFailures(graph, `${bug.failing} fails`, tester);
      const gold = { files: [bug.path], spans: [{ path: bug.path, startLine: bug.start, endLine: bug.end }] };
      return [
        await exampleOf(createScene(graph, query), {
          id: bug.id,
          repository: bug.release,
          kind: "bug",
          gold,
        }),
      ];
    });
  } finally {
    writeFileSync(file, sound);
  }
}

/** One tree for all the bugs of a release, so that it is indexed once. */
function treeOf(release: string, work: string): Promise<string> {
  const root = resolve(work, release);
  return filledOnce(root, {}, () => copySource({ pypi: release }, [], root, {}));
}
