import { syntaxErrors } from "../graph/parse.js";
import { isNotebook } from "../workspace/notebook.js";
import { bracketErrors } from "./brackets.js";
import { isMakefile, spacedRecipes } from "./makefile.js";
import { layoutErrors, statementErrors } from "./python-layout.js";
import { isPython, scanLines, withoutQuoted } from "./scan.js";

// The grammars that index code have gaps, so what they cannot read is only doubted. Code is surely broken if it also
// fails a check that needs no such grammar.

/** Finds the lines that break one rule. `doubted` are those that the file's grammar could not read. */
export type Check = (
  path: string,
  lines: readonly string[],
  doubted: readonly number[],
) => number[] | Promise<number[]>;

/** Formats whose parser is the whole of their standard. */
const DATA_FORMATS: [name: RegExp, errorLines: (path: string, text: string) => Promise<number[]>][] = [
  [/\.jsonc?$/, jsonErrors],
  [/\.ya?ml$/, yamlErrors],
  [/\.toml$/, tomlErrors],
];
const ECMASCRIPT = /\.[cm]?[jt]sx?$/;
const WITH_SEMICOLONS = /\.(java|cs|php|dart|[ch]|cc|[ch]pp|[ch]xx)$/;
const SHELL = /\.(sh|bash)$/;
const LENIENT_JSON =
  /\.jsonc$|(^|\/)([jt]sconfig[^/]*|\.vscode\/[^/]*|\.?devcontainer|\.?eslintrc|deno|biome|keyhole)\.json$/;
const TEMPLATE_TAG = /\{%-? |<%[=-]? /;
/** `${{ … }}` in a workflow is plain YAML. */
const DATA_TEMPLATE_TAG = /(?<!\$)\{\{.*\}\}|^\s*\{\{-|\{%|<%/;
const DANGLING_OPERATOR = /[\w)\]"](?<!operator) (?:[-+/%=]|[=!<>]=|\|\|)(?:\s*[;)]| = )/;

/** The lines that the file's parser could not read, in order. None for a format that has no parser. */
export async function doubtedLines(path: string, lines: readonly string[]): Promise<number[]> {
  const text = `${lines.join("\n")}\n`;
  const dataErrors = DATA_FORMATS.find(([name]) => name.test(path))?.[1];
  if (dataErrors) return dataErrors(path, text);
  if (isMakefile(path)) return spacedRecipes(lines).map((index) => index + 1);
  const parsed = (await syntaxErrors(path, text)).map((error) => error.line);
  const layout = isPython(path) && !isNotebook(path) ? layoutErrors(path, lines) : [];
  return [...new Set([...parsed, ...layout])].sort((one, other) => one - other);
}

/** The checks that can confirm a doubt about this file. A template is not yet in the format that its name says. */
export function checksFor(path: string, lines: readonly string[]): Check[] {
  const isData = DATA_FORMATS.some(([name]) => name.test(path));
  const tag = isData ? DATA_TEMPLATE_TAG : TEMPLATE_TAG;
  if (lines.some((line) => tag.test(line) && tag.test(withoutQuoted(line)))) return [];
  if (isData || isMakefile(path)) return [(_path, _lines, doubted) => [...doubted]];
  if (ECMASCRIPT.test(path)) return [ecmascriptErrors];
  // Its patterns and here-documents hold lone brackets.
  if (SHELL.test(path)) return [];
  if (isNotebook(path)) return [bracketErrors];
  if (isPython(path)) return [bracketErrors, layoutErrors, statementErrors];
  return [bracketErrors, danglingOperators, ...(WITH_SEMICOLONS.test(path) ? [missingSemicolons] : [])];
}

const danglingOperators: Check = (path, lines, doubted) => {
  const scanned = scanLines(path, lines);
  return doubted.filter((line) => DANGLING_OPERATOR.test(scanned[line - 1]?.code ?? ""));
};

const missingSemicolons: Check = (path, lines, doubted) => {
  const scanned = scanLines(path, lines);
  return doubted.filter((line) => {
    const next = scanned.slice(line, line + 5).find(({ code }) => code)?.code ?? "";
    const isUnended = /^(return\b.*|[\w$<>[\] ]+ [\w$]+ = .*)[\w)\]"]$/.test(scanned[line - 1]?.code ?? "");
    return isUnended && /^(\}|(return|if|for|while)\b)/.test(next);
  });
};

/** Babel follows the standard, its proposals and both type syntaxes. Code is broken if no dialect reads it. */
const ecmascriptErrors: Check = async (path, lines) => {
  const { parse } = await import("@babel/parser");
  const types = /\.[cm]?tsx?$/.test(path)
    ? ([["typescript", { dts: /\.d\.[cm]?ts$/.test(path) }]] as const)
    : (["flow"] as const);
  const jsx = /\.[cm]?ts$/.test(path) ? [] : (["jsx"] as const);
  const failures = (["decorators-legacy", "decorators"] as const).map((decorators) => {
    try {
      const plugins = [...types, ...jsx, decorators, "decoratorAutoAccessors"] as NonNullable<
        Parameters<typeof parse>[1]
      >["plugins"] & {};
      const { errors } = parse(lines.join("\n"), { sourceType: "unambiguous", errorRecovery: true, plugins });
      // Most errors that it recovers from are rules of context, such as a name declared twice.
      return errors?.find(({ reasonCode }) => /^(MissingSemicolon|UnexpectedToken)$/.test(reasonCode))?.loc.line;
    } catch (error) {
      const { loc, missingPlugin } = error as { loc?: { line: number }; missingPlugin?: unknown };
      return missingPlugin ? undefined : loc?.line;
    }
  });
  return failures.every((line) => line !== undefined) ? [Math.max(...failures)] : [];
};

/** Comments pass: many tools' `.json` files have them. */
async function jsonErrors(path: string, text: string): Promise<number[]> {
  const { visit } = await import("jsonc-parser");
  const lines: number[] = [];
  const options = { allowEmptyContent: true, allowTrailingComma: LENIENT_JSON.test(path) };
  visit(text, { onError: (_code, _offset, _length, line) => lines.push(line + 1) }, options);
  return lines;
}

async function yamlErrors(_path: string, text: string): Promise<number[]> {
  const { isScalar, LineCounter, parseAllDocuments, visit } = await import("yaml");
  const lineCounter = new LineCounter();
  // The library's own search for repeated keys takes quadratic time.
  const documents = parseAllDocuments(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  const offsets = documents.flatMap(({ errors }) => errors.map(({ pos }) => pos[0]));
  for (const document of documents) {
    visit(document, {
      Map(_key, { items }) {
        const seen = new Set<unknown>();
        for (const { key } of items) {
          if (!isScalar(key) || key.value === "<<") continue;
          if (seen.has(key.value)) offsets.push(key.range?.[0] ?? 0);
          seen.add(key.value);
        }
      },
    });
  }
  return offsets.sort((one, other) => one - other).map((offset) => lineCounter.linePos(offset).line);
}

async function tomlErrors(_path: string, text: string): Promise<number[]> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    parse(text, { integersAsBigInt: "asNeeded" });
    return [];
  } catch (error) {
    if (error instanceof TomlError) return [error.line];
    throw error;
  }
}
