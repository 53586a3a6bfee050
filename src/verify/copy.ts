import * as fs from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { codeOf } from "../errors.js";
import { listFiles } from "../workspace/listing.js";
import { scratchFolder } from "../workspace/sandbox.js";
import { isSecret } from "../workspace/secrets.js";
import { STATE_FOLDER, stateFile, type Tree, treePath } from "../workspace/tree.js";
import { PYTHON_MANIFEST } from "./runners/python.js";
import { findSuite, type Suite } from "./suite.js";
import { createTester, type Tester, type TesterOptions } from "./tester.js";

/** A copy of a tree in a temporary folder, where tests can run on other versions of its files. */
export interface Copy {
  root: string;
  /** Makes the copy like the tree as it now is, but for these files. Undefined bytes mean that there is no such file. */
  lay(files: readonly { path: string; bytes: Buffer | undefined }[]): void;
  /** Runs the tree's suite in the copy. Its reports read as if they came from the tree. */
  tester(suite: Suite, options: TesterOptions): Pick<Tester, "run" | "baseline">;
  remove(): void;
}

/** Shared with the tree: tests only read them, or only add to them. */
const SHARED = /(^|\/)(\.venv|venv|\.conda|\.tox|\.nox|\.git\/(objects|lfs|modules))$/;
/** These hold absolute paths, or belong to the tree alone. */
const LEFT_OUT = /(^|\/)(__pycache__|\.pytest_cache|\.gradle|\.next|\.git\/worktrees|CMakeCache\.txt)$/;
const BUILD_OUTPUT = /(^|\/)(target|obj)$/;
/** Ignored files beyond this are data, which is linked. */
const MOST_IGNORED_BYTES = 256 * 2 ** 20;

