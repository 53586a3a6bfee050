import { quote } from "../../workspace/process.js";
import { toolCommand } from "../package.js";
import { asset, type Runner } from "../runner.js";
import { rawOf } from "../shell.js";
import { JAVASCRIPT_MANIFEST, JAVASCRIPT_TEST_FILE, ownArguments, selection } from "./javascript.js";

export const vitest: Runner = {
  name: "vitest",
  testFile: JAVASCRIPT_TEST_FILE,
  manifest: JAVASCRIPT_MANIFEST,
  traces: true,

  detect: ({ root }) => toolCommand(root, "vitest")?.concat(" run"),

  recognise: ([name, mode = ""]) => (name !== "vitest" ? 0 : ["run", "watch", "dev"].includes(mode) ? 2 : 1),

  prepare(call, job) {
    const args = ownArguments(call).filter((word) => word !== "-w" && !(job.files && /^--coverage(\.|=|$)/.test(word)));
    const own = [
      ...["--reporter=default", `--reporter=${asset("node/vitest-reporter.mjs")}`],
      ...selection(call, job),
      // A few tests cannot meet a coverage threshold. To vitest 1.2, `--coverage.enabled=false` turns coverage on.
      ...(job.files ? ["--no-coverage"] : []),
    ];
    return [...rawOf([...call.launcher, ...call.program.slice(0, 1)]), "run", ...args, ...own.map(quote)];
  },
};
