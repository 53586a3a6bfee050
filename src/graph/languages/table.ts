import type { Parsable } from "../facts/syntax.js";
import type { Dialect } from "../http/reading/reader.js";
import type { Language } from "./language.js";

export interface LanguageEntry extends Parsable {
  /** The tag of a Markdown fence. */
  name: string;
  extensions: string[];
  lineComment: string;
  /** The names of files that a test runner collects wherever they are. */
  testName?: RegExp;
  load(): Promise<Language>;
  /** For a language whose HTTP routes and requests are linked. */
  loadHttp?(): Promise<{ dialect: Dialect }>;
}

const fromVsCode = (name: string) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
const fromCursorless = (name: string) => `@cursorless/tree-sitter-wasms/out/tree-sitter-${name}.wasm`;

const PYTHON = { name: "python", lineComment: "#", grammar: fromVsCode("python"), queries: ["python"] };
const ECMASCRIPT = {
  lineComment: "//",
  testName: /[._-](test|spec)\.[cm]?[jt]sx?$|^test(-.*)?\.[cm]?js$/,
  load: async () => (await import("./javascript/javascript.js")).javascript,
  loadHttp: () => import("./javascript/http.js"),
};
const COMPONENT = {
  lineComment: "//",
  grammar: fromVsCode("typescript"),
  queries: ["component", "ecmascript", "typescript"],
  loadHttp: ECMASCRIPT.loadHttp,
};
const C_FAMILY = {
  lineComment: "//",
  grammar: fromVsCode("cpp"),
  queries: ["cpp"],
  testName: /(^test_.*|[_-](unit)?tests?)\.(c|cc|cpp|cxx)$/,
};
const TEST_CLASS = /[a-z\d](Tests?|IT)\.\w+$/;

