import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { z } from "zod";
import { KeyholeError } from "../../errors.js";
import { bugExamples, bugSchema } from "./bugs.js";
import type { Example } from "./example.js";
import { inCommitOrder, issueExamples, issueSchema, type Workshop } from "./issues.js";

const caseSchema = z.union([issueSchema, bugSchema]);

/** The examples of each JSONL file of cases. They are kept in `work/examples`; delete that after changing a signal. */
export async function collectExamples(
  file: string,
  workshop: Workshop,
  onCase: (id: string) => void,
): Promise<Example[]> {
  const folder = join(workshop.work, "examples");
  mkdirSync(folder, { recursive: true });
  const cases = readCases(file);
  const idOf = (one: (typeof cases)[number]) => ("id" in one ? one.id : one.instance_id);
  const missing = cases.filter((one) => !existsSync(join(folder, idOf(one))));

  const issues = await inCommitOrder(
    missing.filter((one) => "clone" in one),
    workshop,
  );
  for (const one of [...issues, ...missing.filter((one) => "release" in one)]) {
    onCase(idOf(one));
    const examples = "clone" in one ? await issueExamples(one, workshop) : await bugExamples(one, workshop);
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
      if (!data) throw new KeyholeError("input", `Line ${at + 1} of ${file} is neither an issue nor a seeded bug.`);
      return [data];
    });
}
