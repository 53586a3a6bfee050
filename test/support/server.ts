import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { estimateTokens } from "../../src/model/estimate.js";

/**
 * An HTTP server on a free loopback port, closed when the test ends. A route is a path with its JSON answer, or with
 * a function of the body, response and request that returns the answer or writes it. Other paths get 404.
 */
export async function startServer(routes) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : undefined;
    requests.push({ path: request.url, body, headers: request.headers });
    const route = routes[request.url] ?? routes["*"] ?? refuse(404, { error: "not found" });
    const answer = typeof route === "function" ? await route(body, response, request) : route;
    if (answer !== undefined) response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(stop);
  const bodies = (path: string) => requests.filter((request) => request.path === path).map(({ body }) => body);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, bodies, stop };
}

export const refuse = (status: number, body) => (_body, response) => {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
};

/** Answers with each route in turn, and then with the last one again. */
export function inTurn(...routes) {
  return (...call) => {
    const route = routes.length > 1 ? routes.shift() : routes[0];
    return typeof route === "function" ? route(...call) : route;
  };
}

/** A stream of server-sent events. A string is a piece of the reply. */
export const events =
  (parts, { end = true } = {}) =>
  (_body, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const part of parts) {
      const event = typeof part === "string" ? { choices: [{ delta: { content: part } }] } : part;
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    if (end) response.end();
  };

export const finished = (reason = "stop") => ({ choices: [{ delta: {}, finish_reason: reason }] });

/** A reply of calls, each a name and the text of its arguments. */
export function calling(...calls) {
  const tool_calls = calls.map(([name, text], index) => ({
    index,
    id: `c${index}`,
    function: { name, arguments: text },
  }));
  return events([{ choices: [{ delta: { tool_calls } }] }, finished("tool_calls")]);
}

/** A stream of JSON lines, as Ollama writes. A string is a piece of the reply. */
export const lines = (parts) => (_body, response) => {
  const objects = parts.map((part) => (typeof part === "string" ? { message: { content: part }, done: false } : part));
  response.end(objects.map((object) => `${JSON.stringify(object)}\n`).join(""));
};

/** A server that speaks only the common part of OpenAI's protocol, unless `routes` adds more. */
export function startCompatible(chat, routes = {}) {
  return startServer({ "/v1/models": { data: [{ id: "coder-7b" }] }, "/v1/chat/completions": chat, ...routes });
}

/** A llama-server that counts tokens as `estimateTokens` does, and gives no probabilities. */
export function startLlamaServer(chat, window = 4096, routes = {}) {
  return startCompatible(chat, {
    "/v1/models": { data: [{ id: "coder-7b", owned_by: "llamacpp", meta: { n_ctx_train: 262_144 } }] },
    "/props": { default_generation_settings: { n_ctx: window } },
    "/apply-template": ({ messages }) => ({ prompt: messages.map(({ content }) => content).join("\n") }),
    "/tokenize": ({ content }) => ({ tokens: new Array(estimateTokens(content)).fill(0) }),
    ...routes,
  });
}

/** An Ollama that loads a model with the window that it is asked for, or else with 8,192. */
export function startOllama(chat, routes = {}) {
  let running = [];
  return startServer({
    "/api/tags": { models: [{ name: "coder:7b" }] },
    "/api/show": { model_info: { "qwen2.context_length": 262_144 }, details: { parameter_size: "7.6B" } },
    "/api/ps": () => ({ models: running }),
    "/api/chat": (body, response) => {
      running = [{ name: body.model, context_length: body.options.num_ctx ?? 8192 }];
      return body.messages.length === 0 ? { done: true, done_reason: "load" } : chat(body, response);
    },
    ...routes,
  });
}
