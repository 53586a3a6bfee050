import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { emit, job, nameOf, wantsFile } from "./job.cjs";

export default class Reporter {
  onInit(vitest) {
    // The results' cache would litter the tree, and `--no-cache` stops vitest before 1.3.1.
    const { results } = vitest.cache ?? {};
    if (results) results.writeToCache = async () => {};
    if (!job.files) return;
    // Files named on the command line would widen the command's own filters, so the job's are applied as a sequencer.
    const { sequence } = vitest.config;
    sequence.sequencer = class extends sequence.sequencer {
      sort(files) {
        return super.sort(files.filter((file) => wantsFile(file.moduleId ?? file[1])));
      }
    };
    const tracer = fileURLToPath(new URL("vitest-trace.mjs", import.meta.url));
    process.env.KEYHOLE_VITEST = realpathSync(process.argv[1]);
    if (job.trace) for (const { config } of vitest.projects) config.setupFiles.unshift(tracer);
  }

  /** From vitest 3. What has finished is known even if a later file hangs. */
  onTestModuleEnd(module) {
    report(module.task, module.task.filepath, []);
  }

  /** Up to vitest 3. */
  onFinished(files = []) {
    for (const file of files) report(file, file.filepath, []);
  }
}

function report(task, file, titles) {
  const test = nameOf(file, titles);
  const { state, errors: [error] = [] } = task.result ?? {};
  if (state === "fail" && error) emit("failed", test, describe(error));
  else if (!task.tasks) emit(state === "pass" ? "passed" : "skipped", test);
  for (const child of task.tasks ?? []) report(child, file, [...titles, child.name]);
}

function describe({ name = "Error", message = "", diff, stack = "", stacks = [], id, loc }) {
  // A compile error has only the compiler in its stack. Its place is in `loc`, or in its text as a path from the root.
  const compiled = loc ? [{ ...loc, file: loc.file ?? id }] : [];
  const frames = [...compiled, ...stacks].map(({ file, line }) => `    at ${file}:${line}:1`);
  const text = `${name}: ${message.replace("At file: /", "At file: ")}`;
  // The message abbreviates large values, and the diff has them in full.
  const values = diff && /…|\[Array|Array\(|Object \(/.test(message) ? `\n${diff}` : "";
  return { message: text + values, stack: [text, ...(frames.length > 0 ? frames : [stack])].join("\n") };
}
