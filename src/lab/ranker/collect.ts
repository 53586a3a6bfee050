import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { z } from "zod";
import { KeyholeError } from "../../errors.js";
import { bugExamples, bugSchema } from "./bugs.js";
import { folderName, type Workshop } from "./clones.js";
import { commitExamples, historySchema } from "./commits.js";
import type { Example } from "./example.js";
import { inCommitOrder, issueExamples, issueSchema } from "./issues.js";

const caseSchema = z.union([issueSchema, bugSchema, historySchema]);
type Case = z.infer<typeof caseSchema>;

const idOf = (one: Case) => ("id" in one ? one.id : "commits" in one ? folderName(one.clone) : one.instance_id);

function examplesOf(one: Case, workshop: Workshop): Promise<Example[]> {
  if ("release" in one) return bugExamples(one, workshop);
  return "commits" in one ? commitExamples(one, workshop) : issueExamples(one, workshop);
}

/** The examples of each JSONL file of cases. They are kept in `work/examples`; delete that after changing a signal. */
export async function collectExamples(
  file: string,
  workshop: Workshop,
  onCase: (id: string) => void,
): Promise<Example[]> {
  const folder = join(workshop.work, "examples");
  mkdirSync(folder, { recursive: true });
  const cases = readCases(file);
  const missing = cases.filter((one) => !existsSync(join(folder, idOf(one))));

  const issues = await inCommitOrder(
    missing.filter((one) => "instance_id" in one),
    workshop,
  );
  for (const one of [...issues, ...missing.filter((one) => !("instance_id" in one))]) {
    onCase(idOf(one));
    const examples = await examplesOf(one, workshop);
    writeFileSync(join(folder, ".partial"), serialize(examples));
    renameSync(join(folder, ".partial"), join(folder, idOf(one)));
  }
  return cases.flatMap((one): Example[] => deserialize(readFileSync(join(folder, idOf(one)))));
}

function readCases(file: string) {
  return readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line, at) => {
      if (line.trim() === "") return [];
      const { data } = caseSchema.safeParse(JSON.parse(line));
      if (!data) throw new KeyholeError("input", `Line ${at + 1} of ${file} is no issue, seeded bug or history.`);
      return [data];
    });
}
