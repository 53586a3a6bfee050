import type { ParsedSymbol } from "../graph/symbol.js";
import { commentStart, contains, type Definition, isCallable, lastName, parentName } from "./definitions.js";
import { indentOf, moveBlock } from "./indent.js";
import { checkPartCount } from "./limits.js";
import { isStub } from "./omissions.js";
import { type FileView, isWrittenAsMember, type Pair } from "./pairing.js";
import { statementsOf } from "./python-layout.js";
import { commentLines, isPython, scanLines } from "./scan.js";
import { linesOf, type Splice, wordsOf } from "./source.js";

// Where the new definitions in a fence go.

/** In these languages a method is called through `self` or `this`, so a helper called by its bare name is not one. */
const EXPLICIT_RECEIVER = /\.(py[iw]?|[cm]?[jt]sx?|rs|php)$/;
const EXAMPLE = /^(test|Test|main$|example|demo)/;
const EXAMPLE_REMARK = /^\W*(example|usage|example (usage|use)|usage example|for example)\W*$/i;

/** The new definitions that belong in the file. A variable or test that the rewrite does not use is only an example. */
export function wantedAdditions(file: FileView, pairs: readonly Pair[], rewritten: readonly Pair[]): Pair[] {
  const added = pairs.filter((pair) => !pair.symbol);
  checkPartCount(added.length, "new definitions");
  const inFile = wordsOf(file.lines);
  const hasTests = file.symbols.some((symbol) => /^test/i.test(lastName(symbol.name)));
  const isOffered = ({ definition }: Pair) =>
    definition.kind !== "constant" &&
    !EXAMPLE_REMARK.test(definition.comment[0] ?? "") &&
    (hasTests || !EXAMPLE.test(lastName(definition.name)));
  // What the file mentions without defining it, it imports or binds in some other way.
  const imported = importedNames(file);
  const isForeign = ({ definition, owner }: Pair) => {
    const name = lastName(definition.name);
    if (!inFile.has(name)) return false;
    if (!isCallable(definition)) return isBound(file, name);
    const isFree = !owner && !isWrittenAsMember(definition) && definition.kind === "function";
    return isStub(file.path, definition.lines) || (isFree && imported.has(name));
  };

  const wanted = new Set(added.filter((pair) => isOffered(pair) && !isForeign(pair)));
  const users = new Set([...rewritten, ...wanted]);
  for (const user of added.length > 0 ? users : []) {
    const words = wordsOf(user.definition.lines);
    for (const pair of added) {
      const name = lastName(pair.definition.name).replace("#", "");
      if (users.has(pair) || !words.has(name)) continue;
      if (!isBound({ ...file, lines: user.definition.lines }, name) && !isForeign(pair)) users.add(pair);
    }
  }
  return added.filter((pair) => users.has(pair));
}

/** A second definition of one of these would be an error, or would change what the rest of the file calls. */
function importedNames({ path, lines }: FileView): Set<string> {
  const imports = statementsOf(path, lines).filter(({ code, indent }) => !indent && /^(import|from|use) /.test(code));
  return wordsOf(imports.map(({ code }) => code.replace(/^from \S+|\w+(\.|::| as )/g, " ")));
}

function isBound({ path, lines }: FileView, name: string): boolean {
  return scanLines(path, lines).some(({ code }) => {
    const binding = /^(?:import|from|use)\b.*|^(?:async )?def .*|^[^=(.]*(?==[^=>])|^for .* in /.exec(code)?.[0] ?? "";
    return wordsOf([binding]).has(name);
  });
}

/** A member goes after `anchor` or the last of its class; anything else beside the outermost symbol around `anchor`. */
export function additionSplice(
  file: FileView,
  pair: Pair,
  anchor: ParsedSymbol,
  before: boolean,
  users: string,
): Splice {
  const { path, lines } = file;
  const { definition, owner } = pair;
  const membersOf = (name: string) => file.byParentName.get(name) ?? [];
  const isMethod = anchor.kind === "method";
  const className = owner?.name ?? (isMethod ? parentName(anchor.name) : anchor.name);
  const members = owner || isMember(file, definition, anchor, users) ? membersOf(className) : [];
  const isField = definition.kind === "constant";
  const sibling = isField ? members.find(isCallable) : members.includes(anchor) ? anchor : members.at(-1);
  const beside = sibling ?? outermost(file, owner ?? anchor);

  const near = linesOf(lines, beside);
  const written = [...definition.comment.filter((line) => !/\.\.\.|…/.test(line)), ...definition.lines];
  const block = moveBlock(written, indentOf(definition.lines[0]), indentOf(near[0]), { path, near, file: lines });
  const gap = isPython(path) && indentOf(near[0]) === "" ? ["", ""] : [""];
  if (sibling ? !isField : !before) return { start: beside.endLine, count: 0, lines: [...gap, ...block] };
  return { start: commentStart(commentLines(path, lines), beside.startLine - 1), count: 0, lines: [...block, ...gap] };
}

function isMember({ path }: FileView, definition: Definition, anchor: ParsedSymbol, users: string): boolean {
  if (isWrittenAsMember(definition)) return true;
  if (anchor.kind !== "method") return false;
  if (!EXPLICIT_RECEIVER.test(path)) return isCallable(definition) || /\.(java|cs)$/.test(path);
  return ["self.", "this.", "cls.", "Self::", "$this->"].some((receiver) => users.includes(receiver + definition.name));
}

/** A method may stand in a block that is no symbol, such as Rust's `impl`. */
function outermost({ path, lines, symbols }: FileView, inner: ParsedSymbol): ParsedSymbol {
  const outer = symbols.find((symbol) => contains(symbol, inner)) ?? inner;
  if (outer.kind !== "method" || indentOf(lines[outer.startLine - 1]) === "") return outer;
  const depths = scanLines(path, lines).map((line) => line.depth);
  const end = depths.indexOf(0, outer.endLine);
  return { ...outer, startLine: depths.lastIndexOf(0, outer.startLine - 1) + 1, endLine: end < 0 ? lines.length : end };
}
