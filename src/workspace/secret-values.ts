import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { isStandIn, urlPasswordsIn } from "../secrets/shapes.js";
import type { NamedSecret } from "../secrets.js";
import { decode } from "./encoding.js";
import { CLOSED_FOLDERS, INSTALLED_FOLDERS } from "./folders.js";
import { isSecret } from "./secrets.js";

// What in a tree's secret files is worth masking. They also hold ports, hosts and switches, which are not.

const LARGEST_FILE = 2 ** 20;
/** A name and its value, as dotenv, shell, INI, TOML, YAML and JSON files write them. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)["']?[ \t]*(?:=|:(?!\/\/))[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|(?<!" ?: *)(\S.*))/g;
const NETRC_PASSWORD = /\b(password)\s+(?![=:])(\S+)/g;
const COLON_TABLE = /\.(pgpass|htpasswd)/;
const SECRET_NAME = /(pass(word|wd|phrase|code)?|pwd?|secret|token|key|auth|credentials?|salt|pepper|pin)[_\d]*$/i;
/** Words, numbers and short codes, of which hosts, paths, addresses and versions are made. */
const PLAIN_PIECE = /^(.{1,4}|\d+[a-zA-Z]{0,2}|[A-Z]{1,15}\d{0,2}|[A-Za-z][a-z]{0,19}([A-Z][a-z]{2,19})*\d{0,2})$/;
const SHORTEST_UNNAMED = 8;
const CERTIFICATE = /-----BEGIN (CERTIFICATE|PUBLIC KEY)-----[^-]*-----END \1-----/g;

/** Unlike a listing of the tree, this finds the ignored ones, which most are. */
function secretFiles(root: string): string[] {
  const closed = [...CLOSED_FOLDERS, ...INSTALLED_FOLDERS].map((name) => `--glob=!${name}`);
  const flags = ["--files", "--null", "--hidden", "--no-ignore", "--no-config", "--threads=1", "--path-separator=/"];
  const { stdout } = spawnSync(rgPath, [...flags, ...closed], { cwd: root, encoding: "utf8", maxBuffer: 2 ** 30 });
  // A `.env` is often a link to one that several trees share, and ripgrep lists no links.
  const linked = [".env", ".env.local", ".envrc"].filter((name) => textOf(join(root, name)) !== "");
  return [...new Set([...linked, ...(stdout ?? "").split("\0").filter(isSecret)])].sort();
}

export function secretValues(root: string): NamedSecret[] {
  return secretFiles(root).flatMap((path) => valuesIn(posix.basename(path), textOf(join(root, path))));
}

function textOf(file: string): string {
  try {
    const stats = statSync(file);
    return (stats.isFile() && stats.size <= LARGEST_FILE && decode(readFileSync(file))?.text) || "";
  } catch {
    // What Keyhole cannot read, its commands cannot print.
    return "";
  }
}

function valuesIn(file: string, content: string): NamedSecret[] {
  const text = content.replaceAll("\r\n", "\n").replace(CERTIFICATE, "");
  const entries = entriesIn(file, text);
  // As in DB_USER=shop and DB_PASSWORD=shop.
  const isOpen = ({ name, value }: NamedSecret) => !SECRET_NAME.test(name) && isPlain(value);
  const open = new Set(entries.filter(isOpen).map(({ value }) => value));
  const secrets = entries.filter(
    (entry) => !isStandIn(entry.value) && !open.has(entry.value) && !/^(\.{0,2}|~)\/[\w./-]+\.\w+$/.test(entry.value),
  );
  const passwords = [{ name: file, value: text }, ...entries]
    .reverse()
    .flatMap(({ name, value }) =>
      urlPasswordsIn(value).map(({ start, end }) => ({ name: `${name}.password`, value: value.slice(start, end) })),
    );
  return [...secrets, ...passwords];
}

/** A value of several lines, such as a private key, is one entry for each. So is a line that is a bare word. */
function entriesIn(file: string, text: string): NamedSecret[] {
  if (COLON_TABLE.test(file)) {
    return text.split("\n").map((line) => ({ name: "password", value: line.slice(line.lastIndexOf(":") + 1) }));
  }
  const assigned = [...text.matchAll(/netrc/.test(file) ? NETRC_PASSWORD : ASSIGNMENT)].flatMap(
    ([, name = "", ...forms]) => {
      const [double, single, backtick, bare] = forms;
      const value = double ?? single ?? backtick ?? bare?.replace(/\s+#.*/, "") ?? "";
      const readings = new Set([value, double?.replace(/\\(["\\$])/g, "$1") ?? value]);
      return [...readings].flatMap((one) => one.split(/\n|\\n/)).map((line) => ({ name, value: line.trim() }));
    },
  );
  const bare = [...text.matchAll(/^[ \t-]*([\w+/.-]+={0,2})$/gm)].map(([, value = ""]) => ({ name: file, value }));
  return [...assigned, ...bare].filter(({ value }) => !value.startsWith("-----") && !/^\w+=$/.test(value.slice(0, 16)));
}

function isPlain(value: string): boolean {
  const pieces = value.replace(/:\/\/[^\s/@]*@/, "://").match(/[A-Za-z\d]+/g) ?? [];
  return value.length < SHORTEST_UNNAMED || pieces.every((piece) => PLAIN_PIECE.test(piece));
}
