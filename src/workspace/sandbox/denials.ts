// Tells whether the sandbox is why a command failed. A program says so only in its output, so each explanation needs
// both a symptom there and a rule that accounts for it.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Grant } from "../../grant.js";
import type { CommandResult } from "../process.js";
import { activeSandbox, temporaryFile } from "../sandbox.js";
import type { Tree } from "../tree.js";
import { listeningPorts } from "./linux.js";
import type { Rules } from "./mechanism.js";
import { isFolder, isWithin, realPaths } from "./paths.js";
import { expand, secretVariables } from "./rules.js";
import { alwaysClosed } from "./tree-survey.js";

export interface Denial {
  /** For the model and the user. */
  reason: string;
  /** What would let the command through. Some things cannot be opened. */
  grant?: Grant;
  /** The reason, for a user who is asked for the grant. */
  request?: string;
}

interface Failure {
  command: string;
  output: string;
  tree: Tree;
  rules: Rules;
  grant: Grant;
}

const WRITE_REFUSED =
  /read-only file ?system|\bEROFS|\bEBUSY|resource busy|operation not permitted|\bEPERM|os error 30/i;
const READ_REFUSED =
  /permission denied|\bEACCES|not permitted|no such file|\bENOENT|not found|does not exist|cannot find/i;
const CONNECTION_REFUSED =
  /refused|\bECONN|(could ?n[o']t|can[no']+t|failed to|unable to) connect|dial (tcp|unix)|connect:? E/i;
