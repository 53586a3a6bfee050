/** The fixed instructions of each kind of step. They never vary, so that a server's prompt cache holds. */
export const INSTRUCTIONS = {
  rewrite: `You work on a large repository, one piece of code at a time. You are given a task and the piece most likely to need the change.

Reply with that piece, corrected, in one code fence.
- Write all of it. Never shorten it with "..." or a comment.
- Change only what the task needs, and fix the cause, not the test.
- New imports and helper functions go in the same fence.
- If nothing in this piece needs to change, reply only ELSEWHERE, then the name of the function that does, if you can tell.`,

  choose: `You are given a task and numbered pieces of code from a large repository.

Reply with the numbers of the pieces that must change to do the task, the likeliest first, at most three. Write nothing else.`,
};

export const ELSEWHERE = /^\W*ELSEWHERE\b\W*([\w./:$-]*\w)?/;

export interface RewriteFacts {
  task: string;
  failure?: { test: string; code: string; message: string; frames: string[] };
  neighbours: string[];
  path: string;
  language: string;
  name: string;
  code: string;
  /** The code is only some of the symbol's lines. */
  isRegion: boolean;
}

export function rewritePrompt(facts: RewriteFacts): string {
  const { task, failure, neighbours, path, language, name, code, isRegion } = facts;
  return paragraphs(
    `Task: ${task}`,
    failure && `This test fails: ${failure.test}`,
    failure?.code && fenced(failure.code, language),
    failure && ["It fails with:", failure.message, ...failure.frames].join("\n"),
    neighbours.length > 0 && `Defined nearby, for reference:\n${neighbours.join("\n")}`,
    `${isRegion ? `Some lines of ${name}` : name}, in ${path}:\n${fenced(code, language)}`,
    isRegion
      ? "Write what should replace exactly these lines, with their indentation."
      : `Write the corrected ${name}.`,
  );
}

export function choicePrompt(task: string, choices: { label: string; code: string }[]): string {
  const listed = choices.map(({ label, code }, at) => `${at + 1}. ${label}\n${code}`);
  return paragraphs(`Task: ${task}`, ...listed, "Which must change?");
}

export function mendPrompt(reason: string): string {
  return paragraphs(`That edit was taken back, because ${reason}`, "Write the whole piece again, with that put right.");
}

/** For a step that starts clean, and so has not seen the edit that it is to mend. */
export function mendAfreshPrompt(first: string, reason: string): string {
  return paragraphs(first, `An earlier edit was taken back, because ${reason}`);
}

/** What stands above the code in line repair. The model reads it all as one source file. */
export function linePreamble(comment: string, path: string, neighbours: string[]): string {
  return `${[path, ...neighbours].map((line) => `${comment} ${line}\n`).join("")}\n`;
}

function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function fenced(code: string, language: string): string {
  const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}
