import { calledName } from "../expression.js";
import { joinPaths } from "../linking/paths.js";
import { pathOf, textsOf } from "../linking/texts.js";
import { methodIn, mount, ofCalls, option, port, projectRouter, route } from "./framework.js";

export const nest = ofCalls((call, scene, { on }) => {
  const router = projectRouter(scene, "nest");
  const name = calledName(call);
  const [first] = call.args;
  if (name === "listen") return port(scene, first);
  if (name === "setGlobalPrefix")
    return mount(projectRouter(scene, "nest application"), router.id, pathOf(scene, first));

  const controller = on?.owner?.annotations.find((annotation) => calledName(annotation) === "Controller");
  if (!on || !controller) return [];
  const [settings] = controller.args;
  const prefixes = textsOf(scene, scene.value(settings).kind === "record" ? option(scene, settings, "path") : settings);
  const handler = scene.index.symbolAround(on.callable);
  return prefixes.flatMap((prefix) =>
    textsOf(scene, first).flatMap((path) => route(router, methodIn(name), joinPaths(prefix, path), handler)),
  );
});
