import { type Call, calledName, type Expression } from "../expression.js";
import { viewHandlers } from "../linking/handlers.js";
import { joinPaths } from "../linking/paths.js";
import { pathOf } from "../linking/texts.js";
import { type Finding, type Framework, mount, type Router, route } from "./framework.js";

const GROUP = /\((?:\?P<(\w+)>)?((?:[^()]|\([^()]*\))*)\)/g;
/** Lists in different files may include each other. */
const MAX_DEPTH = 12;

export const django: Framework = ({ expression }, scene) => {
  const router: Router = { id: scene.path, path: scene.path, prefix: "", isApplication: true };

  function patterns(written: Expression | undefined, prefix: string, depth: number): Finding[] {
    const value = scene.value(written);
    const all = (parts: Expression[]) => parts.flatMap((part) => patterns(part, prefix, depth + 1));
    if (depth > MAX_DEPTH) return [];
    if ("parts" in value) return all(value.parts);
    if (value.kind !== "call") return [];
    if (/^(i18n_patterns|format_suffix_patterns)$/.test(calledName(value))) return all(value.args);
    return /^(path|re_path|url)$/.test(calledName(value)) ? pattern(value, prefix, depth) : [];
  }

  function pattern(call: Call, prefix: string, depth: number): Finding[] {
    const written = pathOf(scene, call.args[0] ?? call.named.route);
    const path = joinPaths(prefix, calledName(call) === "path" ? written : fromRegex(written));
    const view = call.args[1] ?? call.named.view;
    // `admin.site.urls` is built when the code runs.
    if (view?.kind === "member" && view.name === "urls") return [];
    if (view?.kind !== "call" || calledName(view) !== "include")
      return viewHandlers(scene, view).flatMap(([method, handler]) => route(router, method, path, handler));

    const argument = scene.value(view.args[0]);
    // `include((patterns, namespace))`
    const isPair = argument.kind === "list" && argument.parts[1]?.kind === "text";
    const included = isPair ? scene.value(argument.parts[0]) : argument;
    if (included.kind === "text") return mount(router, scene.moduleAt(included.text, call.path), path);
    return included.kind === "place" ? mount(router, included.path, path) : patterns(included, path, depth + 1);
  }

  return patterns(expression, "", 0);
};

/** A regular expression in the spelling of `path()`. */
function fromRegex(regex: string): string {
  return regex
    .replace(/^\^|(\$|\\Z)$/g, "")
    .replace(GROUP, (_group, name = "value", inside: string) => {
      if (/^(\\d|\[0-9\])(\+|\{[\d,]+\})$/.test(inside)) return `<int:${name}>`;
      return /^\.[*+]/.test(inside) ? `<path:${name}>` : `<${name}>`;
    })
    .replace(/\/\?$/, "/")
    .replace(/\\([^\w])/g, "$1");
}
