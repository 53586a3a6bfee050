import type { Source } from "./source.js";

const RULE = /^[^\s#=:][^=:]*::?(?![:=])|^ +[^\s=:]+:( |$)/;
const CONDITIONAL = /^\s*(ifn?eq|ifn?def|else|endif)\b|^\s*(#|$)/;
/** What may be indented with spaces, as inside a conditional, and is no command. */
const STATEMENT =
  /^\s*((export|override) +)?[\w.$()-]+( *[:+?!]+=| +=|=\S*$)|^\s*([-s]?include|define|export|unexport|vpath) |^\s*\$\((info|warning|error|eval|foreach)\b/;

export function isMakefile(path: string): boolean {
  return /(^|\/)(gnu)?makefile(\.(am|in))?$|\.(mk|mak)$/i.test(path);
}

/** The indexes of the commands that start with spaces. `make` wants a tab. */
export function spacedRecipes(lines: readonly string[]): number[] {
  if (lines.some((line) => line.startsWith(".RECIPEPREFIX"))) return [];
  const spaced: number[] = [];
  let [inRule, inDefine] = [false, false];
  for (const [index, line] of lines.entries()) {
    if (/^ *(define|endef)\b/.test(line)) [inRule, inDefine] = [false, line.includes("define")];
    if (inDefine || lines[index - 1]?.endsWith("\\") || line.startsWith("\t") || CONDITIONAL.test(line)) continue;
    const isStatement = STATEMENT.test(line);
    if (inRule && line.startsWith(" ") && !isStatement && !RULE.test(line)) spaced.push(index);
    else inRule = !isStatement && RULE.test(line);
  }
  return spaced;
}

/** With a tab before each command that the old lines did not have. */
export function withRecipeTabs(source: Source, old: readonly string[]): Source {
  const [known, spaced] = [new Set(old), new Set(spacedRecipes(source.lines))];
  const lines = source.lines.map((line, index) =>
    spaced.has(index) && !known.has(line) ? `\t${line.trimStart()}` : line,
  );
  return spaced.size === 0 ? source : { ...source, lines };
}
