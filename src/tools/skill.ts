import { z } from "zod";
import { findSkills } from "../context/guidance.js";
import { KeyholeError } from "../errors.js";
import { someOf } from "../lists.js";
import { defineTool } from "./tool.js";

export const skill = defineTool({
  name: "skill",
  description: "Load a skill",
  schema: z.object({ name: z.string().min(1) }),
  effect: "looks",
  // The prompt lists the skills that there are, each with this verb.
  verbs: { skill: { takes: /^\S+$/, read: (name) => ({ name }) } },
  action: ({ name }) => ["skill", name],

  run({ name }, { graph }) {
    const skills = findSkills(graph.tree);
    const found = skills.find((one) => one.name === name);
    if (found) return { text: `${found.body}\n(Its files are in ${found.folder}.)`, skill: name };
    const names = skills.map((one) => one.name);
    throw new KeyholeError("input", `There is no such skill. The skills are: ${someOf(names, 10) || "none"}.`);
  },
});
