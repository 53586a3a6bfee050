import type { FixedPrompt } from "../context/window.js";
import { paragraphs } from "../context/wording.js";
import { cautiousTokens } from "../model/estimate.js";
import type { Settings } from "../settings/schema.js";
import { definitionsOf } from "../tools/table.js";
import type { Session, Setup } from "./session.js";

const ROLE = "You are a coding agent at the root of the user's repository.";
const NATIVE = "Use the tools. To finish or answer, reply with no call.";
const TEXT =
  "Reply with up to four actions, each on its own line, and stop. Their results come next. A SYMBOL is path::Name.";
const DONE = "done SUMMARY - when finished, or with your answer";
const ADVICE =
  "Read code before you edit it. Prove a fix or a feature with a test that fails without it, and never weaken a test. Keep scratch files in /tmp.";

/** Below this window, the advice would cost more room than it is worth. */
const ROOMY = 6000;

/** The tokens that the instructions and the tools' definitions may take: 450 of 4,096, and about 600 of 8,192. */
const fixedBudget = (window: number) => Math.max(450, window * 0.075);

export function fixedPrompt({ tools, model: { window, supportsTools }, settings: { protocol } }: Session): FixedPrompt {
  const advice = window >= ROOMY && ADVICE;
  if (protocol === "text" || (protocol === "auto" && !supportsTools)) {
    const usages = tools.flatMap(({ verbs }) => Object.values(verbs).flatMap(({ usage }) => usage ?? []));
    return { system: paragraphs(`${ROLE} ${TEXT}`, [...usages, DONE].join("\n"), advice) };
  }
  const system = paragraphs(`${ROLE} ${NATIVE}`, advice);
  return { system, tools: definitionsOf(tools, fixedBudget(window) - cautiousTokens(system)) };
}

/** What the user has said of the proof, by naming a route. */
const GUIDANCE: Record<Settings["route"], string> = {
  auto: "",
  fix: "Find the bug and fix its cause. If no test shows it, add one that fails for that reason. Leave existing tests alone.",
  feature: "Build it, and add a test of it.",
  refactor: "Restructure the code without changing what it does, and update every use.",
  tests: "Write tests that call the code and pass. Change only test files.",
  explain: "For this message, nothing can be changed. Answer from the code, and cite each place as path::Name.",
};

export function guidanceFor({ settings, bounds: { scope }, memory: { tree } }: Setup): string {
  const servers = Object.keys(settings.mcpServers).join(", ");
  const place = scope ? `Change only files in ${scope}/.` : tree.here && `The user is working in ${tree.here}/.`;
  return paragraphs(GUIDANCE[settings.route], place, servers && `\`mcp\` lists and calls the tools of: ${servers}.`);
}

export const HELPER_GUIDANCE = "Answer from the code, in three sentences at most, and cite each place as path::Name.";

export const SLIPS = {
  cutOff: "Your reply was cut off, so nothing was done. Think less, or make a smaller edit.",
  interrupted: "The user interrupted that reply, so nothing in it was done.",
  empty: "Your reply was empty. Make a call, or give your answer.",
  malformed: (why: string) => `Your call could not be read: ${why}\nMake it again.`,
};

export const STALL_HINT =
  "You are repeating calls, and their results do not change. Do something else, or end your turn and say what blocks you.";
export const REPAIR_OFFER = "You can also call `repair`, which searches for a small fix to the failing tests.";
export const LAST_STEP = "One step is left. Give your answer now.";

export const HANDOFF_PROMPT =
  "Your earlier steps are about to be cleared. Use no action or tool. List what you have learned and will need, one fact a line, each with its path::Name. End with a line that starts `next:`.";
