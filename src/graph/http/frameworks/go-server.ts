import { type Call, calledName, type Expression, receiverOf } from "../expression.js";
import { handlerOf } from "../linking/handlers.js";
import { joinPaths } from "../linking/paths.js";
import type { Scene } from "../linking/scene.js";
import { pathOf } from "../linking/texts.js";
import {
  type Finding,
  handedOver,
  methodIn,
  methodOf,
  mount,
  ofCalls,
  port,
  projectRouter,
  type Router,
  route,
  routerAt,
} from "./framework.js";

const APPLICATION = /^(gin\.(Default|New)|http\.NewServeMux)\(\)$/;
const ROUTER = /^(gin\.(Engine|RouterGroup|IRouter|IRoutes)|http\.ServeMux)\(\)$/;

/** net/http and Gin. */
export const goServer = ofCalls((call, scene) => {
  const name = calledName(call);
  const { args } = call;
  const receiver = scene.result(receiverOf(call));
  const router = scene.dotted(receiver) === "http" ? projectRouter(scene, "net/http") : routerOf(scene, receiver);
  if (!router) return handedOver(call, scene, (value) => routerOf(scene, value));
  if (name === "Run" || name === "ListenAndServe") return port(scene, args[0]);
  if (scene.dotted(receiver).startsWith("http")) return name.startsWith("Handle") ? handle(call, router, scene) : [];
  const handler = handlerOf(scene, args.at(-1));
  if (name === "Handle") return route(router, methodOf(scene, args[0]), pathOf(scene, args[1]), handler);
  return methodIn(name) || name === "Any" ? route(router, methodIn(name), pathOf(scene, args[0]), handler) : [];
});

function routerOf(scene: Scene, value: Expression): Router | undefined {
  if (value.kind !== "call" && value.kind !== "parameter") return undefined;
  const name = scene.dotted(value);
  if (APPLICATION.test(name) || ROUTER.test(name)) return routerAt(value, { isApplication: APPLICATION.test(name) });
  if (value.kind === "parameter") return undefined;
  const router = routerOf(scene, receiverOf(value));
  if (!router || calledName(value) !== "Group") return router;
  return { ...router, prefix: joinPaths(router.prefix, pathOf(scene, value.args[0])) };
}

/** A pattern is `[METHOD ][HOST]/PATH`. One that ends in a slash takes all that is below it. */
function handle({ args: [pattern, handler] }: Call, router: Router, scene: Scene): Finding[] {
  const [, method = "", path = ""] = /^(?:([A-Z]+)\s+)?[\w.-]*(.*)$/.exec(pathOf(scene, pattern)) ?? [];
  const written = scene.value(handler);
  const stripping = written.kind === "call" && calledName(written) === "StripPrefix" ? written : undefined;
  const value = scene.result(stripping ? stripping.args[1] : written);
  const child = routerOf(scene, value);
  if (child) return mount(router, child.id, pathOf(scene, stripping?.args[0]));
  const server = value.kind === "place" && value.isInstance ? scene.placeIn(value, "ServeHTTP") : undefined;
  return route(router, methodIn(method), path.replace(/\/$/, "/*"), handlerOf(scene, server ?? written));
}
