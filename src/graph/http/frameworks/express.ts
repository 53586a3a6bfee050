import { type Call, calledName, type Expression, receiverOf } from "../expression.js";
import { handlerOf } from "../linking/handlers.js";
import { joinPaths } from "../linking/paths.js";
import type { Scene } from "../linking/scene.js";
import { pathOf, textsOf } from "../linking/texts.js";
import {
  type Finding,
  handedOver,
  methodIn,
  mount,
  ofCalls,
  option,
  parameterOf,
  port,
  type Router,
  route,
  routerAt,
} from "./framework.js";

const APPLICATION = /^(express|fastify(\.[Ff]astify)?)\(\)$/;
const ROUTER = /^express\.(Router|IRouter|Express|Application)\(\)$|^fastify\.FastifyInstance\(\)$/;
const ROUTER_NAME = /^(app|server|fastify|\w*[Rr]outer)$/;

/** Express and Fastify, which differ only in how a router is mounted. */
export const express = ofCalls((call, scene) => {
  const router = expressRouter(scene, scene.result(receiverOf(call)));
  if (!router || (router.isTentative && calledName(call) === "listen"))
    return handedOver(call, scene, (value) => (value.kind === "call" ? expressRouter(scene, value) : undefined));
  const [first, second] = call.args;
  switch (calledName(call)) {
    case "use":
      return mounts(call, router, scene);
    case "register":
      return mount(router, parameterOf(scene, first, 0), pathOf(scene, option(scene, second, "prefix")));
    case "listen":
      return port(scene, option(scene, first, "port") ?? first);
    case "route": {
      const path = pathOf(scene, option(scene, first, "url") ?? option(scene, first, "path"));
      const handler = handlerOf(scene, option(scene, first, "handler"));
      return textsOf(scene, option(scene, first, "method")).flatMap((name) =>
        route(router, methodIn(name), path, handler),
      );
    }
    default:
      return routes(call, router, scene);
  }
});

export function expressRouter(scene: Scene, value: Expression): Router | undefined {
  if (value.kind !== "call" && value.kind !== "parameter") return undefined;
  const name = scene.dotted(value);
  if (APPLICATION.test(name) || ROUTER.test(name)) return routerAt(value, { isApplication: APPLICATION.test(name) });
  if (value.kind === "parameter")
    return value.type ? undefined : routerAt(value, { isTentative: !ROUTER_NAME.test(value.label ?? "") });
  // Every method of a router returns it, and `route(path)` returns it narrowed to that path.
  const router = expressRouter(scene, receiverOf(value));
  if (!router || calledName(value) !== "route") return router;
  return { ...router, prefix: joinPaths(router.prefix, pathOf(scene, value.args[0])) };
}

function mounts({ args }: Call, parent: Router, scene: Scene): Finding[] {
  const children = args.flatMap((argument) => expressRouter(scene, scene.result(argument)) ?? []);
  if (children.length === 0) return [];
  const isMiddleware = /^(call|function|place)$/.test(scene.value(args[0]).kind) || args.length === 1;
  const prefixes = isMiddleware ? [""] : textsOf(scene, args[0]);
  return children.flatMap(({ id }) => prefixes.flatMap((prefix) => mount(parent, id, prefix)));
}

function routes(call: Call, router: Router, scene: Scene): Finding[] {
  const name = calledName(call);
  const isNarrowed = scene.dotted(scene.result(receiverOf(call))).includes(".route()");
  if ((!methodIn(name) && name !== "all") || call.args.length < (isNarrowed ? 1 : 2)) return [];
  const last = call.args.at(-1);
  const handler = handlerOf(
    scene,
    option(scene, last, "handler") ?? (last?.kind === "list" ? last.parts.at(-1) : last),
  );
  return (isNarrowed ? [""] : textsOf(scene, call.args[0])).flatMap((path) =>
    route(router, methodIn(name), path, handler),
  );
}
