import { isTestPath } from "../../test-paths.js";
import { type Call, calledName, type Expression, receiverOf } from "../expression.js";
import type { Scene } from "../linking/scene.js";
import { below, HOLE, type Text, textOf } from "../linking/texts.js";
import { flaskRouter } from "./flask.js";
import { methodIn, methodOf, ofCalls, type Request, request } from "./framework.js";

const CLIENT = /^(requests(\.[Ss]ession\(\))?|httpx(\.(Async)?Client\(\))?|aiohttp\.ClientSession\(\))$/;
const TEST_CLIENT = /(TestClient|APIClient|\.test_client|django\.test\.(client\.)?(Async)?Client)\(\)$/;

/** requests, httpx and aiohttp, and the test clients that are called as they are. */
export const requests = ofCalls((call, scene) => {
  const name = calledName(call);
  const namesMethod = name === "request" || name === "stream";
  if (!namesMethod && !methodIn(name)) return [];
  const method = namesMethod ? methodOf(scene, call.named.method ?? call.args[0]) : methodIn(name);
  const url = () => textOf(scene, call.named.url ?? call.args[Number(namesMethod)]);
  if (isFixture(call, scene)) return request(method, url(), {});

  const client = scene.result(receiverOf(call));
  const test = testedBy(client, scene);
  if (!test && !CLIENT.test(scene.dotted(client))) return [];
  const base = test ? undefined : baseOf(client, scene);
  return request(method, base ? below(base, url()) : url(), test);
});

/** pytest passes a test its `client`, and Django's test cases have one. */
function isFixture(call: Call, scene: Scene): boolean {
  const client = receiverOf(call);
  const name = client.kind === "member" ? client.name : client.kind === "parameter" ? client.label : "";
  return /^((async|api|admin|test|auth)_)?client$/.test(name ?? "") && isTestPath(scene.path);
}

function testedBy(client: Expression, scene: Scene): Request["test"] {
  const isTestClient = TEST_CLIENT.test(scene.dotted(client));
  if (client.kind !== "call") return isTestClient ? {} : undefined;
  if (!isTestClient && !client.named.app && !isAsgi(client.named.transport)) return undefined;
  const application = client.named.app ?? client.args[0] ?? receiverOf(client);
  return { router: flaskRouter(scene, scene.result(application))?.id };
}

const isAsgi = (transport: Expression | undefined) =>
  transport?.kind === "call" && calledName(transport) === "ASGITransport";

function baseOf(client: Expression, scene: Scene): Text | undefined {
  if (client.kind === "call") return client.named.base_url && textOf(scene, client.named.base_url);
  return client.kind === "parameter" && scene.dotted(client).startsWith("httpx")
    ? { text: HOLE, labels: [client.label ?? ""] }
    : undefined;
}
