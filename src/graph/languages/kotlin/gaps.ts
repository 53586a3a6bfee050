import { blank } from "../language.js";

const FUNCTIONAL = /\bfun(?= interface\b)/g;
/** It ends a class at a line break before the `constructor` keyword and its modifiers, but not at one before `(`. */
const CONSTRUCTOR_BELOW =
  /(\bclass \w+(?:<[^\n]{1,200}>)?)(\r?\n(?:\s|\/\/.*\r?\n|\/\*(?:(?!\*\/)[\s\S]){0,2000}\*\/|@[\w.]+\b(?:\([^()]{0,200}\))?|(?:actual|internal|private|protected|public)\b){0,200}constructor)(?=\s*\()/g;
/** At the top of a file, it takes `@A private fun f() {}` and `@A(x) fun f() {}` for calls of an infix `fun`. */
const ANNOTATED_FUNCTION = /^(?:@[\w.]+(?:\((?:[^()]|\([^()]{0,200}\)){0,500}\))?\s+){1,20}(?:[a-z]+ ){0,5}(?=fun )/gm;
/** In `class A : B by b {`, the grammar takes the body for a lambda. */
const DELEGATE = /\bby [\w.]+(\(\))?(?= \{)(?<=(?:\b(?:class|object)\b|^[ \t]*\))[^\n{]{0,200}:[^\n={]{1,200})/gm;
/** In `class A { fun f() = 1 }`, it wants the member to end with a line break or a semicolon. */
const ONE_LINE_BODY = / \}(?=\)?\r?$)(?<=\b(?:class|object|interface)\b[^\n{]{0,200}\{ [^\n]{0,200}[^\s;] \})/gm;

/** Respells sound Kotlin that the grammar cannot read. */
export function withoutGrammarGaps(text: string): string {
  return text
    .replace(FUNCTIONAL, blank)
    .replace(CONSTRUCTOR_BELOW, (_, header, below) => header + blank(below))
    .replace(ANNOTATED_FUNCTION, (head) => head.replace(/^(@[\w.]+)|./gm, (_, annotation) => annotation ?? " "))
    .replace(DELEGATE, blank)
    .replace(ONE_LINE_BODY, ";}");
}
