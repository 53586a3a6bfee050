import type { TestEvent } from "../events.js";
import { type Reading, sections } from "./reading.js";

/** TAP from any source. Node's names its subtests ahead of time, and puts the error in a YAML block. */
export function tapText(output: string): Reading {
  const parents: string[] = [];
  const lines = sections(output, /^( *)(?:(ok|not ok) (\d+)(?: -)?|# Subtest:) ?(.*)$/gm);
  const events = lines.flatMap(({ groups: [indent = "", outcome, number, text = ""], body }): TestEvent[] => {
    parents.length = Math.floor(indent.length / 4);
    const title = text.replace(/(^| )# .*/, "").replace(/\\([#\\])/g, "$1") || `test ${number}`;
    const test = [...parents.filter(Boolean), title].join(" > ");
    if (!outcome) parents.push(title);
    if (!outcome || /^ *failureType: 'subtestsFailed'/m.test(body)) return [];
    if (/(^| )# (skip|todo)/i.test(text)) return [{ kind: "skipped", test }];
    if (outcome === "ok") return /^ *type: 'suite'/m.test(body) ? [] : [{ kind: "passed", test }];
    return [{ kind: "failed", test, message: errorIn(body) ?? (body.trim() ? undefined : title), stack: body }];
  });
  return { events };
}

function errorIn(block: string): string | undefined {
  const [, indent = "", lines, inline] = /^( +)(?:error|message): (?:[|>]-?((?:\n\1 .*|\n$)+)|(.+))/m.exec(block) ?? [];
  return (inline ?? lines)?.replaceAll(`\n${indent}  `, "\n");
}
