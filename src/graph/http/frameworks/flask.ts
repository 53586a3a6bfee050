import { type Call, calledName, type Expression, receiverOf } from "../expression.js";
import { viewHandlers } from "../linking/handlers.js";
import type { Scene } from "../linking/scene.js";
import { pathOf, textsOf } from "../linking/texts.js";
import { handedOver, methodIn, mount, ofCalls, port, type Router, route, routerAt } from "./framework.js";

const APPLICATION = /^(flask\.Flask|fastapi\.FastAPI|quart\.Quart)\(\)$/;
const ROUTER = /^(flask|quart|fastapi)(\.\w+)?\.(Blueprint|APIRouter)\(\)$/;

/** Flask and FastAPI, which share a shape. */
export const flask = ofCalls((call, scene, { on }) => {
  const { args, named } = call;
  const name = calledName(call);
  if (name === "run") return named.port ? port(scene, named.port) : [];
  const router = flaskRouter(scene, scene.result(receiverOf(call)));
  if (!router)
    return handedOver(call, scene, (value) => (value.kind === "call" ? flaskRouter(scene, value) : undefined));

  const child = (expression: Expression | undefined) => flaskRouter(scene, scene.result(expression))?.id;
  const path = () => pathOf(scene, args[0] ?? named.path ?? named.rule);
  switch (name) {
    case "register_blueprint":
      return mount(router, child(args[0]), pathOf(scene, named.url_prefix), named.url_prefix !== undefined);
    case "include_router":
      return mount(router, child(args[0] ?? named.router), pathOf(scene, named.prefix));
    case "mount":
      return mount(router, child(args[1] ?? named.app), path());
    case "add_url_rule":
    case "add_api_route": {
      const view = named.view_func ?? (name === "add_url_rule" ? args[2] : (named.endpoint ?? args[1]));
      return viewHandlers(scene, view).flatMap(([method, handler]) =>
        (method ? [method] : methodsOf(call, scene)).flatMap((each) => route(router, each, path(), handler)),
      );
    }
    default:
      return on
        ? methodsOf(call, scene).flatMap((method) =>
            route(router, method, path(), scene.index.symbolAround(on.callable)),
          )
        : [];
  }
});

export function flaskRouter(scene: Scene, value: Expression): Router | undefined {
  if (value.kind !== "call" && value.kind !== "parameter") return undefined;
  const name = scene.dotted(value);
  const isRouter = APPLICATION.test(name) || ROUTER.test(name);
  if (value.kind === "parameter")
    return isRouter || !value.type ? routerAt(value, { isTentative: !isRouter && value.label !== "app" }) : undefined;
  const prefix = value.named.url_prefix ?? value.named.prefix;
  return isRouter
    ? routerAt(value, { prefix: pathOf(scene, prefix), isApplication: APPLICATION.test(name) })
    : undefined;
}

function methodsOf(call: Call, scene: Scene): (string | undefined)[] {
  const { methods } = call.named;
  return methods ? textsOf(scene, methods).map(methodIn) : [methodIn(calledName(call)) ?? "GET"];
}
