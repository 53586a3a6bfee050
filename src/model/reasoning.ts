const TAGS = [
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["<reasoning>", "</reasoning>"],
  ["<seed:think>", "</seed:think>"],
  ["[THINK]", "[/THINK]"],
  ["<|channel|>analysis<|message|>", "<|channel|>final<|message|>"],
] as const;

const MARKS = [...TAGS.flat(), "```", "~~~"];

export interface Answer {
  /** The text outside reasoning. */
  text: string;
  reasoned: boolean;
}

/**
 * Takes reasoning out of a reply. A tag counts only at the start of a line and outside a code fence, so that code
 * which mentions one survives. While the reply is `partial`, a last line that may yet become a tag is held back.
 */
export function withoutReasoning(reply: string, partial: boolean): Answer {
  let text = "";
  let reasoned = false;
  let fence: string | undefined;
  let rest = reply;
  while (rest !== "") {
    const line = rest.slice(0, rest.indexOf("\n") + 1 || undefined);
    const start = line.trimStart();
    if (fence === undefined) {
      const closer = TAGS.find(([open]) => start.startsWith(open))?.[1];
      // A template may open the tag itself, and then all that came before its end was reasoning.
      const orphan = reasoned ? undefined : TAGS.find(([, close]) => start.startsWith(close))?.[1];
      const end = closer ?? orphan;
      if (end !== undefined) {
        reasoned = true;
        if (orphan !== undefined || text.trim() === "") text = "";
        const at = rest.indexOf(end);
        rest = at < 0 ? "" : rest.slice(at + end.length).replace(/^\s*\n|^ (?=\S)/, "");
        continue;
      }
      if (partial && line === rest && MARKS.some((mark) => mark.startsWith(start))) break;
    }
    const mark = /^(`{3,}|~{3,})(?!.*`)/.exec(start)?.[1];
    if (fence === undefined) fence = mark;
    else if (mark?.startsWith(fence) && start.trim() === mark) fence = undefined;
    text += line;
    rest = rest.slice(line.length);
  }
  return { text: partial && text.trim() === "" ? "" : text, reasoned };
}
