import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { estimateTokens } from "../model/estimate.js";
import { redact } from "../secrets.js";
import { configFolder } from "../settings/folders.js";
import { decode } from "../workspace/encoding.js";
import { readText } from "../workspace/files.js";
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

/**
 * The rules that hold for these files: the user's own, the root's, then each on the way down to the files and to the
 * user's folder. Those that `inView` holds are left out.
 */
export function houseRules(tree: Tree, near: readonly string[], budget: number, inView = ""): string {
  const files = ruleFiles(tree, near).filter(({ path }) => !inView.includes(`Rules from ${path}`));
  const shown = new Map<string, string>();
  let room = budget;
  // Shortest first, so that what one leaves of its share goes to the longer ones.
  for (const [at, { path, text }] of files.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
    const first = firstLines(lines, room / (files.length - at));
    const heading = `Rules from ${path}${first.length < lines.length ? ", which has more" : ""}:`;
    shown.set(path, [heading, ...first].join("\n"));
    room -= estimateTokens(first.join("\n"));
  }
  return paragraphs(...files.map(({ path }) => shown.get(path)));
}

function ruleFiles(tree: Tree, near: readonly string[]): { path: string; text: string }[] {
  const folders = [`${tree.here ?? ""}/`, ...near].flatMap((path) =>
    path.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/")),
  );
  const ofTree = [...new Set(folders)].flatMap((folder) =>
    RULE_FILES.map((name) => posix.join(folder, name))
      .flatMap((path) => {
        // One of the two names is often a link to the other, or to a file elsewhere in the tree.
        const real = isLink(join(tree.root, path)) ? orNothing(() => allowPath(tree, path)) : path;
        const text = real && readText(tree, real);
        return text ? { path, text: redact(text) } : [];
      })
      .slice(0, 1),
  );
  const own = readPersonal(join(configFolder(), "AGENTS.md"));
  return own ? [{ path: "the user", text: redact(own) }, ...ofTree] : ofTree;
}

const isLink = (file: string) => orNothing(() => lstatSync(file).isSymbolicLink());
const readPersonal = (file: string) => orNothing(() => decode(readFileSync(file))?.text);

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
    readSkill(join(home, name), readPersonal(join(home, name, "SKILL.md"))),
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
