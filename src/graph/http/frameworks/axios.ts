import { calledName, type Expression, receiverOf } from "../expression.js";
import type { Scene } from "../linking/scene.js";
import { below, HOLE, type Text, textOf } from "../linking/texts.js";
import { expressRouter } from "./express.js";
import { methodInOptions } from "./fetch.js";
import { methodIn, ofCalls, option, request } from "./framework.js";

/** With the clients that are called as axios is. */
const CLIENT =
  /^(axios|ky|got)(\.(create|extend)\(\))*$|^(axios\.AxiosInstance|@angular\/common\/http\.HttpClient|@nestjs\/axios\.HttpService)\(\)(\.axiosRef)?$/;
const TEST_CLIENT = /^supertest(\.agent)?\(\)$/;

export const axios = ofCalls((call, scene) => {
  const name = calledName(call);
  const method = call.callee.kind === "member" ? methodIn(name) : undefined;
  const client = scene.result(method || name === "request" ? receiverOf(call) : call.callee);
  const kind = scene.dotted(client);
  const [first, second] = call.args;
  if (method && client.kind === "call" && TEST_CLIENT.test(kind))
    return request(method, textOf(scene, first), { router: expressRouter(scene, scene.result(client.args[0]))?.id });
  if (!CLIENT.test(kind)) return [];

  const configured = method ? undefined : option(scene, first, "url");
  const options = configured ? first : call.args.at(method ? -1 : 1);
  const url = textOf(scene, configured ?? first);
  const base = baseOf(scene, client, options);
  return request(method ?? methodInOptions(scene, configured ? first : second), base ? below(base, url) : url);
});

function baseOf(scene: Scene, client: Expression, options: Expression | undefined): Text | undefined {
  const settings = client.kind === "call" ? client.args[0] : undefined;
  const base =
    option(scene, options, "baseURL") ??
    client.base ??
    option(scene, settings, "baseURL") ??
    option(scene, settings, "prefixUrl");
  if (base) return textOf(scene, base);
  // An instance that was made elsewhere may have any base.
  return scene.dotted(client).includes("AxiosInstance") ? { text: HOLE, labels: [client.label ?? ""] } : undefined;
}
