import type { Failure } from "./report.js";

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
