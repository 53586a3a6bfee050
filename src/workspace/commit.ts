import { spawn, spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { KeyholeError } from "../errors.js";
import { childEnvironment, redact } from "../secrets.js";
import { askGit, pathOutside } from "./git.js";
import { changedHook } from "./git-hooks.js";
import { merge } from "./merge.js";
import type { Tree } from "./tree.js";

interface Change {
  path: string;
  before: Buffer | undefined;
  after: Buffer | undefined;
  /** The user has changed the same lines. */
  isTangled?: boolean;
}

export interface CommitOptions {
  message: string;
  /** What `requireCommittable` returned when the run started or was resumed. */
  branch: string;
  /** When the run first started. */
  startedAt: string;
  signal?: AbortSignal | undefined;
}

type Git = (args: string[], input?: Buffer | string) => Buffer;

const UNDER_WAY = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
/** Only the commit itself runs hooks. */
const INERT = ["--literal-pathspecs", "-c", `core.hooksPath=${devNull}`, "-c", "core.fsmonitor=false"];
const HOOK_MINUTES = 10;
const SHOWN_LINES = 10;

/** Refuses a tree in which no commit could be made. Returns its branch or, with none, its commit. */
export function requireCommittable(tree: Tree): string {
  const git = gitIn(tree);
  const folder = resolve(tree.root, text(git(["rev-parse", "--git-dir"])));
  if (UNDER_WAY.some((name) => existsSync(join(folder, name)))) throw refusal("a merge or rebase is under way");
  git(["var", "GIT_COMMITTER_IDENT"]);
  return text(git(["branch", "--show-current"])) || text(git(["rev-parse", "HEAD"]));
}

/**
 * Commits these changes and nothing else, through the user's hooks, and returns the commit's hash. The user's own work,
 * even in the same files, stays as it was: staged if it was staged, and otherwise not. A `KeyholeError` says why no
 * commit was made.
 */
export async function commitChanges(tree: Tree, changes: readonly Change[], options: CommitOptions): Promise<string> {
  const branch = requireCommittable(tree);
  if (branch !== options.branch)
    throw refusal(`the run started on ${options.branch}, and the tree is now on ${branch}`);
  const hook = changedHook(tree, changes, Date.parse(options.startedAt));
  if (hook)
    throw refusal(`${hook} changed during the run, and decides what git's hooks run. Read it, and commit by hand`);

  const scratch = mkdtempSync(join(tmpdir(), "keyhole-commit-"));
  try {
    const ownIndex = { GIT_INDEX_FILE: join(scratch, "index") };
    const [git, apart] = [gitIn(tree), gitIn(tree, ownIndex)];
    const head = () => text(git(["rev-list", "--ignore-missing", "--max-count=1", "HEAD"]));
    const parent = head();
    apart(["read-tree", parent || "--empty"]);
    const prefix = text(git(["rev-parse", "--show-prefix"]));
    const entriesFor = (index: Git) =>
      changes.map((change) => `${mergedEntry(tree, index, change)}\t${prefix}${change.path}\0`).join("");

    const [committed, staged] = [entriesFor(apart), entriesFor(git)];
    // This fails now, and not after the commit, if another git holds the index.
    git(["update-index", "--force-write-index"]);
    apart(["update-index", "-z", "--index-info"], committed);
    const planned = text(apart(["write-tree"]));
    const failure = await runCommit(tree, scratch, ownIndex, options);
    // Git may have been stopped in a hook that runs after the commit.
    const isMade = () => head() !== parent && git(["rev-parse", "HEAD^{tree}"]).equals(apart(["write-tree"]));
    if (failure !== undefined && !isMade()) throw refusal(failure);

    git(["update-index", "-z", "--index-info"], staged);
    // What a hook added to the commit must not look like a staged change that takes it out again.
    askGit(tree.root, "read-tree", "-i", "-m", planned, "HEAD");
    return head();
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** A file as a checkout of the last commit would write it. Undefined if that has no such file. */
export function committedBytes(tree: Tree, path: string): Buffer | undefined {
  const [git, name] = [gitIn(tree), `HEAD:./${path}`];
  const exists = askGit(tree.root, "cat-file", "-e", name) !== undefined;
  return exists ? git(["cat-file", "--filters", name]) : undefined;
}

/** The mode and hash of what an index holds for a path, with the change merged into it. */
function mergedEntry(tree: Tree, git: Git, { path, before, after, isTangled }: Change): string {
  const tangled = refusal(
    `the change to ${path} cannot be told apart from your uncommitted work. Commit both with git`,
  );
  if (isTangled) throw tangled;
  const [heldMode, held] = text(git(["ls-files", "--stage", "--", path])).split(" ");
  // With `--path`, git converts line ends as it would on `git add`.
  const store = (bytes: Buffer | undefined) =>
    bytes && text(git(["hash-object", "-w", `--path=${path}`, "--stdin"], bytes));
  const [base, ours] = [store(before), store(after)];
  const isExecutable = ((statSync(join(tree.root, path), { throwIfNoEntry: false })?.mode ?? 0) & 0o100) !== 0;
  const mode = heldMode || (isExecutable ? "100755" : "100644");
  if (held === base || held === ours) return ours ? `${mode} ${ours}` : `0 ${base}`;

  if (!held || !base || !ours) throw tangled;
  const blob = (hash: string) => git(["cat-file", "blob", hash]);
  const merged = merge(blob(base), blob(ours), blob(held));
  if (!merged.isClean) throw tangled;
  return `${mode} ${text(git(["hash-object", "-w", "--no-filters", "--stdin"], merged.bytes))}`;
}

/** Returns why it failed, if it did. Output goes to a file, since a hook's child could hold a pipe open for ever. */
async function runCommit(tree: Tree, scratch: string, variables: NodeJS.ProcessEnv, options: CommitOptions) {
  const [messageFile, outputFile] = [join(scratch, "message"), join(scratch, "output")];
  writeFileSync(messageFile, options.message);
  const output = openSync(outputFile, "w");
  const args = ["-c", "core.fsmonitor=false", "commit", "--quiet", "--cleanup=whitespace", `--file=${messageFile}`];
  const child = spawn("git", args, {
    cwd: tree.root,
    // Hooks may need the tools of a virtual environment, but git itself must not be taken from there.
    env: childEnvironment({ ...variables, PATH: [pathOutside(tree.root), process.env.PATH].join(delimiter) }),
    stdio: ["ignore", output, output],
    timeout: HOOK_MINUTES * 60_000,
    signal: options.signal,
  });
  closeSync(output);
  const status = await new Promise((done) => child.on("error", () => {}).on("close", done));
  if (status === 0) return undefined;
  if (status === null) return `git was interrupted, or its hooks took more than ${HOOK_MINUTES} minutes`;
  const said = redact(stripVTControlCharacters(readFileSync(outputFile, "utf8"))).trim();
  return `git or one of its hooks refused${said && `, saying "${said.split(/\r?\n/).slice(-SHOWN_LINES).join("\n")}"`}`;
}

function gitIn(tree: Tree, variables: NodeJS.ProcessEnv = {}): Git {
  const env = childEnvironment({ ...variables, PATH: pathOutside(tree.root) });
  return (args, input) => {
    const { status, stdout, stderr, error } = spawnSync("git", [...INERT, ...args], {
      cwd: tree.root,
      env,
      input,
      maxBuffer: 2 ** 30,
    });
    if (status === 0) return stdout;
    throw refusal(error ? "git did not start" : `git says "${text(stderr).split("\n").at(-1)}"`);
  };
}

const text = (output: Buffer) => output.toString().replace(/\r?\n$/, "");
const refusal = (why: string) => new KeyholeError("input", `Keyhole cannot commit: ${why}.`);
