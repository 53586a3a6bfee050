import { type Call, type Expression, fieldOf, parameterId, type Site } from "../expression.js";
import { functionIn } from "../linking/handlers.js";
import { projectOf } from "../linking/projects.js";
import type { Scene } from "../linking/scene.js";
import { type Text, textOf } from "../linking/texts.js";

/** Says what one site means. A cue may be false, and then it means nothing. */
export type Framework = (site: Site, scene: Scene) => Finding[];

export type Finding = Route | Mount | Request | Port;

export interface Router {
  id: string;
  /** The file that makes it. */
  path: string;
  prefix: string;
  /** Mounted nowhere, it is a service of its own. */
  isApplication?: boolean;
  /** A parameter that is a router only if one is seen to be passed to it. */
  isTentative?: boolean;
}

/** Throughout, an undefined method is any method. */
export interface Route {
  kind: "route";
  router: Router;
  method: string | undefined;
  path: string;
  handler: number;
}

export interface Mount {
  kind: "mount";
  parent: Router;
  child: string;
  prefix: string;
  /** It takes the place of the child's own prefix. */
  replacesPrefix?: boolean;
}

export interface Request {
  kind: "request";
  method: string | undefined;
  url: Text;
  /** Made by a test client, which runs an application without a network. */
  test?: { router?: string };
}

export interface Port {
  kind: "port";
  path: string;
  port: string;
}

/** A framework whose sites are all calls. */
export const ofCalls =
  (read: (call: Call, scene: Scene, site: Site) => Finding[]): Framework =>
  (site, scene) =>
    site.expression.kind === "call" ? read(site.expression, scene, site) : [];

export const route = (
  router: Router,
  method: string | undefined,
  path: string,
  handler: number | undefined,
): Route[] => (handler === undefined ? [] : [{ kind: "route", router, method, path, handler }]);

export const mount = (parent: Router, child: string | undefined, prefix: string, replacesPrefix?: boolean): Mount[] =>
  child === undefined ? [] : [{ kind: "mount", parent, child, prefix, replacesPrefix }];

export const request = (method: string | undefined, url: Text, test?: Request["test"]): Request[] => [
  { kind: "request", method, url, test },
];

export function port(scene: Scene, address: Expression | undefined): Port[] {
  const [number] = /\b\d{2,5}$/.exec(textOf(scene, address).text) ?? [];
  return number === undefined ? [] : [{ kind: "port", path: scene.path, port: number }];
}

/** The method in a name such as `get`, `MapGet`, `GetMapping` or `http.MethodGet`. */
export function methodIn(name: string): string | undefined {
  return /^(?:Map|Http|Method)?(get|post|put|patch|delete|head|options)/i.exec(name)?.[1]?.toUpperCase();
}

/** A method that is given as a text or as a library's constant. */
export function methodOf(scene: Scene, expression: Expression | undefined): string | undefined {
  const value = scene.value(expression);
  return methodIn(value.kind === "member" ? value.name : textOf(scene, value).text);
}

/** A property of an object of options. */
export function option(scene: Scene, options: Expression | undefined, name: string): Expression | undefined {
  const value = scene.result(options);
  return value.kind === "record" ? fieldOf(value.fields, name) : undefined;
}

/** The router that this call makes, or that this parameter receives. */
export function routerAt(
  value: Extract<Expression, { kind: "call" | "parameter" }>,
  traits: Partial<Router> = {},
): Router {
  return {
    id: value.kind === "call" ? `${value.path}@${value.id}` : value.id,
    path: value.path,
    prefix: "",
    ...traits,
  };
}

/** The router of a framework that finds a project's routes by itself. */
export function projectRouter(scene: Scene, framework: string): Router {
  return { id: `${framework} ${projectOf(scene.index, scene.path)}`, path: scene.path, prefix: "" };
}

export function parameterOf(scene: Scene, expression: Expression | undefined, position: number): string | undefined {
  const found = functionIn(scene, expression);
  const callable = found && scene.callable(found);
  return callable && parameterId(callable, position);
}

/** In `addRoutes(router)`, the function's parameter is as good as mounted on the router. */
export function handedOver(call: Call, scene: Scene, routerOf: (value: Expression) => Router | undefined): Mount[] {
  return call.args.flatMap((argument, position) => {
    const router = routerOf(scene.result(argument));
    return router ? mount(router, parameterOf(scene, call.callee, position), "") : [];
  });
}
