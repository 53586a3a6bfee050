import { type ParsedSymbol, symbolLabel } from "../graph/symbol.js";
import { contains, type Definition, isCallable, lastName, parentName } from "./definitions.js";
import { isStub } from "./omissions.js";
import { parameterTypes } from "./parameters.js";
import { Refusal } from "./proposal.js";
import { declarationStart, isPython } from "./scan.js";
import { groupBy, linesOf } from "./source.js";

/** A definition in a fence, and the symbol that it rewrites. One with no symbol is new. */
export interface Pair {
  definition: Definition;
  symbol: ParsedSymbol | undefined;
  /** The class that the fence showed it in. */
  owner: ParsedSymbol | undefined;
}

export interface FileView {
  path: string;
  lines: readonly string[];
  symbols: readonly ParsedSymbol[];
  target: ParsedSymbol | undefined;
  /** The target was named by a name that several overloads share, and is just the first of them. */
  isTargetLoose: boolean;
  opened: readonly string[];
  byLastName: ReadonlyMap<string, readonly ParsedSymbol[]>;
  byParentName: ReadonlyMap<string, readonly ParsedSymbol[]>;
  locals: ReadonlySet<ParsedSymbol>;
}

export function named({ byLastName }: FileView, name: string): ParsedSymbol[] {
  return byLastName.get(lastName(name))?.filter((symbol) => symbol.name === name) ?? [];
}

/** In the fence's order. A class that only wraps some of its members is opened, and they are paired instead. */
export function pairDefinitions(file: FileView, definitions: readonly Definition[], owner?: ParsedSymbol): Pair[] {
  const { target, symbols } = file;
  const namesakes = groupBy(definitions, ({ name }) => name);
  const showsTarget = definitions.some(({ members }) => members.some((member) => member.name === target?.name));
  const targetOwner = target && !owner ? symbols.findLast((outer) => contains(outer, target)) : undefined;
  return definitions.flatMap((definition): Pair[] => {
    const candidates = owner
      ? named(file, `${owner.name}.${lastName(definition.name)}`)
      : candidatesFor(file, definition, showsTarget);
    const symbol = choose(file, definition, namesakes.get(definition.name) ?? [], candidates);
    if (symbol) {
      return isWrapper(file, definition, symbol)
        ? pairDefinitions(file, definition.members, symbol)
        : [{ definition, symbol, owner }];
    }
    // A model that was shown a method alone makes up a name for its class.
    const holdsTarget = target && definition.members.some((member) => lastName(member.name) === lastName(target.name));
    if (!targetOwner || !holdsTarget) return [{ definition, symbol, owner }];
    const isShown = definitions.some((other) => lastName(other.name) === lastName(targetOwner.name));
    const namesTarget = definitions.some((other) => lastName(other.name) === lastName(target.name));
    if (!isShown && !namesTarget) return pairDefinitions(file, definition.members, targetOwner);
    return [{ definition, symbol, owner }];
  });
}

/** The symbols that a name may mean: at or beside the target, else anywhere in the file. */
function candidatesFor(file: FileView, definition: Definition, showsTargetElsewhere: boolean): ParsedSymbol[] {
  const { name } = definition;
  const { target, locals } = file;
  const endsSo = file.byLastName.get(lastName(name))?.filter((symbol) => symbol.name.endsWith(`.${name}`)) ?? [];
  const isTarget = target && (target.name === name || (endsSo.includes(target) && !showsTargetElsewhere));
  const beside = target
    ? [target.name, parentName(target.name)].flatMap((outer) => named(file, `${outer}.${name}`))
    : [];
  const choices = [
    isTarget ? named(file, target.name) : [],
    isWrittenAsMember(definition) ? beside : [],
    isWrittenAsMember(definition) && endsSo.length > 0 ? [] : named(file, name),
    beside.filter((symbol) => !locals.has(symbol)),
    target && isCallable(definition)
      ? []
      : endsSo.filter((symbol) => !locals.has(symbol) && symbol.kind !== "constant"),
  ];
  return choices.find((choice) => choice.length > 0) ?? [];
}

export function isWrittenAsMember({ isMember, lines, signature }: Definition): boolean {
  return isMember || /\(\s*(&(mut )?)?(self|cls)\b/.test(signature) || /^\s*@staticmethod\b/.test(lines[0] ?? "");
}

/** Overloads, and a property's getter and setter, share a name. */
function choose(file: FileView, definition: Definition, namesakes: readonly Definition[], candidates: ParsedSymbol[]) {
  if (candidates.length <= 1) return candidates[0];
  const squeeze = (text: string) => text.replace(/\s+/g, "");
  const lead = (lines: readonly string[]) => squeeze(lines.slice(0, declarationStart(file.path, lines)).join(""));
  const sameSignature = candidates.filter((symbol) => squeeze(symbol.signature) === squeeze(definition.signature));
  const sameLead = candidates.filter((symbol) => lead(linesOf(file.lines, symbol)) === lead(definition.lines));
  const typesOf = (lines: readonly string[]) => parameterTypes(file.path, lastName(definition.name), lines);
  const types = typesOf(definition.lines);
  const sameTypes = candidates.filter(
    (symbol) => types !== undefined && typesOf(linesOf(file.lines, symbol)) === types,
  );
  const shareName = candidates.every((symbol) => symbol.name === candidates[0]?.name);
  const position = namesakes.length === candidates.length ? namesakes.indexOf(definition) : -1;
  const choices = shareName
    ? [
        sameSignature,
        sameTypes,
        candidates.filter((_, index) => index === position),
        // Overloads often share an attribute, which then says nothing. A getter and its setter differ in one.
        lead(definition.lines) === "" || !isPython(file.path) ? [] : sameLead,
        file.isTargetLoose ? [] : candidates.filter((symbol) => symbol === file.target),
      ]
    : [candidates.filter((symbol) => file.opened.includes(symbolLabel(symbol)))];
  const [chosen] = choices.find((choice) => choice.length === 1) ?? [];
  if (chosen) return chosen;
  const places = candidates.slice(0, 4).map((symbol) => `${symbol.name} at line ${symbol.startLine}`);
  throw new Refusal(
    "ambiguous",
    `${definition.name} could be ${places.join(" or ")} in ${file.path}. Say which, as NAME:LINE.`,
  );
}

function isWrapper({ path, byParentName, target }: FileView, definition: Definition, symbol: ParsedSymbol): boolean {
  if (symbol === target || definition.members.length === 0) return false;
  if (target) return contains(symbol, target);
  const written = definition.members.filter((member) => !isCallable(member) || !isStub(path, member.lines));
  const names = groupBy(written, (member) => lastName(member.name));
  const members = groupBy(byParentName.get(symbol.name) ?? [], (member) => lastName(member.name));
  return [...members].some(([name, overloads]) => (names.get(name)?.length ?? 0) < overloads.length);
}
