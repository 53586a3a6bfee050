import { syntaxErrors } from "../graph/parse.js";
import { layoutErrors } from "./python-layout.js";
import { isPython } from "./scan.js";

type ErrorLines = (text: string) => Promise<number[]>;

const DATA_FORMATS: [name: RegExp, errorLines: ErrorLines][] = [
  [/\.jsonc?$/, jsonErrors],
  [/\.ya?ml$/, yamlErrors],
  [/\.toml$/, tomlErrors],
];

/** The lines that hold a syntax error, in order. None for a format that has no parser. */
export async function errorLines(path: string, text: string): Promise<number[]> {
  const dataErrors = DATA_FORMATS.find(([name]) => name.test(path))?.[1];
  if (dataErrors) return dataErrors(text);
  const lines = (await syntaxErrors(path, text)).map((error) => error.line);
  const layout = isPython(path) ? layoutErrors(path, text.split(/\r?\n/)) : [];
  return [...new Set([...lines, ...layout])].sort((one, other) => one - other);
}

/** Comments pass: many tools' `.json` files have them. */
async function jsonErrors(text: string): Promise<number[]> {
  const { visit } = await import("jsonc-parser");
  const lines: number[] = [];
  visit(text, { onError: (_code, _offset, _length, line) => lines.push(line + 1) }, { allowEmptyContent: true });
  return lines;
}

async function yamlErrors(text: string): Promise<number[]> {
  const { parseAllDocuments } = await import("yaml");
  return parseAllDocuments(text).flatMap(({ errors }) => errors.map((error) => error.linePos?.[0].line ?? 1));
}

async function tomlErrors(text: string): Promise<number[]> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    parse(text);
    return [];
  } catch (error) {
    if (error instanceof TomlError) return [error.line];
    throw error;
  }
}
