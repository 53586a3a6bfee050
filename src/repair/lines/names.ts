import type { Line } from "../../context/excerpt.js";
import type { Failure } from "../../verify/report.js";
import type { Doubt } from "./doubts.js";

// The names that failures complain of.

/** How Python, JavaScript, TypeScript, Go, Rust and Ruby say that a name has no value. */
const UNDEFINED = [
  /name '(\w+)' is not defined/,
  /(?:local|free) variable '(\w+)'/,
  /\b([\w$]+) is not defined/,
  /Cannot find name '([\w$]+)'/,
  /undefined: (\w+)/,
  /cannot find value `(\w+)`/,
  /undefined local variable or method [`'](\w+)'/,
];
const QUOTED = /['"`]([\w$]+)['"`]|operand type\(s\) for (\S+):/g;

/** Only the start of a message is its complaint; the rest is data. */
const complaintOf = ({ message }: Failure) => message.split("\n", 3).join("\n").slice(0, 400);

export function undefinedNames(failures: readonly Failure[]): string[] {
  const names = failures
    .map(complaintOf)
    .flatMap((text) => UNDEFINED.flatMap((pattern) => pattern.exec(text)?.[1] ?? []));
  return [...new Set(names)];
}

/** The names and operators that the failures single out. */
export function blamedWords(failures: readonly Failure[]): Set<string> {
  const quoted = failures.flatMap((failure) => [...complaintOf(failure).matchAll(QUOTED)]);
  return new Set([...quoted.map(([, name, operator]) => name ?? operator ?? ""), ...undefinedNames(failures)]);
}

/** How many places above its first use to try a definition in. */
const PLACES = 4;
const NEAREST_CHANCE = 0.1;
const KEYWORDS: [files: RegExp, keyword: string][] = [
  [/\.[cm]?[jt]sx?$/, "const "],
  [/\.rs$/, "let "],
];

/**
 * Has the model finish a line that begins with a name which a failure calls undefined. Reading from the top, it has
 * not yet seen the use, and so would never doubt that such a line is missing.
 */
export function missingDefinitions(path: string, lines: readonly Line[], name: string): Doubt[] {
  const use = lines.findIndex(({ text }) => text.split(/[^\w$.]+/).some((word) => word.split(".")[0] === name));
  const keyword = KEYWORDS.find(([files]) => files.test(path))?.[1] ?? "";
  const places: Doubt[] = [];
  for (let at = use, depth = Infinity; at > 0 && places.length < PLACES; at--) {
    const { number, text } = lines[at] as Line;
    const indent = text.search(/\S/);
    if (number === undefined || indent < 0 || indent > depth) continue;
    depth = indent;
    // A token takes the space before it along.
    const column = text[indent - 1] === " " ? indent - 1 : indent;
    places.push({
      way: "insert",
      offset: lines.slice(0, at).reduce((sum, line) => sum + line.text.length + 1, column),
      actual: "",
      alternative: text.slice(column, indent) + keyword + name,
      chance: NEAREST_CHANCE / (places.length + 1),
    });
  }
  return places;
}