const OFFLINE =
  /\bENOTFOUND|EAI_AGAIN|ENETUNREACH|network is unreachable|name resolution|could ?n[o']t resolve (host|proxy)|name or service not known|nodename nor servname|UnknownHost|unknown host|no such host|dial (tcp|udp)[: ]+(?!127\.|\[::1)|dns error|failed to lookup address|could not transfer artifact|could not GET|NU1301|connect to proxy|proxyconnect/i;
const GIT_WRITES =
  /\bgit\b(?:\s+-[cC]\s+\S+|\s+--\S+)*\s+(stash(?!\s+(?:list|show))|checkout|switch|restore|reset|commit|add|rm|mv|merge|rebase|cherry-pick|revert|pull|fetch|tag|branch|bisect|worktree|init|config)\b/;
const INSTEAD_OF_GIT: [verbs: RegExp, advice: string][] = [
  [
    /stash/,
    "To see a file as it was, run `git show HEAD:PATH`. To try the old code, run `git archive --prefix=old/ HEAD | tar -xC $TMPDIR` and work in $TMPDIR/old.",
  ],
  [
    /checkout|restore|reset|revert/,
    "To take a file back, run `git show HEAD:PATH > PATH`, which also drops the user's own uncommitted edits to it.",
  ],
  [/^(rm|mv)/, "Use plain `rm` or `mv`."],
  [/commit|add/, "Leave your changes in the files: the user commits them, in a chat with `/commit MESSAGE`."],
];
/** Enough to hold the first error and the summary. */
const MOST_CHARACTERS = 100_000;

const EXPLANATIONS = [gitWrite, socket, port, download, write, read, variable];

/** Why the sandbox made this command fail, if it did. Call it before the next command runs. */
export function explainDenial(command: string, result: Pick<CommandResult, "exitCode" | "output">): Denial | undefined {
  const sandbox = activeSandbox();
  if (!sandbox?.latestRules) return undefined;
  const { output: whole, exitCode } = result;
  const output =
    whole.length > 2 * MOST_CHARACTERS ? `${whole.slice(0, MOST_CHARACTERS)}\n${whole.slice(-MOST_CHARACTERS)}` : whole;
  const failure = { command, output, tree: sandbox.tree, rules: sandbox.latestRules, grant: sandbox.grant };
  // A pipe or a `;` hides a failure's exit code.
  if (exitCode === 0 && !/[|;\n]/.test(command)) return undefined;
  for (const explain of exitCode === 0 ? [gitWrite, download, write] : EXPLANATIONS) {
    const denial = explain(failure);
    if (denial) return denial;
  }
  return undefined;
}

function opening(what: string, grant: Grant): Denial {
  const reason = `${what} The user can allow it in keyhole.json: "sandboxAllow": ${JSON.stringify(grant)}`;
  const reach = grant.network ? "the network" : Object.values(grant).flat().join(", ");
  return { reason, grant, request: `${what} Commands would get access to ${reach}.` };
}

function gitWrite({ command, output }: Failure): Denial | undefined {
  const verb = GIT_WRITES.exec(command)?.[1];
  // `git stash` can fail without a word.
  if (!verb || !(WRITE_REFUSED.test(output) || output.trim() === "")) return undefined;
  const advice = INSTEAD_OF_GIT.find(([verbs]) => verbs.test(verb))?.[1] ?? "Change the files themselves.";
  return {
    reason: `The sandbox keeps .git read-only, so \`git ${verb}\` cannot work; status, diff, log, show and blame do. ${advice}`,
  };
}

function socket(failure: Failure): Denial | undefined {
  const { output, rules } = failure;
  if (!CONNECTION_REFUSED.test(output) && !READ_REFUSED.test(output)) return undefined;
  const docker = /docker (daemon|environment|host)|DockerException/i.test(output) ? ["/var/run/docker.sock"] : [];
  const named = pathsIn(failure, /sock/i).filter((path) => /\.sock(et)?$|\.s\.PGSQL\.\d+$/.test(path));
  const [path] = realPaths([...named, ...docker]).filter(
    (one) => !rules.sockets.includes(one) && !isWritable(rules, one),
  );
  return path ? opening(`The sandbox does not let commands reach ${path}.`, { sockets: [shorten(path)] }) : undefined;
}

function port({ command, output, rules }: Failure): Denial | undefined {
  const isQuietClient = output.trim() === "" && /\b(curl|wget|nc)\b/.test(command);
  if (rules.hasNetwork || !(CONNECTION_REFUSED.test(output) || isQuietClient)) return undefined;
  const named = [
    ...`${command}\n${output}`.matchAll(/(?:(?:localhost|127\.0\.0\.1|::1\]?)['"]?[:,] ?|port[ =:]+)(\d{2,5})\b/gi),
  ];
  const listening = listeningPorts().filter((one) => !rules.ports.includes(one));
  const found = named.map(([, digits]) => Number(digits)).find((one) => listening.includes(one));
  return found
    ? opening(`The sandbox does not let commands reach this machine's port ${found}.`, { ports: [found] })
    : undefined;
}

function download({ output, rules }: Failure): Denial | undefined {
  if (rules.hasNetwork || !OFFLINE.test(output)) return undefined;
  return opening("The sandbox has no network, so nothing can be downloaded.", { network: true });
}

function write(failure: Failure): Denial | undefined {
  const { tree, rules } = failure;
  for (const path of pathsIn(failure, WRITE_REFUSED)) {
    const own = alwaysClosed(tree).find((closed) => isWithin(path, closed));
    if (own) return { reason: `The sandbox never lets a command change ${own.slice(tree.root.length + 1)}.` };
    const closed = rules.closed.find((one) => isWithin(path, one));
    if (closed === tree.root) return { reason: "This run is read-only, so commands can write only to $TMPDIR." };
    if (closed)
      return opening(`The sandbox keeps ${closed} read-only, since a change to it could not be undone.`, {
        write: [shorten(closed)],
      });
    if (isWritable(rules, path) || /^\/(dev|proc|sys)\//.test(path)) continue;
    const what = `The sandbox does not let commands write to ${path}; only to the tree and $TMPDIR.`;
    const [folder = "/"] = realPaths([nearestExisting(isFolder(path) ? path : dirname(path))]);
    // Opening the home folder would open everything.
    const [narrowest = folder] = isWithin(homedir(), folder) || folder === "/tmp" ? realPaths([path]) : [];
    return isWithin(homedir(), narrowest) || narrowest === "/tmp"
      ? { reason: what }
      : opening(what, { write: [shorten(narrowest)] });
  }
  return undefined;
}

function read(failure: Failure): Denial | undefined {
  const { hidden, needed } = failure.rules;
  const isCovered = (path: string) => {
    const top = /^\/tmp\/[^/]+/.exec(path)?.[0];
    return (
      top !== undefined &&
      temporaryFile(top) !== undefined &&
      ![failure.tree.root, ...needed].some((one) => isWithin(one, top))
    );
  };
  const path = realPaths(pathsIn(failure, READ_REFUSED)).find(
    (one) => hidden.some((rule) => isWithin(one, rule)) || isCovered(one),
  );
  return path ? opening(`The sandbox hides ${path}.`, { read: [shorten(path)] }) : undefined;
}

function variable({ output, grant }: Failure): Denial | undefined {
  const words = new Set(output.match(/\w+/g));
  const name = secretVariables(grant).find((one) => words.has(one));
  return name
    ? opening(`The sandbox does not pass ${name} to commands, since it may be a secret.`, { variables: [name] })
    : undefined;
}

/** The paths on the lines that show a symptom: absolute ones, quoted ones, and those before a colon. */
function pathsIn({ output, tree }: Failure, symptom: RegExp): string[] {
  const lines = output.split("\n").filter((line) => line.length < 2000 && symptom.test(line));
  const PATH = /['"‘`]([^'"’`\n]+)['"’`]|(?<![\w.])(\/[^\s'"’`:,()]+)|(?<= )([^\s:]+)(?=: [A-Z])/g;
  // The last is what the error is about. One before it is often the program that reports it.
  return lines.slice(0, 50).flatMap((line) => {
    const [, ...forms] = [...line.replaceAll("unix://", " ").matchAll(PATH)].at(-1) ?? [];
    return forms.flatMap((path) => (path ? expand(tree, path.replace(/\.$/, "")) : []));
  });
}

const isWritable = ({ writable }: Rules, path: string) => writable.some((folder) => isWithin(path, folder));
const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));
const shorten = (path: string) => (isWithin(path, homedir()) ? join("~", path.slice(homedir().length)) : path);
