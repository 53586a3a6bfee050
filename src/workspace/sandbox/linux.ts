// What the two mechanisms for Linux share. Both are carried out by `assets/sandbox/confine.pl`.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Rules } from "./mechanism.js";
import { entriesOf } from "./paths.js";

const SCRIPT = fileURLToPath(new URL("../../../assets/sandbox/confine.pl", import.meta.url));
const DEVICE = /^(null|zero|full|u?random|tty|nvidia.*|dri|kfd|dxg)$/;

export const PERL =
  ["/usr/bin", ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)]
    .map((folder) => join(folder, "perl"))
    .find(existsSync) ?? "perl";

/** With `-t`, Perl ignores `PERL5LIB` and `PERL5OPT`, which could make it load the tree's code. `-X` keeps it quiet. */
export const HELPER = ["-t", "-X", SCRIPT];

/** One of the helper's options, once for each value. */
export const option = (name: string, values: readonly (string | number)[]) =>
  values.flatMap((value) => [name, String(value)]);

/** The options for the supervisor, which checks and logs a command's writes. */
export function supervisorOptions({ root, writable, closed, sockets, writeLog }: Rules): string[] {
  return [
    ...option("write", writable),
    ...option("closed", closed),
    ...option("socket", sockets),
    ...(writeLog ? ["log", writeLog, "tree", root] : []),
  ];
}

/** Runs the helper to its end. Returns what went wrong, if anything did. */
export function tryHelper(options: string[]): string | undefined {
  const { error, status, stderr } = spawnSync(PERL, [...HELPER, ...options], {
    cwd: "/",
    env: {},
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    timeout: 10_000,
  });
  if (error) return existsSync(PERL) ? error.message : "Perl is not installed";
  return status === 0 ? undefined : stderr.trim().replace("Keyhole's sandbox failed: ", "") || "it did not start";
}

/** The devices that programs expect, and graphics cards. No disk, and none of the user's terminals. */
export const harmlessDevices = () => entriesOf("/dev").filter((path) => DEVICE.test(basename(path)));

/** The TCP ports on which this machine's own servers listen. */
export function listeningPorts(): number[] {
  const rows = ["tcp", "tcp6"].flatMap((table) => [...netTable(table).matchAll(/^ *\d+: \w+:(\w+) \S+ 0A /gm)]);
  return [...new Set(rows.map(([, port = ""]) => Number.parseInt(port, 16)))];
}

/** The files of the Unix sockets on which they listen. */
export function listeningSockets(): string[] {
  return [...netTable("unix").matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, path = ""]) => path);
}

function netTable(name: string): string {
  const file = `/proc/net/${name}`;
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}
