import { KeyholeError } from "../../errors.js";
import type { Action } from "../action.js";
import { findSkills } from "../guidance.js";
import { someOf } from "../wording.js";

/** The brief lists the skills that there are, each with this verb. */
export const skill: Action = {
  purpose: "navigate",
  argument: /^\S+$/,
  perform({ run }, { argument }) {
    const skills = findSkills(run.graph);
    const found = skills.find(({ name }) => name === argument);
    if (found) return { text: `${found.body}\n(Its files are in ${found.folder}.)`, skills: [found.name] };
    throw new KeyholeError(
      "input",
      `There is no such skill. The skills are: ${
        someOf(
          skills.map(({ name }) => name),
          10,
        ) || "none"
      }.`,
    );
  },
};
