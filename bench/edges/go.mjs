import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cached, go, scratchFolder } from "../support/cache.mjs";

const VERSION = "v0.54.0";

/** A Go module, without its tests, against the static call graph of `golang.org/x/tools`. */
export const goCase = (module, version) => ({
  name: module.split("/").at(-1),
  version,
  oracle: `x/tools ${VERSION}`,
  scripts: ["go.mjs", "calls.go"],
  // In Go, making a struct calls nothing.
  edgeKinds: ["calls"],
  copyTo(tree) {
    const source = JSON.parse(go(["mod", "download", "-json", `${module}@${version}`], scratchFolder())).Dir;
    // File by file, because a plain copy would keep the module cache's folders read-only.
    for (const path of readdirSync(source, { recursive: true })) {
      if (/_test\.go$|^_/.test(path) || !statSync(join(source, path)).isFile()) continue;
      mkdirSync(dirname(join(tree, path)), { recursive: true });
      writeFileSync(join(tree, path), readFileSync(join(source, path)));
    }
  },
  ask(tree) {
    const oracle = cached(`go x-tools@${VERSION}`, (folder) => {
      go(["mod", "init", "oracle"], folder);
      go(["get", `golang.org/x/tools/go/packages@${VERSION}`], folder);
    });
    copyFileSync(new URL("calls.go", import.meta.url), join(oracle, "calls.go"));
    return JSON.parse(go(["run", "calls.go", tree], oracle));
  },
});
