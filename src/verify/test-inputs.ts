import { basename, join, parse } from "node:path/posix";
import { languageOf } from "../graph/parse.js";
import { isTestPath } from "../graph/test-paths.js";
import { readText } from "../workspace/files.js";
import { grep } from "../workspace/grep.js";
import type { Tree } from "../workspace/tree.js";
import { anyOf } from "./names.js";
import { readPackage } from "./package.js";
import { folderOf } from "./shell.js";

// What test runners read, besides the code under test.

const EXPECTED =
  /(^|\/)_*(snapshots?|testdata|goldens?|expected|fixtures?)_*\/|[._-](snap|snapshot|ambr|golden|expected|approved)(\.(txt|json|out|html|xml))?$/;
/** Code in such a folder is the product's own, unless only tests use it. */
const FIXTURE_CODE = /(^|\/)(goldens?|expected|fixtures?)\/.*(?<!\.go)$/;
export const RUNNER_FILE =
  /^((conftest|sitecustomize|usercustomize|noxfile)\.py|\.?pytest\.(ini|toml)|tox\.ini|(jest|vitest|karma|playwright)\.(config|conf|setup|workspace)\..+|\.mocharc\..+|\.rspec|phpunit\.xml(\.dist)?|.+\.runsettings|keyhole\.json)$/;
const MAKEFILE = /^(GNUm|M|m)akefile$/;
const PROSE = /\.(md|mdx|markdown|rst|adoc|txt)$|(^|\/)(README|LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|CHANGES)[^./]*$/i;
const NOT_PROSE = /(^|\/)(requirements|constraints|CMakeLists)[^/]*(\/.+)?\.txt$/;
const MANIFEST = /(^|\/)(package(-lock)?\.json|pyproject\.toml|setup\.(py|cfg)|Cargo\.toml|go\.mod|tsconfig\.json)$/;
const DATA = /\.(out|output|stdout|log|json|jsonl|ya?ml|csv|tsv|xml|html|dat|bin|png|svg)$/;
/** A file that a command runs, and does not only read. */
const SCRIPT =
  /(?:\b(?:node|tsx|bun|python[\d.]*|(?:ba|z)?sh|ruby|php|perl)(?: +-\S+)* +(?:\.\/)?|(?:^|[\s;&|(])\.\/)([\w./-]+)/g;

/** Files that hold tests or their settings among other things, and how to pick those out. */
const SHARED_FILES: [name: RegExp, testPart: RegExp][] = [
  [/^(pyproject\.toml|setup\.cfg)$/, /^\[tool[.:]pytest.*(\n(?!\[).+|\n(?=\n*[^[\n]))*/gm],
  [
    /^package\.json$/,
    /"(pre|post)?test[^"]*"\s*:\s*"(\\.|[^"\\])*"|^([ \t]*)"(jest|mocha|ava)"\s*:\s*\{[\s\S]*?^\3\}/gm,
  ],
  [/^vite\.config\./, /\btest\s*:[\s\S]*/g],
  [/\.rs$/, /#\[cfg\(test\)\][\s\S]*/g],
  // A doctest, with the lines of output that it expects.
  [/\.(py|md|rst|txt)$/, />>> .*(\n(?![ \t]*($|>>> |```|"""|''')).*)*/gm],
];

/** The tests, or their settings, in a file that is not theirs alone. Lines end in `\n`. */
export function testPartOf(path: string, text: string): string[] {
  const pattern = SHARED_FILES.find(([name]) => name.test(basename(path)))?.[1];
  return (pattern && text.match(pattern)) ?? [];
}

/**
 * What a changed file is to the tests that this command runs. `test` is all that decides what they expect. `scratch` is
 * a new script, and `data` a file of data, that no code names. `old` is undefined for a new file.
 */
export function roleOf(
  tree: Tree,
  { path, old, text }: { path: string; old: string | undefined; text: string },
  command: string,
): "source" | "test" | "prose" | "scratch" | "data" {
  if (isTestInput(tree, path, old ?? text, command)) return "test";
  const isProse = PROSE.test(path) && !NOT_PROSE.test(path);
  const isCode = languageOf(path) !== undefined && !isProse && !/^vite\.config\./.test(basename(path));
  const [oldPart, part] = [testPartOf(path, old ?? ""), testPartOf(path, text)];
  // Source may gain examples of its own, as long as it keeps those that it had. Rust's tests can be taken apart from it.
  const losesExample = !path.endsWith(".rs") && oldPart.some((one) => !part.includes(one));
  if (isCode ? losesExample : oldPart.join() !== part.join()) return "test";

  const { dir, base, name } = parse(path);
  const namers = (words: string[]) =>
    [...new Set(grep(tree, anyOf(words)).map((match) => match.path))].filter((other) => other !== path);
  if (isCode && FIXTURE_CODE.test(path)) {
    const users = namers([name]).filter((other) => languageOf(other) && !FIXTURE_CODE.test(other));
    if (users.length > 0 && users.every(isTestPath)) return "test";
  }
  if (isCode)
    return old === undefined && /\.(py|[cm]?[jt]s|sh)$/.test(path) && namers([name]).length === 0
      ? "scratch"
      : "source";
  if (MANIFEST.test(path)) return "source";
  // Code names a data file, or the folder in which it looks for one.
  const folder = basename(dir);
  const spellings = [`"${folder}"`, `'${folder}'`, ...["$", "{", '"', "'", "*"].map((end) => `${folder}/${end}`)];
  const readers = namers([base, ...(folder ? spellings : [])]).filter(
    (other) => languageOf(other) && !MANIFEST.test(other),
  );
  if (readers.length > 0 && readers.every((other) => isTestInput(tree, other, "assert", command))) return "test";
  if (isProse && (readers.length === 0 || /^(README|CHANGELOG)/i.test(base))) return "prose";
  return readers.length === 0 && DATA.test(path) && !/^\.|config/.test(base) ? "data" : "source";
}

/** Whether a whole file is a test, what a test expects, or a part of how this command runs the tests. */
function isTestInput(tree: Tree, path: string, text: string, command: string): boolean {
  const name = basename(path);
  if (isTestPath(path) || (EXPECTED.test(path) && !languageOf(path)) || RUNNER_FILE.test(name)) return true;
  const folder = folderOf(command);
  const usesMake = /\bmake\b/.test(command);
  if (MAKEFILE.test(name)) return usesMake;
  const makefile = usesMake && (readText(tree, join(folder, "Makefile")) ?? readText(tree, join(folder, "makefile")));
  const script = /\b(npm|pnpm|yarn|bun)\b/.test(command) && readPackage(join(tree.root, folder)).scripts.get("test");
  const recipe = [command, makefile, script].filter(Boolean).join("\n");
  const isNamedSo = /test|spec|check|verify/i.test(name.replace(/\.\w+$/, ""));
  const isRun = [...recipe.matchAll(SCRIPT)].some(
    ([, file = ""]) => join(folder, file) === path || file.endsWith(`/${path}`),
  );
  // A program may also be run to see that it starts, and is then the code under test.
  return isRun
    ? isNamedSo || /\bassert|^#!.*sh\b/.test(text)
    : /^(test|spec|check)s?\./.test(name) && recipe.includes(name);
}
