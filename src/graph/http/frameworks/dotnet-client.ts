import { isTestPath } from "../../test-paths.js";
import { calledName, type Expression, receiverOf } from "../expression.js";
import type { Scene } from "../linking/scene.js";
import { below, HOLE, type Text, textOf } from "../linking/texts.js";
import { methodIn, methodOf, ofCalls, request } from "./framework.js";

const CLIENT = /\b(HttpClient|CreateClient)\(\)$/;

export const dotnetClient = ofCalls((call, scene) => {
  const name = calledName(call);
  const [first, second] = call.args;
  if (name === "HttpRequestMessage") {
    const url = textOf(scene, second ?? call.named.RequestUri);
    return request(
      methodOf(scene, first ?? call.named.Method),
      url.text.startsWith(HOLE) ? url : below(unknownBase(), url),
    );
  }
  const client = scene.result(receiverOf(call));
  const kind = scene.dotted(client);
  if (!CLIENT.test(kind)) return [];
  const url = textOf(scene, first);
  if (kind.endsWith("CreateClient()") && isTestPath(scene.path)) return request(methodIn(name), url, {});
  return request(methodIn(name), url.text.startsWith(HOLE) ? url : below(baseOf(client, scene), url));
});

const unknownBase = (...labels: string[]): Text => ({ text: HOLE, labels });

/** A client from a factory is set up elsewhere, and only its name tells where it leads. */
function baseOf(client: Expression, scene: Scene): Text {
  const base = client.base ?? (client.kind === "call" ? client.named.BaseAddress : undefined);
  if (base) return textOf(scene, base);
  return unknownBase(client.kind === "call" ? textOf(scene, client.args[0]).text : "", client.label ?? "");
}
