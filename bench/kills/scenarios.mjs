const fence = (code) => `\`\`\`js\n${code}\n\`\`\``;
const fn = (name, expression) => `export function ${name}(amount) {\n  return ${expression};\n}`;
const crlf = (text) => text.replaceAll("\n", "\r\n");
const swap = (path, old, now) => `edit ${path}\n<<<<<<< SEARCH\n${old}\n=======\n${now}\n>>>>>>> REPLACE`;

/** Prints TAP, and leaves a child behind for Keyhole to end. Its arguments name the tree, so a stray can be found. */
const CHECK = `import { spawn } from "node:child_process";
import { double } from "./src/prices.js";
import { fee } from "./src/fees.js";

if (process.argv[2] !== "alone") spawn("sh", ["-c", "sleep 20; :", process.cwd()], { stdio: "ignore" }).unref();
const tests = { "double of five is ten": () => double(5) === 10, "fee of ten is one": () => fee(10) === 1 };
for (const [at, [name, passes]] of Object.entries(tests).entries()) {
  let error = "wrong";
  try {
    if (passes()) error = "";
  } catch (thrown) {
    error = \`\${thrown}\\n  stack: |-\\n\${thrown.stack.replace(/^/gm, "    ")}\`;
  }
  console.log(error ? \`not ok \${at + 1} - \${name}\\n  ---\\n  error: \${error}\\n  ...\` : \`ok \${at + 1} - \${name}\`);
  if (error) process.exitCode = 1;
}
console.log("1..2");
`;

export const VAT = "export const VAT = 0.2;";
export const TEST_COMMAND = "node check.js";
export const EXECUTABLES = ["src/fees.js", "src/old tool.js", "src/round.js"];

/** What the user has done since the last commit. A run edits or deletes each of the source files. */
export const UNCOMMITTED = {
  "src/prices.js": (text) => `${text}// Not committed yet.\r\n`,
  "src/old tool.js": () => "#!/usr/bin/env node\nconsole.log('never committed');",
  "notes.txt": () => "Untracked, and none of Keyhole's business.\n",
};

const project = (double, fee) => ({
  "package.json": '{ "type": "module" }\n',
  "check.js": CHECK,
  "src/prices.js": crlf(`${fn("double", double)}\n`),
  "src/fees.js": `\uFEFFimport { whole } from "./round.js";\n\n${fn("fee", fee)}`,
  "src/round.js": `${fn("whole", "Math.round(amount)")}\n`,
});

/** Each is a reply, and a trace that it leaves in the tree. */
const restructure = (double) => [
  ["rename src/round.js::whole nearest", /nearest/],
  [`create src/tax/rates/vat.js\n${fence(VAT)}`, /VAT/],
  [`delete src/old tool.js\n${swap("src/prices.js", "  return amount * 2;", `  return ${double};`)}`, /\d \* amount/],
  [`rename src/round.js src/maths/round.js\n${swap("src/fees.js", "./round.js", "./maths/round.js")}`, /maths/],
];

/** A script starts afresh in each process, so it leaves out what the tree shows to be done. */
const stillToDo = (steps, sources) => steps.filter(([, trace]) => !trace.test(sources)).map(([reply]) => reply);
const often = (reply) => Array(20).fill(reply);

/** `replies` takes the text of all the sources. `endings` are those of a run that nothing disturbs. */
export const SCENARIOS = [
  {
    name: "the harness fixes two bugs, reverting on the way",
    files: project("amount + 2", "whole(amount / 5)"),
    args: ["Mend double and fee", "--lead", "harness", "--scope", "src"],
    endings: ["verified"],
    replies: () =>
      [
        { when: "twice is not defined", reply: fence(fn("double", "amount * 2")) },
        { when: "return amount + 2", reply: fence(fn("double", "twice(amount)")) },
        { when: "tenth is not defined", reply: fence(fn("fee", "whole(amount / 10)")) },
        { when: "whole(amount / 5)", reply: fence(fn("fee", "tenth(amount)")) },
        "ELSEWHERE",
      ].flatMap(often),
  },
  {
    name: "the model renames, creates, deletes and moves",
    files: project("amount * 2", "whole(amount / 10)"),
    args: ["Tidy the shop", "--lead", "model", "--route", "refactor"],
    endings: ["verified"],
    replies: (sources) => [...stillToDo(restructure("2 * amount"), sources), ...often("done Tidied.")],
  },
  {
    name: "the model breaks a test and stalls",
    files: project("amount * 2", "whole(amount / 10)"),
    args: ["Tidy the shop", "--lead", "model", "--route", "refactor", "--max-steps", "6"],
    endings: ["failed", "stopped"],
    replies: (sources) => [...stillToDo(restructure("3 * amount"), sources), ...often("I am not sure.")],
  },
];
