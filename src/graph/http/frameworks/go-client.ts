import { calledName, receiverOf } from "../expression.js";
import { textOf } from "../linking/texts.js";
import { methodIn, methodOf, ofCalls, request } from "./framework.js";

const CLIENT = /^http(test)?$|^http\.(DefaultClient|Client\(\))$/;

export const goClient = ofCalls((call, scene) => {
  const client = scene.dotted(scene.result(receiverOf(call)));
  if (!CLIENT.test(client)) return [];
  const name = calledName(call);
  if (!name.startsWith("NewRequest")) return request(methodIn(name), textOf(scene, call.args[0]));
  const [method, url] = call.args.slice(name.endsWith("WithContext") ? 1 : 0);
  return request(methodOf(scene, method), textOf(scene, url), client === "httptest" ? {} : undefined);
});
