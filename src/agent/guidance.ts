import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { firstLines } from "../context/clip.js";
import type { Graph } from "../graph/graph.js";
import { decode } from "../workspace/encoding.js";
import { readLines, readText } from "../workspace/files.js";

// What people have written for agents: rules in AGENTS.md, and skills.

export interface Skill {
  name: string;
  description: string;
  body: string;
  /** Holds the files that its text may refer to. */
  folder: string;
}

const SKILLS_FOLDER = ".agents/skills";
const FRONT_MATTER = /^---\r?\n(.*?)\r?\n---\r?\n?/s;
const aboutSchema = z.object({ description: z.string() });

/** As much as fits of the AGENTS.md nearest to a file; empty if there is none. */
export function houseRules(graph: Graph, near: string | undefined, budget: number): string {
  for (let folder = posix.dirname(near ?? ""); ; folder = posix.dirname(folder)) {
    const path = posix.join(folder, "AGENTS.md");
    if (graph.symbolsIn(path).length > 0) {
      const lines = readLines(graph.tree, path).filter((line) => line.trim() !== "");
      const shown = firstLines(lines, budget);
      return [`Rules from ${path}${shown.length < lines.length ? ", which has more" : ""}:`, ...shown].join("\n");
    }
    if (folder === ".") return "";
  }
}

/** The tree's skills, then those in the user's home that have other names. */
export function findSkills(graph: Graph): Skill[] {
  const own = graph.symbolsNamed("SKILL.md").flatMap(({ path, kind }) => {
    const folder = posix.dirname(path);
    return kind === "module" && posix.dirname(folder) === SKILLS_FOLDER
      ? readSkill(folder, readText(graph.tree, path))
      : [];
  });
  const home = join(homedir(), SKILLS_FOLDER);
  const personal = (orNothing(() => readdirSync(home).sort()) ?? []).flatMap((name) =>
    readSkill(
      join(home, name),
      orNothing(() => decode(readFileSync(join(home, name, "SKILL.md")))?.text),
    ),
  );
  return [...own, ...personal.filter(({ name }) => !own.some((skill) => skill.name === name))];
}

function readSkill(folder: string, text: string | undefined): Skill[] {
  if (text === undefined) return [];
  const [whole = "", matter = ""] = FRONT_MATTER.exec(text) ?? [];
  const description = aboutSchema.safeParse(orNothing(() => parse(matter, { logLevel: "error" }))).data?.description;
  // Descriptions often hold a colon, which is not valid YAML unquoted.
  const loosely = /^description: *(.*)/m.exec(matter)?.[1] ?? "";
  const name = folder.replace(/^.*[\\/]/, "");
  return [{ name, description: (description ?? loosely).trim(), body: text.slice(whole.length).trim(), folder }];
}

function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
