// Decides what a command may read, write and reach. A mechanism then enforces it.

import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Grant } from "../../grant.js";
import { fileHoldsKey } from "../secrets.js";
import { STATE_FOLDER, type Tree } from "../tree.js";
import { buildCaches, credentials, settingsWithoutPasswords } from "./home.js";
import type { Rules } from "./mechanism.js";
import { entriesOf, isWithin, realPaths } from "./paths.js";
import { alwaysClosed, isBuildOutput, type Survey, secretsAtTop } from "./tree-survey.js";

/** Tests load Keyhole's reporters from here. */
const ASSETS = fileURLToPath(new URL("../../../assets", import.meta.url));
const SECRET_VARIABLE =
  /TOKEN(?!I[SZ]|S)|SECRET|PASS(WOR|W)D|PASSPHRASE|CREDENTIAL|(API|PRIVATE|ACCESS)_?KEY|_(KEY|PASS|PWD|PAT|AUTH|DSN)$|^(SSH_AUTH_SOCK|GPG_AGENT_INFO)$/i;
const URL_WITH_PASSWORD = /:\/\/[^\s/@]*:[^\s/@]+@/;

export interface Request {
  tree: Tree;
  survey: Survey;
  grant: Grant;
  /** The sandbox's own folders that commands write to. */
  own: string[];
  /** Files that could not be brought back if a command changed them. */
  irreplaceable: readonly string[];
  /** The model's own command, which may not read the tree's secrets. The project's tests may. */
  isMadeUp: boolean;
  /** The run may change nothing. The journal could not take back what a command did to ignored files. */
  isReadOnly: boolean;
  hasMounts: boolean;
  /** The command, and all else that may name a file which it needs. */
  texts: string[];
  env: NodeJS.ProcessEnv;
}

export function rulesFor(request: Request): Omit<Rules, "writeLog"> {
  const { tree, survey, grant, own, isMadeUp, isReadOnly, hasMounts } = request;
  // A command can turn any path in the tree into a link, so none of those may open what it leads to.
  const resolved = (paths: string[] = []) =>
    paths
      .map((path) => expand(tree, path))
      .flatMap((path) => realPaths([path]).filter((real) => !isWithin(path, tree.root) || isWithin(real, tree.root)));
  const [read, write] = [resolved(grant.read), resolved(grant.write)];
  const programs = resolved([process.execPath, ASSETS, ...(process.env.PATH ?? "").split(delimiter)]);

  const secrets = realPaths([...survey.secrets, ...secretsAtTop(tree)]).filter((path) => statSync(path).isFile());
  const guarded = [...secrets, ...survey.repositories, ...request.irreplaceable].filter(
    (path) => !isBuildOutput(tree, path) && !write.includes(path),
  );
  const settings = realPaths([join(tree.root, "keyhole.json")]).filter(fileHoldsKey);
  // Without mounts a hidden folder gives errors, and git would warn of this one every time.
  const state = hasMounts ? realPaths([join(tree.root, STATE_FOLDER)]) : [];
  const standIns = settingsWithoutPasswords();
  const unreadable = [...credentials(), ...standIns.keys(), ...settings, ...(isMadeUp ? [...secrets, ...state] : [])];
  // A grant for a folder does not open the secrets in it. Each has to be named.
  const opened = [tree.root, ...own, ...programs, ...read, ...write];

  return {
    root: tree.root,
    writable: [tree.root, ...own, ...resolved(buildCaches(survey.names)), ...write],
    // Keyhole may be installed in the tree, and its sandbox is started anew for each command.
    closed: [
      ...(isReadOnly ? [tree.root] : []),
      ...alwaysClosed(tree),
      ...guarded,
      ...realPaths([join(ASSETS, "sandbox")]),
    ],
    hidden: [...new Set(unreadable.flatMap((path) => allBut(opened, path)))],
    standIns,
    needed: [...programs, ...read, ...linkedFrom(tree), ...namedPaths(request)],
    hasNetwork: grant.network === true,
    ports: grant.ports ?? [],
    sockets: resolved(grant.sockets),
  };
}

/** The variables that a command is not to get. */
export function secretVariables({ variables = [] }: Grant): string[] {
  return Object.entries(process.env)
    .filter(([name, value = ""]) => SECRET_VARIABLE.test(name) || URL_WITH_PASSWORD.test(value))
    .flatMap(([name]) => (variables.includes(name) ? [] : name));
}

/** A path as the user wrote it in a setting, or a command in its text. */
export function expand({ root }: Tree, path: string): string {
  return resolve(root, path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir));
}

/** What to hide of `path`, so that the opened paths in it stay readable. */
function allBut(opened: string[], path: string): string[] {
  const inside = opened.filter((one) => isWithin(one, path));
  if (inside.length === 0) return [path];
  if (inside.includes(path)) return [];
  return realPaths(entriesOf(path)).flatMap((entry) =>
    entry !== path && isWithin(entry, path) ? allBut(inside, entry) : [],
  );
}

/** Where the tree's links lead, with its Python's and a linked worktree's repository. */
function linkedFrom({ root }: Tree): string[] {
  const git = join(root, ".git");
  const repository =
    statSync(git, { throwIfNoEntry: false })?.isFile() && /^gitdir: (.+)/.exec(readFileSync(git, "utf8"));
  return realPaths([
    ...entriesOf(root).flatMap((entry) => [entry, join(entry, "bin", "python")]),
    ...(repository ? [resolve(root, repository[1] ?? "")] : []),
  ]);
}

/** When a model names `/tmp/repro.py` or `/tmp/work` it means its own, whatever the machine has by that name. */
function namedPaths({ texts, env, isMadeUp }: Request): string[] {
  const { OLDPWD, ...variables } = env;
  const inText = (text = "") => text.match(/\/tmp\/[^\s"'`:;,|&<>()]+/g) ?? [];
  const named = [
    ...texts.flatMap(inText).filter((path) => !isMadeUp || /^\/tmp\/[^/]+\/./.test(path)),
    ...Object.values(variables).flatMap(inText),
  ];
  return named.flatMap((path) => realPaths([path]).flatMap((real) => [path, real]));
}