export function openCopy(tree: Tree): Copy {
  const folder = fs.realpathSync(fs.mkdtempSync(join(scratchFolder(), "keyhole-copy-")));
  const root = join(folder, basename(tree.root) || "tree");
  /** The identity of each file and of its copy, when it was copied. */
  const stamps = new Map<string, string>();
  const stampOf = (path: string) => [tree.root, root].map((base) => identityOf(join(base, path))).join();
  const installed = installedAbove(dirname(tree.root));
  if (installed) fs.symlinkSync(installed, join(folder, "node_modules"), "junction");

  /** A link that leads into the tree, as to a package of a workspace, has to lead into the copy. */
  const link = (path: string) => {
    const real = fs.realpathSync(join(tree.root, path));
    const inside = treePath(tree, real);
    const isOwn = inside !== undefined && inside !== path && !inside.split("/").includes("node_modules");
    fs.symlinkSync(isOwn ? join(root, inside) : real, join(root, path), "junction");
  };

  const refresh = (replaced: Set<string>) => {
    const { files } = listFiles(tree);
    const listed = new Set(files);
    const seen = new Set<string>();
    let room = MOST_IGNORED_BYTES;
    const visit = (parent: string, linksAll: boolean) => {
      const place = join(root, parent);
      if (fs.lstatSync(place, { throwIfNoEntry: false })?.isDirectory() === false) fs.rmSync(place);
      fs.mkdirSync(place, { recursive: true });
      for (const entry of unlessGone(() => fs.readdirSync(join(tree.root, parent), { withFileTypes: true })) ?? []) {
        const path = parent ? `${parent}/${entry.name}` : entry.name;
        const isOutput = BUILD_OUTPUT.test(path) && !files.some((file) => file.startsWith(`${path}/`));
        // A `.git` file points at the repository's own index.
        const isPointer = entry.name === ".git" && entry.isFile();
        if (path === STATE_FOLDER || LEFT_OUT.test(path) || isOutput || isPointer || replaced.has(path)) continue;
        const isShared = SHARED.test(path) || (entry.isDirectory() && isEnvironment(join(tree.root, path)));
        if (entry.isDirectory() && (linksAll ? /^(@|\.bin$)/.test(entry.name) : !isShared)) {
          visit(path, linksAll || entry.name === "node_modules");
          continue;
        }
        seen.add(path);
        unlessGone(() => {
          const isPlain = entry.isFile() && !linksAll && !isSecret(path);
          const size = isPlain && !listed.has(path) ? fs.statSync(join(tree.root, path)).size : 0;
          const isCopied = isPlain && size <= room;
          if (isCopied) room -= size;
          if (stamps.get(path) === stampOf(path)) return;
          fs.rmSync(join(root, path), { recursive: true, force: true });
          if (isCopied) fs.copyFileSync(join(tree.root, path), join(root, path), fs.constants.COPYFILE_FICLONE);
          else link(path);
          stamps.set(path, stampOf(path));
        });
      }
    };
    visit("", false);
    // What earlier runs left here could decide the next one.
    const strays = [...stamps.keys(), ...listFiles({ root }, false).files].filter((path) => !seen.has(path));
    for (const path of strays) {
      if (!isDirect(root, path)) continue;
      fs.rmSync(join(root, path), { recursive: true, force: true });
      stamps.delete(path);
    }
  };

  return {
    root,
    lay(files) {
      refresh(new Set(files.map(({ path }) => path)));
      for (const { path, bytes } of new Map(files.map((file) => [file.path, file])).values()) {
        if (!bytes || !isDirect(root, path)) continue;
        const mode = fs.statSync(join(tree.root, path), { throwIfNoEntry: false })?.mode;
        fs.mkdirSync(dirname(join(root, path)), { recursive: true });
        fs.rmSync(join(root, path), { recursive: true, force: true });
        fs.writeFileSync(join(root, path), bytes, { mode });
        stamps.set(path, "replaced");
      }
    },
    tester(suite, options) {
      const moved = (text: string) => text.replaceAll(tree.root, root);
      // Python's bytecode is worth sharing. A record of a build is not: it would have the tree's files touched.
      const builds = [suite, ...(suite.parts ?? [])].some(({ known }) => known?.runner.sources);
      const stateFolder = builds ? join(folder, "state") : dirname(stateFile(tree, "any"));
      const copied = { root, stateFolder };
      const env = {
        PYTHONPATH: [moved(process.env.PYTHONPATH ?? ""), ...importRoots(root)].filter(Boolean).join(delimiter),
      };
      const command = moved(suite.command);
      const inner = createTester(copied, findSuite(copied, command) ?? suite, { ...options, env, withoutCache: true });
      const back = <Value>(value: Value): Value =>
        JSON.parse(JSON.stringify(value), (_, text) => (text === command ? suite.command : text));
      return {
        run: async (scope, asked) => back(await inner.run(scope, asked)),
        baseline: async (asked) => back(await inner.baseline(asked)),
      };
    },
    remove: () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }),
  };
}

/** A Python package that is installed as editable would be imported from the tree, unless its copy comes first. */
function importRoots(root: string): string[] {
  const manifests = listFiles({ root }, false).files.filter((path) => PYTHON_MANIFEST.test(basename(path)));
  const packages = manifests.filter((path) => /^(pyproject|setup)\./.test(basename(path)));
  return [...new Set(packages.map((path) => join(root, dirname(path))))].map((folder) =>
    fs.existsSync(join(folder, "src")) && !fs.existsSync(join(folder, "src/__init__.py"))
      ? join(folder, "src")
      : folder,
  );
}

/** Writing through a link could reach the user's files. */
function isDirect(root: string, path: string): boolean {
  let folder = dirname(join(root, path));
  while (!fs.existsSync(folder)) folder = dirname(folder);
  return relative(folder, fs.realpathSync(folder)) === "";
}

const isEnvironment = (folder: string) =>
  ["pyvenv.cfg", "conda-meta"].some((name) => fs.existsSync(join(folder, name)));

function installedAbove(folder: string): string | undefined {
  const here = join(folder, "node_modules");
  if (fs.existsSync(here)) return here;
  return dirname(folder) === folder ? undefined : installedAbove(dirname(folder));
}

function identityOf(file: string): string {
  const stats = fs.lstatSync(file, { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeNs}`;
}

/** A file may go, be unreadable or be a dead link. Tests that need it fail in the copy, and so prove nothing. */
function unlessGone<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (!["ENOENT", "EACCES", "EPERM", "ELOOP", "ENOTDIR"].includes(codeOf(error) ?? "")) throw error;
    return undefined;
  }
}
