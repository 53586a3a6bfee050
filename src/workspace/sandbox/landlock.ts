import { lstatSync } from "node:fs";
import { HELPER, harmlessDevices, listeningPorts, option, PERL, supervisorOptions, tryHelper } from "./linux.js";
import type { Mechanism } from "./mechanism.js";
import { entriesOf, isWithin } from "./paths.js";

/**
 * For where namespaces are forbidden, as in Docker and on Ubuntu 24.04. Landlock cannot deny a file below a folder that
 * it grants, nor tell one address from another, so inside the tree and on the network the supervisor alone decides.
 */
export const landlock: Mechanism = {
  name: "Landlock",
  platform: "linux",
  network: "no connections out",
  hasMounts: false,
  isSupervised: true,
  probe: () => tryHelper(["read", "/", "--", "/bin/sh", "-c", ":"]),

  async start() {
    // The loopback is the machine's own. What listens there before any command has run is not a command's.
    const machinePorts = listeningPorts();
    return {
      async launcher(rules) {
        const secrets = rules.hidden.filter((path) => rules.writable.some((folder) => isWithin(path, folder)));
        const outside = rules.hidden.filter((path) => !secrets.includes(path));
        const taken = machinePorts.filter((port) => !rules.ports.includes(port));
        return [
          ...[PERL, ...HELPER, ...supervisorOptions(rules)],
          ...option("read", allBut([...outside, "/dev"], "/")),
          ...option("write", [...harmlessDevices(), "/dev/ptmx", "/dev/pts", "/dev/shm"]),
          ...option("secret", secrets),
          ...(rules.hasNetwork ? [] : ["reach", "loopback", ...option("taken", taken)]),
          "--",
        ];
      },
      async end() {},
    };
  },
};

/** The fewest paths that cover everything at `path` but the hidden. A link is left out: its target has its own rule. */
function allBut(hidden: string[], path: string): string[] {
  const below = hidden.filter((one) => isWithin(one, path));
  if (below.includes(path) || lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return [];
  return below.length === 0 ? [path] : entriesOf(path).flatMap((entry) => allBut(below, entry));
}
