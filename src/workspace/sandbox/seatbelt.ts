import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import type { Mechanism, Rules } from "./mechanism.js";
import { isWithin } from "./paths.js";

const PROGRAM = "/usr/bin/sandbox-exec";

/** System services that ordinary programs ask for names, logs, settings and file events. The keychain is not one. */
const SERVICES = [
  ...["system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "bsd.dirhelper", "FSEvents"],
  ...["logd", "system.logger", "system.notification_center", "cfprefsd.agent", "cfprefsd.daemon", "fonts"],
  ...["PowerManagement.control", "SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration"],
  ...["trustd", "trustd.agent"],
];

/** macOS's own sandbox. It cannot tell a test's server on the loopback from the user's. */
export const seatbelt: Mechanism = {
  name: "Seatbelt",
  platform: "darwin",
  network: "no network but this machine's",
  hasMounts: false,
  isSupervised: false,

  probe() {
    const rules = { root: "/", writable: [], closed: [], hidden: [], sockets: [], hasNetwork: false };
    const { error, status, stderr } = spawnSync(PROGRAM, [...seatbeltOptions(rules), "/usr/bin/true"]);
    return status === 0 ? undefined : (error?.message ?? stderr.toString().trim());
  },

  start: async () => ({ launcher: async (rules) => [PROGRAM, ...seatbeltOptions(rules)], end: async () => {} }),
};

/** The last rule that matches decides. Paths are passed as parameters, so none is ever read as part of the profile. */
export function seatbeltOptions(
  rules: Pick<Rules, "root" | "writable" | "closed" | "hidden" | "sockets" | "hasNetwork">,
) {
  const parameters: string[] = [];
  const each = (paths: string[], rule: (path: string) => string) =>
    paths.map((path) => rule(`(param "PATH${parameters.push(path)}")`));
  const guarded = [...rules.closed, ...rules.hidden];
  const foldersAround = (path: string): string[] =>
    isWithin(dirname(path), rules.root) && path !== "/" ? [dirname(path), ...foldersAround(dirname(path))] : [];

  const profile = [
    "(version 1) (deny default)",
    "(allow process-exec process-fork file-read* sysctl-read ipc-posix* pseudo-tty system-socket user-preference-read)",
    "(allow signal process-info* (target same-sandbox))",
    '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`,
    '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|u?random|dtracehelper|ptmx|ttys?[0-9]*|fd/[0-9]+)$"))',
    ...each(rules.writable, (path) => `(allow file-write* (subpath ${path}))`),
    ...each(guarded, (path) => `(deny file-write* (subpath ${path}))`),
    // Moving a folder would take what is in it out from under its rule, or let a link take its place.
    ...each(
      [...new Set([...rules.writable, ...guarded.flatMap(foldersAround)])],
      (path) => `(deny file-write-unlink (literal ${path}))`,
    ),
    ...each(rules.hidden, (path) => `(deny file-read-data (subpath ${path}))`),
    '(allow network-bind network-inbound (local ip "*:*"))',
    `(allow network-outbound (remote ip "${rules.hasNetwork ? "*" : "localhost"}:*"))`,
    ...each(
      [...rules.writable, ...rules.sockets, ...(rules.hasNetwork ? ["/private/var/run/mDNSResponder"] : [])],
      (path) => `(allow network-bind network-inbound network-outbound (subpath ${path}))`,
    ),
  ];
  return ["-p", profile.join("\n"), ...parameters.flatMap((path, index) => ["-D", `PATH${index + 1}=${path}`])];
}
