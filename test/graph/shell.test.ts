import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("functions are found through sourced files, and otherwise guessed", async () => {
  const files = {
    "lib/log.sh": "log::info() { echo; }\nfunction clean-up { rm x; }\n",
    "lib/net.sh": "download() { log::info; }\n",
    "other/log.sh": "echo() { :; }\nclean-up() { :; }\n",
    "bin/build.sh": "true\n",
    "bin/deploy.sh": `source "$(dirname "$0")/../lib/log.sh"
. "\${ROOT}/lib/net.sh"
main() {
  trap clean-up EXIT
  file="$(download)" && "$HERE/build.sh"
}
main "$@"
`,
  };
  expect(await edgesIn(files, "calls|imports")).toEqual([
    "bin/deploy.sh calls bin/deploy.sh::main",
    "bin/deploy.sh imports lib/log.sh",
    "bin/deploy.sh imports lib/net.sh",
    "bin/deploy.sh::main calls bin/build.sh",
    "bin/deploy.sh::main calls lib/log.sh::clean-up",
    "bin/deploy.sh::main calls lib/net.sh::download",
    "lib/net.sh::download calls? lib/log.sh::log::info",
  ]);
});
