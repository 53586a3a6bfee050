import { type Call, calledName, chainOf, receiverOf } from "../expression.js";
import type { Scene } from "../linking/scene.js";
import { below, HOLE, type Text, textOf } from "../linking/texts.js";
import { methodIn, methodOf, ofCalls, type Request, request } from "./framework.js";

/** The JDK's HttpClient, and Spring's RestTemplate, RestClient and WebClient. */
export const javaClient = ofCalls((call, scene) => {
  const name = calledName(call);
  const receiver = scene.result(receiverOf(call));
  const client = scene.dotted(receiver);
  const chain = chainOf(receiver);
  if (name === "build") return /\bHttpRequest\.newBuilder\(\)/.test(client) ? built(chain, scene) : [];
  const url = () => withHoles(textOf(scene, call.args[0]));
  if (/^(Test)?RestTemplate\(\)$/.test(client))
    return request(name === "exchange" ? methodOf(scene, call.args[1]) : methodIn(name), url());
  const [verb] = chain;
  if (name !== "uri" || !verb || !/^(Web|Rest)Client\b/.test(client)) return [];
  const base = chain.find((each) => /^(baseUrl|create)$/.test(calledName(each)))?.args[0];
  const origin = base ? textOf(scene, base) : { text: HOLE, labels: [receiverOf(verb).label ?? ""] };
  return request(methodIn(calledName(verb)) ?? methodOf(scene, verb.args[0]), below(origin, url()));
});

function built(chain: Call[], scene: Scene): Request[] {
  const uri = chain.find((call) => /^(uri|newBuilder)$/.test(calledName(call)))?.args[0];
  const verb = chain.find((call) => /^([A-Z]+|method)$/.test(calledName(call)));
  const method = verb ? (methodIn(calledName(verb)) ?? methodOf(scene, verb.args[0])) : "GET";
  return request(method, textOf(scene, uri));
}

/** Spring's clients fill in `{id}` themselves. */
const withHoles = (url: Text): Text => ({ ...url, text: url.text.replace(/\{\w+\}/g, HOLE) });
