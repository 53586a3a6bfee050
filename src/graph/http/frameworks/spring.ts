import { type Call, calledName } from "../expression.js";
import { joinPaths } from "../linking/paths.js";
import { projectOf, springContextPath } from "../linking/projects.js";
import { textsOf } from "../linking/texts.js";
import { methodIn, methodOf, ofCalls, projectRouter, route } from "./framework.js";

export const spring = ofCalls((mapping, scene, { on }) => {
  if (!on) return [];
  const pathsOf = (call: Call | undefined) => textsOf(scene, call?.args[0] ?? call?.named.value ?? call?.named.path);
  const prefix = springContextPath(scene.index, projectOf(scene.index, scene.path));
  const router = { ...projectRouter(scene, "spring"), prefix };
  const handler = scene.index.symbolAround(on.callable);
  const { method } = mapping.named;
  const listed = method?.kind === "list" ? method.parts : [method];
  const methods = listed.map(
    (each) => (each?.kind === "global" ? methodIn(each.name) : methodOf(scene, each)) ?? methodIn(calledName(mapping)),
  );
  return pathsOf(on.owner?.annotations.find((annotation) => calledName(annotation) === "RequestMapping")).flatMap(
    (outer) =>
      pathsOf(mapping).flatMap((path) =>
        methods.flatMap((each) => route(router, each, joinPaths(outer, path), handler)),
      ),
  );
});
