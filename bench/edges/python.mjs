import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { pythonPackages, run, scratchFolder } from "../support/cache.mjs";

const VERSION = "0.19.2";

/** A package from PyPI, against jedi's go-to-definition. */
export const pythonCase = (name, version) => ({
  name,
  version,
  oracle: `jedi ${VERSION}`,
  scripts: ["python.mjs", "calls.py"],
  edgeKinds: ["calls", "instantiates"],
  copyTo: (tree) => cpSync(join(pythonPackages(`${name}==${version}`), name), join(tree, name), { recursive: true }),
  ask(tree) {
    const env = { ...process.env, PYTHONPATH: pythonPackages(`jedi==${VERSION}`, "parso==0.8.4") };
    const script = fileURLToPath(new URL("calls.py", import.meta.url));
    return JSON.parse(run("python3", [script, tree, scratchFolder()], { env }));
  },
});
