import { type AutocompleteItem, fuzzyFilter } from "@mariozechner/pi-tui";
import { openSource } from "../../context/source.js";
import { type Graph, openGraph } from "../../graph/graph.js";
import { isTestPath } from "../../graph/test-paths.js";
import { listFiles } from "../../workspace/listing.js";
import { fromHere, type Tree } from "../../workspace/tree.js";
import { plain } from "../terminal.js";

const MOST_OFFERED = 30;
const LISTING_MS = 5000;
const LEAST_OF_A_NAME = 2;

/** Gives what could stand for a word that starts with `@`, or for a command. */
export function createCompleter(
  tree: Tree,
  commands: () => { name: string; summary: string }[],
  index: () => Promise<void>,
) {
  let listed: { at: number; files: string[] } | undefined;

  /** Each as the user would write it from their folder, with those in it first. */
  function files(): string[] {
    if (!listed || Date.now() - listed.at > LISTING_MS) {
      const prefix = tree.here ? `${tree.here}/` : "";
      const all = listFiles(tree).files;
      const near = all.flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : []));
      listed = { at: Date.now(), files: [...new Set([...near, ...all.filter((path) => !path.startsWith(prefix))])] };
    }
    return listed.files;
  }

  async function withGraph<Result>(work: (graph: Graph) => Result | Promise<Result>): Promise<Result | undefined> {
    const graph = openGraph(tree);
    try {
      return await work(graph);
    } catch {
      // A completion is no place to report on the index. The next run does.
      return undefined;
    } finally {
      graph.close();
    }
  }

  async function symbolsStarting(typed: string): Promise<string[]> {
    if (typed.length < LEAST_OF_A_NAME || typed.includes("/")) return [];
    await index();
    const owner = /^(.+)\./.exec(typed)?.[1];
    const names = await withGraph((graph) => [
      ...graph.namesStarting(typed, MOST_OFFERED),
      ...(owner ? graph.symbolsNamed(owner) : []).flatMap(({ path }) => graph.symbolsIn(path).map(({ name }) => name)),
    ]);
    return (names ?? []).filter((name) => name.startsWith(typed));
  }

  async function mentions(typed: string): Promise<string[]> {
    const [path = "", member] = typed.split("::");
    if (member === undefined) {
      const paths = fuzzyFilter(files(), typed, (file) => file).sort((a, b) => +isTestPath(a) - +isTestPath(b));
      const named = paths.filter((file) => file.includes(typed)).slice(0, MOST_OFFERED / 2);
      const isFile = (name: string) => paths.some((file) => file.endsWith(`/${name}`));
      const symbols = (await symbolsStarting(typed)).filter((name) => isOneWord(name) && !isFile(name));
      return [...named, ...symbols, ...paths];
    }
    const source = files().includes(path) ? await openSource(tree, fromHere(tree, path)) : undefined;
    const names = (source?.symbols.slice(1) ?? []).map(({ name }) => name).filter(isOneWord);
    return fuzzyFilter(names, member, (name) => name).map((name) => `${path}::${name}`);
  }

  return async (word: string): Promise<AutocompleteItem[]> => {
    if (word.startsWith("/")) {
      const fitting = commands().filter(({ name }) => `/${name}`.startsWith(word));
      return fitting.map(({ name, summary }) => ({
        value: `/${name}`,
        label: plain(`/${name}`),
        description: plain(summary),
      }));
    }
    const names = [...new Set(await mentions(word.slice(1)))]
      .slice(0, MOST_OFFERED)
      .filter((name) => plain(name) === name);
    return names.map((name) => ({ value: isOneWord(name) ? `@${name}` : `@"${name}"`, label: name }));
  };
}

/** A symbol whose name has a space is a test's title, which would get in the way of the function that it starts with. */
const isOneWord = (name: string) => !/\s/.test(name);
