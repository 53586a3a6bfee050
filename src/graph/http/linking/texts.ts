import { type Call, calledName, type Expression, fieldOf, receiverOf, UNKNOWN } from "../expression.js";
import type { Scene } from "./scene.js";

/** Stands for a part of a text that is known only when the code runs. */
export const HOLE = "\ufffc";

export interface Text {
  text: string;
  /** The names by which the start of the text was reached, the most direct first. */
  labels: string[];
}

/** Constants in different files may be made of each other. */
const MAX_PARTS = 200;
/** A text that has got past its scheme and host. */
const IN_PATH = /(^|[^:/])\/(?!\/)/;
const PLACEHOLDER = /%\((\w+)\)[sd]|%[-+\d.]*[sdvqf]|\{(\w*)(?:[:!][^}]*)?\}/g;

const plain = (text: string): Text => ({ text, labels: [] });

/** The text that an expression makes, as far as the code tells. */
export function textOf(scene: Scene, expression: Expression | undefined): Text {
  let partsLeft = MAX_PARTS;
  const read: Read = (part) => {
    const value = partsLeft-- > 0 ? scene.result(part) : UNKNOWN;
    const { text, labels } = unlabelled(value, read);
    return { text, labels: [...labels, ...(value.label?.split(" ").reverse() ?? [])] };
  };
  return read(expression);
}

/** A path that may be left out. */
export const pathOf = (scene: Scene, expression: Expression | undefined): string =>
  expression ? textOf(scene, expression).text : "";

/** One text, or each text in a list. */
export function textsOf(scene: Scene, expression: Expression | undefined): string[] {
  const value = scene.value(expression);
  return (value.kind === "list" ? value.parts : [expression]).map((part) => pathOf(scene, part));
}

/** As a client with a base URL sees it: a URL with a host of its own stands alone. */
export function below(base: Text, url: Text): Text {
  if (/^(\w+:)?\/\//.test(url.text)) return url;
  return joined([{ ...base, text: base.text.replace(/\/$/, "") }, plain(url.text.startsWith("/") ? "" : "/"), url]);
}

type Read = (expression: Expression | undefined) => Text;

function unlabelled(value: Expression, read: Read): Text {
  switch (value.kind) {
    case "text":
      return plain(value.text);
    case "join":
      return joined(value.parts.map(read));
    case "either":
      return likeliest(value.parts.map(read));
    case "call":
      return madeBy(value, read);
    default:
      return { text: HOLE, labels: "name" in value ? [value.name] : [] };
  }
}

function joined(parts: Text[]): Text {
  const whole = plain("");
  for (const { text, labels } of parts) {
    if (!IN_PATH.test(whole.text) && !text.startsWith("/")) whole.labels.push(...labels);
    whole.text += text;
  }
  return whole;
}

/** The default of a setting, or the branch that a developer's machine takes. */
function likeliest(options: Text[]): Text {
  const known = options.filter(({ text }) => text !== HOLE && text !== "");
  const chosen = known.find(({ text }) => text.includes("localhost")) ?? known[0];
  return { text: chosen?.text ?? HOLE, labels: options.flatMap(({ labels }) => labels) };
}

function madeBy(call: Call, read: Read): Text {
  const name = calledName(call);
  const receiver = receiverOf(call);
  const [first, ...rest] = call.args;
  const isStatic = receiver.kind === "outside";
  if (/^(format|formatted|Format|Sprintf|__mod__)$/.test(name))
    return isStatic ? formatted(read(first), rest, call, read) : formatted(read(receiver), call.args, call, read);
  if (
    /^(toString|ToString|String|r?strip|trim|Trim|TrimEnd|replace|removesuffix)$/.test(name) &&
    call.callee.kind === "member"
  )
    return read(receiver);
  if (name === "concat") return joined([receiver, ...call.args].map(read));
  if (name === "URL" && rest[0]) return below(originOf(read(rest[0]), read(first)), read(first));
  if (/^(urljoin|Uri)$/.test(name) && rest[0]?.kind !== "member" && rest[0])
    return below(originOf(read(first), read(rest[0])), read(rest[0]));
  if (/^(JoinPath|Join)$/.test(name) && first) return call.args.map(read).reduce(below);
  if (/^(URL|URI|Uri|create|str|String|TrimRight|TrimSuffix)$/.test(name) && first) return read(first);
  if (/env|^getProperty$/i.test(name) || (name === "get" && "name" in receiver && receiver.name === "environ"))
    return likeliest([{ text: HOLE, labels: [read(first).text] }, read(rest[0])]);
  return { text: HOLE, labels: [name] };
}

/** By the rules for links, a path that starts with a slash replaces the base's own. */
function originOf(base: Text, path: Text): Text {
  return path.text.startsWith("/") ? { ...base, text: base.text.replace(/^(\w+:\/\/[^/]*).*/, "$1") } : base;
}

function formatted(format: Text, args: Expression[], { named }: Call, read: Read): Text {
  const parts: Text[] = [];
  let end = 0;
  for (const [position, match] of [...format.text.matchAll(PLACEHOLDER)].entries()) {
    const key = match[1] ?? match[2] ?? "";
    const argument = /^\d*$/.test(key) ? args[key === "" ? position : Number(key)] : fieldOf(named, key);
    parts.push(plain(format.text.slice(end, match.index)), read(argument));
    end = match.index + match[0].length;
  }
  return joined([...parts, plain(format.text.slice(end))]);
}
