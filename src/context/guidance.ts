import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { decode } from "../workspace/encoding.js";
import { readLines, readText } from "../workspace/files.js";
import { allowPath } from "../workspace/policy.js";
import type { Tree } from "../workspace/tree.js";
import { clip, firstLines, fitting, oneLine } from "./clip.js";
import { paragraphs } from "./wording.js";

// What people have written for agents: rules in AGENTS.md, and skills.

export interface Skill {
  name: string;
  description: string;
  body: string;
  /** Holds the files that its text may refer to. */
  folder: string;
}

const SKILLS_FOLDER = ".agents/skills";
/** In each folder, the first of these that exists. */
const RULE_FILES = ["AGENTS.md", "CLAUDE.md"];
const OFFER_TOKENS = 50;
const OFFERS_SHARE = 0.35;
const FRONT_MATTER = /^---\r?\n(.*?)\r?\n---\r?\n?/s;
const aboutSchema = z.object({ description: z.string() });

/** The rules that hold for these files: the root's AGENTS.md, then each on the way down to them. */
export function houseRules(tree: Tree, near: readonly string[], budget: number): string {
  const folders = near.flatMap((path) => path.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/")));
  const files = [...new Set(["", ...folders])].flatMap((folder) => {
    const path = RULE_FILES.map((name) => posix.join(folder, name)).find((one) => readText(tree, one));
    return path ? { path, lines: readLines(tree, path).filter((line) => line.trim() !== "") } : [];
  });
  const shown = files.map(({ path, lines }) => {
    const first = firstLines(lines, budget / files.length);
    return [`Rules from ${path}${first.length < lines.length ? ", which has more" : ""}:`, ...first].join("\n");
  });
  return paragraphs(...shown);
}

/** The skills that were loaded, unless `inView` holds them, and a line for each of the others. */
export function showSkills(tree: Tree, wanted: readonly string[], budget: number, inView: string): string {
  const skills = findSkills(tree);
  const loaded = skills.filter(({ name, body }) => wanted.includes(name) && !inView.includes(body));
  const bodies = loaded.map(
    ({ name, body }) => `Skill ${name}:\n${clip(body, (budget * (1 - OFFERS_SHARE)) / loaded.length)}`,
  );
  const offers = skills.flatMap(({ name, description }) =>
    wanted.includes(name) ? [] : `skill ${name} - ${oneLine(description, OFFER_TOKENS)}`,
  );
  const shown = fitting(offers, budget * OFFERS_SHARE);
  return paragraphs(...bodies, shown.length > 0 && `Load one of these first if it fits the task:\n${shown.join("\n")}`);
}

/** The tree's skills, then those in the user's home that have other names. */
export function findSkills(tree: Tree): Skill[] {
  const own = (orNothing(() => readdirSync(join(tree.root, SKILLS_FOLDER)).sort()) ?? []).flatMap((name) => {
    const folder = `${SKILLS_FOLDER}/${name}`;
    return readSkill(
      folder,
      orNothing(() => readText(tree, allowPath(tree, `${folder}/SKILL.md`))),
    );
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
