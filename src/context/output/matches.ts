import { type Source, symbolAt } from "../source.js";

/** A line that a search found, or one of those around it. */
export interface Match {
  path: string;
  /** 0 if it is not known. */
  line: number;
  text: string;
}

/** Matches under their file and their symbol, each of which is named once. */
export function showMatches(matches: readonly Match[], sources: ReadonlyMap<string, Source>): string[] {
  let [file, owner] = ["", ""];
  return matches.flatMap(({ path, line, text }) => {
    const source = sources.get(path);
    const symbol = source && symbolAt(source, line);
    // A line that holds the symbol's own name says where it is.
    const name = symbol && symbol.kind !== "section" ? symbol.name : "";
    const isNamed = name === "" || (path === file && name === owner) || text.includes(name.replace(/^.*\./, ""));
    // A member of the class that was named last needs only its own name.
    const shortName =
      path === file && name.split(".", 1)[0] === owner.split(".", 1)[0] ? name.replace(/^[^.]*(?=\.)/, "") : name;
    const heading = path === file ? [] : [`## ${path}`];
    [file, owner] = [path, name];
    return [...heading, line === 0 ? text.trim() : `${line}${isNamed ? "" : ` in ${shortName}`}: ${text.trim()}`];
  });
}

const PRINTED = /^(?:([^\s:]+?\.\w+)[:-])?(\d+)[:-](.*)$|^([^\s:]*\/[^\s:]+\.\w+):(.*)$/;

/** The matches in what `grep -n` or the like printed, if that is all it is. `path` is "" where only one file was searched. */
export function matchesIn(lines: readonly string[]): Match[] | undefined {
  const found = lines.filter((line) => line !== "--" && line !== "").map((line) => PRINTED.exec(line));
  if (found.length === 0 || found.includes(null)) return undefined;
  return found.map((match) => ({
    path: match?.[1] ?? match?.[4] ?? "",
    line: Number(match?.[2] ?? 0),
    text: match?.[3] ?? match?.[5] ?? "",
  }));
}
