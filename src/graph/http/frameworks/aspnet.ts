import { type Call, calledName, type Expression, receiverOf, type Site } from "../expression.js";
import { handlerOf } from "../linking/handlers.js";
import { joinPaths } from "../linking/paths.js";
import type { Scene } from "../linking/scene.js";
import { pathOf, textsOf } from "../linking/texts.js";
import {
  type Finding,
  methodIn,
  mount,
  ofCalls,
  parameterOf,
  port,
  projectRouter,
  type Router,
  route,
  routerAt,
} from "./framework.js";

/** Controllers and minimal APIs. */
export const aspnet = ofCalls((call, scene, { on }) => {
  const name = calledName(call);
  if (/^(Http|Route)/.test(name)) return on ? action(call, on, scene) : [];
  const [path, second] = call.args;
  if (name === "Run") return port(scene, path);
  const router = routerOf(scene, scene.value(receiverOf(call)));
  if (!path) return mount(router, extensionParameter(name, scene), "");
  const methods = name === "MapMethods" ? textsOf(scene, second).map(methodIn) : [methodIn(name)];
  return methods.flatMap((method) => route(router, method, pathOf(scene, path), handlerOf(scene, call.args.at(-1))));
});

/** `group.MapUsers()` hands the group to an extension method. */
function extensionParameter(name: string, scene: Scene): string | undefined {
  return parameterOf(scene, scene.onlyMethod(name), 0);
}

/** Nothing but a route builder has these methods, so whatever they are called on is one. */
function routerOf(scene: Scene, value: Expression): Router {
  if (value.kind === "parameter") return routerAt(value);
  if (value.kind !== "call") return projectRouter(scene, "aspnet");
  const router = routerOf(scene, receiverOf(value));
  return calledName(value) === "MapGroup"
    ? { ...router, prefix: joinPaths(router.prefix, pathOf(scene, value.args[0])) }
    : router;
}

function action(
  attribute: Call,
  { name, annotations, owner, callable }: NonNullable<Site["on"]>,
  scene: Scene,
): Finding[] {
  const templatesIn = (attributes: Call[] = []) => {
    const templates = attributes
      .filter((each) => calledName(each) === "Route")
      .map(({ args }) => pathOf(scene, args[0]));
    return templates.length > 0 ? templates : [""];
  };
  const method = methodIn(calledName(attribute));
  // Beside `[HttpGet]`, a `[Route]` only lends it a template.
  if (!method && annotations.some((each) => methodIn(calledName(each)))) return [];
  const templates = attribute.args[0] ? [pathOf(scene, attribute.args[0])] : templatesIn(annotations);
  const paths = templates.flatMap((template) =>
    /^~?\//.test(template)
      ? [template.replace("~", "")]
      : templatesIn(owner?.annotations).map((prefix) => joinPaths(prefix, template)),
  );
  const controller = owner?.name.replace(/Controller$/, "") ?? "";
  return paths.flatMap((path) => {
    const filled = path.replace(/\[controller\]/i, controller).replace(/\[action\]/i, name.replace(/Async$/, ""));
    return route(projectRouter(scene, "aspnet"), method, filled, scene.index.symbolAround(callable));
  });
}
