import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { z } from "zod";
import { queryWithFailures } from "../../agent/locate.js";
import { createTester } from "../../agent/tester.js";
import { createScene } from "../../search/scene.js";
import { findSuite } from "../../verify/suite.js";
import { allowPath } from "../../workspace/policy.js";
import { type Example, exampleOf, withIndexed } from "./example.js";
import type { Workshop } from "./issues.js";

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
  const root = await unpack(bug.release, work);
  const file = join(root, allowPath({ root }, bug.path));
  const sound = readFileSync(file, "utf8");
  writeFileSync(
    file,
    sound
      .split("\n")
      .toSpliced(bug.line - 1, bug.remove, ...bug.insert)
      .join("\n"),
  );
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

async function unpack(release: string, work: string): Promise<string> {
  const root = resolve(work, release);
  if (existsSync(root)) return root;
  const downloads = `${root}.download`;
  await execa("python", [
    "-m",
    "pip",
    "download",
    "--no-deps",
    "--no-binary",
    release.replace(/==.*/, ""),
    "-d",
    downloads,
    release,
  ]);
  const [archive = ""] = readdirSync(downloads);
  mkdirSync(root);
  await execa("tar", ["xf", join(downloads, archive), "-C", root, "--strip-components=1"]);
  return root;
}
