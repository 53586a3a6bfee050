import { declarationStart, scanLines } from "./scan.js";

/** What tells a function from its overloads: its parameters without their names and defaults, and a `const` after them. */
export function parameterTypes(path: string, name: string, lines: readonly string[]): string | undefined {
  const code = scanLines(path, lines.slice(declarationStart(path, lines)))
    .map((line) => line.code)
    .join(" ")
    .replace(/[-=]>/g, "→");
  const open = code.indexOf("(", Math.max(0, code.indexOf(name)));
  if (open < 0) return undefined;
  const parameters = [""];
  let depth = 0;
  for (let at = open + 1; at < code.length; at++) {
    const character = code.charAt(at);
    if (depth === 0 && character === ")") {
      return parameters.map(typeOf).join() + (/^\s*const\b/.test(code.slice(at + 1)) ? " const" : "");
    }
    if ("([{<".includes(character)) depth++;
    else if (")]}>".includes(character)) depth = Math.max(0, depth - 1);
    if (depth === 0 && character === ",") parameters.push("");
    else parameters[parameters.length - 1] += character;
  }
  return undefined;
}

function typeOf(parameter: string): string {
  const declared = parameter.replace(/=.*|@\w+(\(.*?\))?|^\s*\[.*?\]|\bfinal\b/g, "").trim();
  // The type follows the name and a colon, or else comes before the name.
  const type =
    /(?<!:):(?!:)(.*)/.exec(declared)?.[1] ?? declared.replace(/(?<=[\s*&>\].])(?<!const )[\w$]+(?=(\[\w*\])*$)/, "");
  return type.replace(/\s+/g, "");
}
