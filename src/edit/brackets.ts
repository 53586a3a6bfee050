import { scanLines } from "./scan.js";

const CLOSER: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const BRACKET = /[()[\]{}]/g;
/** Brackets, `end`, and the words that an `end` closes. A trailing `if` in Ruby opens nothing, nor does `def f = 1`. */
const WITH_END: [name: RegExp, token: RegExp][] = [
  [
    /\.(rb|rake|gemspec)$/,
    /[()[\]{}]|(?<![.:@$])\b(?:end|begin|case|class|module|(?<!^(?:while|until|for) .*)do|def(?! [\w.?!]+(?:\(.*\))? = ))\b(?![:?!])|(?<=^|[=(;] ?)(?:if|unless|while|until|for)\b(?!:)/g,
  ],
  [/\.lua$/, /[()[\]{}]|\b(?:end|function|if|do)\b/g],
];

/** The line of the first bracket or block that is not closed as it was opened, if there is one. */
export function bracketErrors(path: string, lines: readonly string[]): number[] {
  const token = WITH_END.find(([name]) => name.test(path))?.[1] ?? BRACKET;
  const open: { closer: string; line: number }[] = [];
  for (const [index, code] of inOneBuild(scanLines(path, lines).map((line) => line.code)).entries()) {
    for (const found of code.match(token) ?? []) {
      if (!/^([)\]}]|end)$/.test(found)) open.push({ closer: CLOSER[found] ?? "end", line: index + 1 });
      else if (open.at(-1)?.closer === found) open.pop();
      else return [open.at(-1)?.line ?? index + 1];
    }
  }
  return open.slice(-1).map(({ line }) => line);
}

/** Each branch of an `#if` may open the same bracket, and a macro may hold half of a pair. Only first branches count. */
function inOneBuild(codes: readonly string[]): string[] {
  const isLeftOut: boolean[] = [];
  let inDirective = false;
  return codes.map((code) => {
    const directive = /^#\s*([a-z]+)/.exec(code)?.[1];
    if (directive?.startsWith("if")) isLeftOut.push(/^#\s*if 0$/.test(code));
    else if (directive?.startsWith("el")) isLeftOut.splice(-1, 1, true);
    else if (directive === "endif") isLeftOut.pop();
    const isCode = !inDirective && directive === undefined;
    inDirective = !isCode && code.endsWith("\\");
    return isCode && !isLeftOut.includes(true) ? code : "";
  });
}
