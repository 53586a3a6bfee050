const TAGS = [
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["<reasoning>", "</reasoning>"],
  ["<seed:think>", "</seed:think>"],
  ["[THINK]", "[/THINK]"],
  ["<|channel>thought", "<channel|>"],
  ["<|channel|>analysis<|message|>", "<|end|>"],
  ["<|start|>assistant<|channel|>analysis<|message|>", "<|end|>"],
] as const;

/** What gpt-oss puts around the text that is meant for the user. */
const FRAME = /^(?:(?:<\|start\|>assistant)?<\|channel\|>(?:final|commentary) ?<\|message\|>|<\|(?:end|return)\|>)/;
/** gpt-oss may start its next message without ending the last. */
const NEXT_MESSAGE = /<\|(?:start|channel)\|>/;

export const REASONING_MARKS = [...TAGS.flat(), "<|start|>", "<|channel|>", "<|return|>"];

/** The text after a mark that only frames it, if it starts with one. */
export function afterFrame(text: string): string | undefined {
  return FRAME.test(text) ? text.replace(FRAME, "") : undefined;
}

/** Reads the reasoning that the text starts with, if any. While the reply `isPartial`, half a closing tag is held back. */
export function leadingReasoning(text: string, isPartial: boolean): { reasoning: string; rest: string } | undefined {
  const [opener, closer] = TAGS.find(([open]) => text.startsWith(open)) ?? [];
  if (opener === undefined || closer === undefined) return undefined;
  const body = text.slice(opener.length);
  const ends = [body.indexOf(closer), closer === "<|end|>" ? body.search(NEXT_MESSAGE) : -1].filter((at) => at >= 0);
  if (ends.length === 0) return { reasoning: isPartial ? withoutPartOf(REASONING_MARKS, body) : body, rest: "" };
  const end = Math.min(...ends);
  return { reasoning: body.slice(0, end), rest: body.slice(body.startsWith(closer, end) ? end + closer.length : end) };
}

/**
 * A template may open the reasoning itself, so that the reply holds only the closing tag. In mid-line, one that follows
 * a space, a quote or its own opener is merely mentioned.
 */
export function loneCloser(before: string, text: string): string | undefined {
  const [opener, closer] = TAGS.find(([, close]) => text.startsWith(close)) ?? [];
  if (opener === undefined || FRAME.test(text)) return undefined;
  const line = before.slice(before.lastIndexOf("\n") + 1);
  return line.trim() === "" || !(/[\s"'`\\/(]$/.test(line) || before.includes(opener)) ? closer : undefined;
}

/** The tag that a prompt leaves open for the model to reason in. */
export function openTagOf(prompt: string): string | undefined {
  return TAGS.find(([opener]) => prompt.trimEnd().endsWith(opener))?.[0];
}

/** What would end the reasoning that a reply starts with, if it has not ended yet. */
export function missingCloser(reply: string): string | undefined {
  const [, closer] = TAGS.find(([opener]) => reply.trimStart().startsWith(opener)) ?? [];
  return closer && !reply.includes(closer) ? closer : undefined;
}

/** The text without an end that may yet become one of the marks. */
export function withoutPartOf(marks: string[], text: string): string {
  const longest = Math.max(...marks.map((mark) => mark.length));
  for (let at = Math.max(0, text.length - longest); at < text.length; at++) {
    const end = text.slice(at);
    if (marks.some((mark) => mark.startsWith(end))) return text.slice(0, at);
  }
  return text;
}
