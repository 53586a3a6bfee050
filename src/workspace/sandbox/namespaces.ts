import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import type { Server } from "node:net";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { KeyholeError } from "../../errors.js";
import { fingerprint } from "../fingerprint.js";
import { gradleHome } from "./home.js";
import { HELPER, harmlessDevices, listeningSockets, option, PERL, supervisorOptions, tryHelper } from "./linux.js";
import type { Mechanism, Rules } from "./mechanism.js";
import { isFolder, isWithin, realPaths } from "./paths.js";
import { forwardPort } from "./ports.js";

/** A comment in most of the formats that hold secrets, so that a tool which reads the file carries on. */
const HIDDEN_FILE = "# Keyhole's sandbox hides this file, because it may hold secrets.\n";

/** A process that is stuck in the kernel holds up the end of its namespace. */
const LONGEST_ENDING_MS = 2000;

interface Mount {
  from: string;
  to: string;
  as: "writable" | "read-only";
}

const readOnly = (from: string, to = from): Mount => ({ from, to, as: "read-only" });
const writable = (from: string, to = from): Mount => ({ from, to, as: "writable" });

/** A run gets a network, a `/tmp` and a list of processes of its own, and sees the machine's files read-only. */
export const namespaces: Mechanism = {
  name: "Linux namespaces",
  platform: "linux",
  network: "no network",
  hasMounts: true,
  isSupervised: true,
  probe: () => tryHelper(["probe"]),

  async start(folder, temporary) {
    const holder = spawn(PERL, [...HELPER, "hold"], { cwd: "/", env: {}, detached: true });
    const closed = once(holder, "close");
    const [pid] = await Promise.race([once(holder.stdout, "data"), closed.then(() => [])]);
    if (!pid) throw new KeyholeError("input", "The sandbox did not start. `keyhole doctor` may say why.");
    const enter = [...HELPER, "enter", String(pid).trim()];
    const fixed = [...deviceMounts(join(folder, "dev")), writable(temporary, "/tmp")];
    const coverFor = coverMaker(join(folder, "covers"));
    const forwarded = new Map<number, Promise<Server | undefined>>();

    return {
      async launcher(rules) {
        for (const port of rules.hasNetwork ? [] : rules.ports) {
          if (!forwarded.has(port)) forwarded.set(port, forwardPort(port, [PERL, ...enter, "--"]));
        }
        await Promise.all(forwarded.values());
        const mounts = [...fixed, ...mountsFromTmp(rules, folder, temporary), ...mountsFor(rules, coverFor)];
        return [
          ...[PERL, ...enter, ...(rules.hasNetwork ? ["network", "open"] : [])],
          ...gradleOverlay(rules, folder),
          ...mounts.flatMap((mount) => Object.entries(mount).flat()),
          ...supervisorOptions(rules),
          ...option("write", ["/tmp", "/dev", "/proc"]),
          "--",
        ];
      },
      async end() {
        for (const server of await Promise.all(forwarded.values())) server?.close();
        holder.stdin.end();
        await Promise.race([closed, sleep(LONGEST_ENDING_MS, undefined, { ref: false })]);
        holder.stdout.destroy();
        holder.stderr.destroy();
        holder.unref();
      },
    };
  },
};

/**
 * An idle Gradle daemon, such as an editor's, keeps the caches locked until it is asked over the loopback to let go. It
 * cannot be asked from another network, so the run gets its own copy of whatever it writes there, locks included.
 */
function gradleOverlay({ writable, hasNetwork }: Rules, folder: string): string[] {
  const [caches = ""] = realPaths([join(gradleHome(), "caches")]);
  return writable.includes(caches) && !hasNetwork ? ["overlay", caches, "layers", join(folder, "gradle")] : [];
}

/** A mount covers those before it, so the outer paths come first. */
function mountsFor(rules: Rules, coverFor: (path: string, text?: string) => string): Mount[] {
  // A socket can be reached through a read-only mount, and the one of Docker or systemd runs anything.
  const sockets = realPaths([...listeningSockets(), "/var/run/docker.sock"]).filter(
    (path) => !rules.sockets.includes(path) && !isWithin(path, rules.root),
  );
  return [
    ...rules.writable.map((path) => writable(path)),
    ...realPaths(rules.closed).map((path) => readOnly(path)),
    ...[...rules.hidden, ...sockets].map((path) => readOnly(coverFor(path, rules.standIns.get(path)), path)),
  ].sort((one, other) => one.to.length - other.to.length);
}

/** Returns a function that gives the cover for a path: an empty folder, or a file with the given text. */
function coverMaker(folder: string): (path: string, text?: string) => string {
  const empty = join(folder, "empty");
  mkdirSync(empty, { recursive: true });
  return (path, text = HIDDEN_FILE) => {
    if (isFolder(path)) return empty;
    const file = join(folder, fingerprint(text));
    if (!existsSync(file)) writeFileSync(file, text);
    return file;
  };
}

/** The run's own `/tmp` covers the machine's, where the tree or its tools may be. Those are shown again, read-only. */
function mountsFromTmp(rules: Rules, folder: string, temporary: string): Mount[] {
  const needed = [folder, ...rules.writable, ...rules.needed, ...rules.sockets];
  const tops = new Set(needed.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []));
  return [...tops].flatMap((top) => (makeMountPoint(top, join(temporary, basename(top))) ? [readOnly(top)] : []));
}

/** False if a command has put something else in that place. */
function makeMountPoint(source: string, point: string): boolean {
  const existing = lstatSync(point, { throwIfNoEntry: false });
  if (existing) return isFolder(source) ? existing.isDirectory() : existing.isFile();
  if (isFolder(source)) mkdirSync(point);
  else writeFileSync(point, "", { flag: "wx" });
  return true;
}

function deviceMounts(dev: string): Mount[] {
  for (const name of ["pts", "shm"]) mkdirSync(join(dev, name), { recursive: true });
  const links = { ptmx: "pts/ptmx", fd: "/proc/self/fd", stdin: "fd/0", stdout: "fd/1", stderr: "fd/2" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dev, name));
  const devices = harmlessDevices().filter((device) => makeMountPoint(device, join(dev, basename(device))));
  return [readOnly(dev, "/dev"), writable(join(dev, "shm"), "/dev/shm"), ...devices.map((path) => readOnly(path))];
}
