import type { ToolCall, ToolDefinition } from "../model.js";

export type WrittenCall = Omit<ToolCall, "id">;

/** How one family of models writes a call. */
export interface Syntax {
  /** The literal texts that a call can start with. */
  marks: string[];
  /** Matches the start of a call, far enough to tell it from a mention of its mark. Its first group is the name. */
  opener: RegExp;
  /** Reads on from the end of the opener. Undefined if the call does not end as it should. */
  read(text: string, name: string, tools: ToolDefinition[]): { calls: WrittenCall[]; rest: string } | undefined;
}
