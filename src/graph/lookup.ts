import { isAbsolute } from "node:path";
import { KeyholeError } from "../errors.js";
import { treePath } from "../workspace/tree.js";
import type { Graph } from "./graph.js";
import { type CodeSymbol, symbolLabel } from "./symbol.js";

const MAX_LISTED = 10;

/**
 * The symbols that `path::Qualified.name`, a path or any shorter form names. Exact matches hide those by suffix.
 * A trailing `:LINE` picks one of several definitions with the same name.
 */
export function findSymbols(graph: Graph, written: string): CodeSymbol[] {
  const text = written
    .trim()
    .replace(/^`(.*)`$/, "$1")
    .replace(/^\.\//, "");
  const found = matches(graph, text);
  if (found.length > 0) return found;
  const respelt = withTreePath(graph, text);
  if (respelt !== text) return findSymbols(graph, respelt);
  const [, label, line] = /^(.+):(\d+)$/.exec(text) ?? [];
  if (label === undefined) return text.endsWith("()") ? matches(graph, text.slice(0, -2)) : [];
  return matches(graph, label).flatMap((symbol) => {
    const inner = symbol.kind === "module" ? graph.symbolAt(symbol.path, Number(line)) : symbol;
    return inner && inner.startLine <= Number(line) && Number(line) <= inner.endLine ? [inner] : [];
  });
}

/** An absolute path, or one with backslashes, as the tree spells it. */
function withTreePath({ tree }: Graph, text: string): string {
  const [path = "", ...rest] = text.split("::");
  const slashed = path.replaceAll("\\", "/");
  return [(isAbsolute(slashed) && treePath(tree, slashed)) || slashed, ...rest].join("::");
}

/** The one symbol that the text names. */
export function requireSymbol(graph: Graph, text: string): CodeSymbol {
  const found = findSymbols(graph, text);
  const [only] = found;
  if (only && found.length === 1) return only;
  if (only) throw new KeyholeError("input", `${text} is ambiguous. Name one of: ${listed(found)}.`);
  const similar = graph.symbolsNamed(text.trim().replace(/^.*(::|[./])/, ""));
  const advice = similar.length > 0 ? `Did you mean ${listed(similar)}?` : "Search for it to find its name.";
  throw new KeyholeError("input", `No symbol or file is named ${text}. ${advice}`);
}

function listed(symbols: CodeSymbol[]): string {
  const labels = symbols.map(symbolLabel);
  const shown = symbols.slice(0, MAX_LISTED).map((symbol) => {
    const label = symbolLabel(symbol);
    return labels.indexOf(label) === labels.lastIndexOf(label) ? label : `${label}:${symbol.startLine}`;
  });
  return shown.join(", ") + (symbols.length > MAX_LISTED ? ` and ${symbols.length - MAX_LISTED} more` : "");
}

function matches(graph: Graph, text: string): CodeSymbol[] {
  const split = text.indexOf("::");
  const modules = modulesAt(graph, split < 0 ? text : text.slice(0, split));
  if (split < 0 && modules.length > 0) return modules;
  if (modules.length === 0) return byName(graph, text.replaceAll("::", "."));
  const name = text.slice(split + 2);
  const symbols = modules.flatMap(({ path }) => graph.symbolsIn(path).slice(1));
  const found = named(symbols, name);
  return found.length > 0 ? found : named(symbols, name.replaceAll("::", "."));
}

function modulesAt(graph: Graph, path: string): CodeSymbol[] {
  const modules = graph.symbolsNamed(path.slice(path.lastIndexOf("/") + 1)).filter(({ kind }) => kind === "module");
  return exactOrSuffix(modules, path, "/");
}

const named = (symbols: CodeSymbol[], name: string) => exactOrSuffix(symbols, name, ".");

function byName(graph: Graph, name: string): CodeSymbol[] {
  // A section's or a test's name may hold dots of its own.
  const lastNames = new Set([name.slice(name.lastIndexOf(".") + 1), name]);
  const all = [...lastNames]
    .flatMap((lastName) => graph.symbolsNamed(lastName))
    .filter(({ kind }) => kind !== "module");
  const code = all.filter(({ kind }) => kind !== "section");
  const tiers = [
    named(
      code.filter((symbol) => !isTitled(symbol)),
      name,
    ),
    named(code, name),
    code.filter((symbol) => `.${dottedName(symbol)}`.endsWith(`.${name}`)),
    named(all, name),
  ];
  return tiers.find((tier) => tier.length > 0) ?? [];
}

/** A test or a suite that has a title for its name, which is often the name of the code that it tests. */
const isTitled = ({ signature }: CodeSymbol) => /^[\w.]+[( ]\s*["'`]/.test(signature);

/** As an import would spell it: `django.db.models.query.QuerySet`. */
function dottedName({ path, name }: CodeSymbol): string {
  return `${path.replace(/(\/(__init__|index))?\.\w+$/, "").replaceAll("/", ".")}.${name}`;
}

function exactOrSuffix(symbols: CodeSymbol[], name: string, separator: string): CodeSymbol[] {
  const exact = symbols.filter((symbol) => symbol.name === name);
  return exact.length > 0 ? exact : symbols.filter((symbol) => symbol.name.endsWith(separator + name));
}
