import type { Language } from "./language.js";

export interface LanguageEntry {
  /** The tag of a Markdown fence. */
  name: string;
  extensions: string[];
  lineComment: string;
  /** `tree-sitter-GRAMMAR.wasm` in `@vscode/tree-sitter-wasm`. */
  grammar: string;
  /** Files in `assets/queries/`, joined into one query. Rows with one grammar have the same. */
  queries: string[];
  load(): Promise<Language>;
}

const loadJavaScript = async () => (await import("./javascript/javascript.js")).javascript;

export const LANGUAGES: LanguageEntry[] = [
  {
    name: "python",
    extensions: ["py", "pyi", "pyw"],
    lineComment: "#",
    grammar: "python",
    queries: ["python"],
    load: async () => (await import("./python/python.js")).python,
  },
  {
    name: "python",
    extensions: ["ipynb"],
    lineComment: "#",
    grammar: "python",
    queries: ["python"],
    load: async () => (await import("./python/notebook.js")).notebook,
  },
  {
    name: "javascript",
    extensions: ["js", "mjs", "cjs", "jsx"],
    lineComment: "//",
    grammar: "javascript",
    queries: ["ecmascript", "javascript", "jsx"],
    load: loadJavaScript,
  },
  {
    name: "typescript",
    extensions: ["ts", "mts", "cts"],
    lineComment: "//",
    grammar: "typescript",
    queries: ["ecmascript", "typescript"],
    load: loadJavaScript,
  },
  {
    name: "tsx",
    extensions: ["tsx"],
    lineComment: "//",
    grammar: "tsx",
    queries: ["ecmascript", "typescript", "jsx"],
    load: loadJavaScript,
  },
  {
    name: "go",
    extensions: ["go"],
    lineComment: "//",
    grammar: "go",
    queries: ["go"],
    load: async () => (await import("./go/go.js")).go,
  },
  {
    name: "rust",
    extensions: ["rs"],
    lineComment: "//",
    grammar: "rust",
    queries: ["rust"],
    load: async () => (await import("./rust/rust.js")).rust,
  },
  {
    name: "java",
    extensions: ["java"],
    lineComment: "//",
    grammar: "java",
    queries: ["java"],
    load: async () => (await import("./java/java.js")).java,
  },
  {
    name: "csharp",
    extensions: ["cs"],
    lineComment: "//",
    grammar: "c-sharp",
    queries: ["csharp"],
    load: async () => (await import("./csharp/csharp.js")).csharp,
  },
  {
    name: "c",
    extensions: ["c"],
    lineComment: "//",
    grammar: "cpp",
    queries: ["cpp"],
    load: async () => (await import("./cpp/cpp.js")).c,
  },
  {
    name: "cpp",
    extensions: ["h"],
    lineComment: "//",
    grammar: "cpp",
    queries: ["cpp"],
    load: async () => (await import("./cpp/cpp.js")).header,
  },
  {
    name: "cpp",
    extensions: ["cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    lineComment: "//",
    grammar: "cpp",
    queries: ["cpp"],
    load: async () => (await import("./cpp/cpp.js")).cpp,
  },
  {
    name: "ruby",
    extensions: ["rb", "rake", "gemspec"],
    lineComment: "#",
    grammar: "ruby",
    queries: ["ruby"],
    load: async () => (await import("./ruby/ruby.js")).ruby,
  },
  {
    name: "php",
    extensions: ["php"],
    lineComment: "//",
    grammar: "php",
    queries: ["php"],
    load: async () => (await import("./php/php.js")).php,
  },
];

const BY_EXTENSION = new Map(LANGUAGES.flatMap((entry) => entry.extensions.map((extension) => [extension, entry])));

export function entryFor(path: string): LanguageEntry | undefined {
  const dot = path.lastIndexOf(".");
  return dot < 0 ? undefined : BY_EXTENSION.get(path.slice(dot + 1).toLowerCase());
}
