import type { Node } from "web-tree-sitter";
import { field, withSyntaxTree } from "../../facts/syntax.js";
import type { LanguageEntry } from "../../languages/table.js";
import type { ParsedSymbol } from "../../symbol.js";
import type { Declaration, Fields, Site } from "../expression.js";
import type { FrameworkEntry } from "../table.js";
import { type Dialect, FileReader } from "./reader.js";

export interface SourceFile {
  path: string;
  text: string;
  language: LanguageEntry;
}

/** What the frameworks' cues point to in one file, read without a look at any other. */
export async function readSites(
  file: SourceFile,
  symbols: ParsedSymbol[],
  frameworks: FrameworkEntry[],
): Promise<Site[]> {
  const isCued = (text: string) => frameworks.some((framework) => cuesIn(text, framework).length > 0);
  const text = withoutIdleTests(file.text, symbols, isCued);
  const dialect = (await file.language.loadHttp?.())?.dialect;
  if (!dialect || !(frameworks.some(({ variable }) => variable) || isCued(text))) return [];

  return withSyntaxTree(file.language, text, (root) => {
    const reader = new FileReader(file.path, root, dialect);
    return frameworks.flatMap((entry): Site[] => {
      const { name: framework, variable } = entry;
      if (variable) return [{ framework, line: 1, expression: reader.last(reader.scopes.module, variable) }];
      return cuesIn(text, entry).flatMap((at) => {
        const name = root.descendantForIndex(at);
        const call = name?.type.endsWith("identifier") ? callAround(name, dialect) : null;
        if (!name || !call) return [];
        const on = annotatedBy(call, reader, dialect);
        return [{ framework, line: name.startPosition.row + 1, expression: reader.read(call), on }];
      });
    });
  });
}

/** What the file's names hold. It is read only once another file's site leads here. */
export async function readDefinitions({ path, text, language }: SourceFile): Promise<Fields> {
  const dialect = (await language.loadHttp?.())?.dialect;
  return dialect ? withSyntaxTree(language, text, (root) => new FileReader(path, root, dialect).definitions()) : {};
}

/** The offset of the last letter of each name that is cued. */
function cuesIn(text: string, { sites, routers }: FrameworkEntry): number[] {
  const names = routers ? [...new Set(Array.from(text.matchAll(routers), ([, name]) => name))] : [];
  const handing = new RegExp(String.raw`\w(?=\((?:[^()\n]*,\s*)?(?:${names.join("|")})(?:[,)]|\.Group\())`, "g");
  const matches = [...(sites ? text.matchAll(sites) : []), ...(names.length > 0 ? text.matchAll(handing) : [])];
  return [...new Set(matches.map((match) => match.index + match[0].length - 1))];
}

/** Nothing uses a test, so one without a cue need not be parsed a second time. Lines keep their numbers. */
function withoutIdleTests(text: string, symbols: ParsedSymbol[], isCued: (text: string) => boolean): string {
  const tests = symbols.filter(({ signature }) => /^(async )?def test|^class \w*Test/.test(signature));
  if (tests.length === 0) return text;
  const lines = text.split("\n");
  for (const { startLine, endLine } of tests) {
    if (!isCued(lines.slice(startLine - 1, endLine).join("\n"))) lines.fill("", startLine - 1, endLine);
  }
  return lines.join("\n");
}

/** A callee's name lies at most a member access and its type arguments below the call. */
function callAround(node: Node, dialect: Dialect, levels = 4): Node | null {
  const { parent } = node;
  if (!parent || levels === 0) return null;
  return dialect.calls.includes(parent.type) ? parent : callAround(parent, dialect, levels - 1);
}

function annotatedBy(call: Node, reader: FileReader, dialect: Dialect): Site["on"] {
  const definition = dialect.annotated?.(call);
  if (!definition || !dialect.functions.includes(definition.type)) return undefined;
  const declarationOf = (node: Node): Declaration => ({
    name: field(node, "name")?.text ?? "",
    annotations: reader.readAll(dialect.annotations?.(node) ?? []).filter((each) => each.kind === "call"),
  });
  const owner = reader.scopes.classAt(definition.startIndex);
  return {
    ...declarationOf(definition),
    callable: reader.callable(definition),
    owner: owner && declarationOf(owner.node),
  };
}