export const LANGUAGES: LanguageEntry[] = [
  {
    ...PYTHON,
    extensions: ["py", "pyi", "pyw"],
    testName: /^(test_.*|.*_test|tests)\.py$/,
    load: async () => (await import("./python/python.js")).python,
    loadHttp: () => import("./python/http.js"),
  },
  { ...PYTHON, extensions: ["ipynb"], load: async () => (await import("./python/notebook.js")).notebook },
  {
    ...ECMASCRIPT,
    name: "javascript",
    extensions: ["js", "mjs", "cjs", "jsx"],
    grammar: fromVsCode("javascript"),
    queries: ["ecmascript", "javascript", "jsx"],
  },
  {
    ...ECMASCRIPT,
    name: "typescript",
    extensions: ["ts", "mts", "cts"],
    grammar: fromVsCode("typescript"),
    queries: ["ecmascript", "typescript"],
  },
  {
    ...ECMASCRIPT,
    name: "tsx",
    extensions: ["tsx"],
    grammar: fromVsCode("tsx"),
    queries: ["ecmascript", "typescript", "jsx"],
  },
  {
    ...COMPONENT,
    name: "vue",
    extensions: ["vue"],
    queries: [...COMPONENT.queries, "vue"],
    variant: (text) =>
      /<script[^<>]*\slang=["'][jt]sx/.test(text)
        ? { grammar: fromVsCode("tsx"), queries: [...COMPONENT.queries, "vue", "jsx"] }
        : undefined,
    load: async () => (await import("./components/vue.js")).vue,
  },
  {
    ...COMPONENT,
    name: "svelte",
    extensions: ["svelte"],
    load: async () => (await import("./components/svelte.js")).svelte,
  },
  {
    ...COMPONENT,
    name: "astro",
    extensions: ["astro"],
    load: async () => (await import("./components/astro.js")).astro,
  },
  {
    name: "go",
    extensions: ["go"],
    lineComment: "//",
    grammar: fromVsCode("go"),
    queries: ["go"],
    testName: /_test\.go$/,
    load: async () => (await import("./go/go.js")).go,
    loadHttp: () => import("./go/http.js"),
  },
  {
    name: "rust",
    extensions: ["rs"],
    lineComment: "//",
    grammar: fromVsCode("rust"),
    queries: ["rust"],
    testName: /^tests\.rs$|_tests?\.rs$/,
    load: async () => (await import("./rust/rust.js")).rust,
  },
  {
    name: "java",
    extensions: ["java"],
    lineComment: "//",
    grammar: fromVsCode("java"),
    queries: ["java"],
    testName: /^Test[A-Z]\w*\.java$|[a-z\d](Tests?|IT)\.java$/,
    load: async () => (await import("./java/java.js")).java,
    loadHttp: () => import("./java/http.js"),
  },
  {
    name: "csharp",
    extensions: ["cs"],
    lineComment: "//",
    grammar: fromVsCode("c-sharp"),
    queries: ["csharp"],
    testName: TEST_CLASS,
    load: async () => (await import("./csharp/csharp.js")).csharp,
    loadHttp: () => import("./csharp/http.js"),
  },
  { ...C_FAMILY, name: "c", extensions: ["c"], load: async () => (await import("./cpp/cpp.js")).c },
  { ...C_FAMILY, name: "cpp", extensions: ["h"], load: async () => (await import("./cpp/cpp.js")).header },
  {
    ...C_FAMILY,
    name: "cpp",
    extensions: ["cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    load: async () => (await import("./cpp/cpp.js")).cpp,
  },
  {
    name: "ruby",
    extensions: ["rb", "rake", "gemspec"],
    lineComment: "#",
    grammar: fromVsCode("ruby"),
    queries: ["ruby"],
    testName: /_(spec|test)\.rb$|^test_.*\.rb$/,
    load: async () => (await import("./ruby/ruby.js")).ruby,
  },
  {
    name: "php",
    extensions: ["php"],
    lineComment: "//",
    grammar: fromVsCode("php"),
    queries: ["php"],
    testName: TEST_CLASS,
    load: async () => (await import("./php/php.js")).php,
  },
  {
    name: "kotlin",
    extensions: ["kt", "kts"],
    lineComment: "//",
    grammar: fromCursorless("kotlin"),
    hasHugeLexer: true,
    queries: ["kotlin"],
    testName: TEST_CLASS,
    load: async () => (await import("./kotlin/kotlin.js")).kotlin,
  },
  {
    name: "shell",
    extensions: ["sh", "bash"],
    lineComment: "#",
    grammar: fromVsCode("bash"),
    hasHugeLexer: true,
    queries: ["shell"],
    load: async () => (await import("./shell.js")).shell,
  },
  {
    name: "swift",
    extensions: ["swift"],
    lineComment: "//",
    grammar: fromCursorless("swift"),
    hasHugeLexer: true,
    queries: ["swift"],
    testName: TEST_CLASS,
    load: async () => (await import("./swift.js")).swift,
  },
  {
    name: "dart",
    extensions: ["dart"],
    lineComment: "//",
    grammar: fromCursorless("dart"),
    queries: ["dart"],
    testName: /_test\.dart$/,
    load: async () => (await import("./dart.js")).dart,
  },
  {
    name: "scala",
    extensions: ["scala", "sc"],
    lineComment: "//",
    grammar: fromCursorless("scala"),
    queries: ["scala"],
    testName: /[a-z\d](Tests?|Spec|Suite)\.scala$/,
    load: async () => (await import("./scala.js")).scala,
  },
  {
    name: "lua",
    extensions: ["lua"],
    lineComment: "--",
    grammar: fromCursorless("lua"),
    queries: ["lua"],
    testName: /_(spec|test)\.lua$/,
    load: async () => (await import("./lua.js")).lua,
  },
];

const BY_EXTENSION = new Map(LANGUAGES.flatMap((entry) => entry.extensions.map((extension) => [extension, entry])));

export function entryFor(path: string): LanguageEntry | undefined {
  const dot = path.lastIndexOf(".");
  return dot < 0 ? undefined : BY_EXTENSION.get(path.slice(dot + 1).toLowerCase());
}
