import { z } from "zod";
import { KeyholeError } from "../../errors.js";
import { connect } from "../server.js";
import type { OpenEmbedder } from "./embedder.js";
import { createServed, type RequestVectors } from "./served.js";

const answerSchema = z.object({
  data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()) })),
});

export const open: OpenEmbedder = async (model, { baseUrl, apiKey, signal }) => {
  if (baseUrl === undefined || !URL.canParse(baseUrl)) {
    throw new KeyholeError("input", `The embedder openai/${model} needs its server's address; pass --base-url.`);
  }
  const server = connect(baseUrl, apiKey);
  // An address with some other path than /v1 is a gateway's, and is used as it is.
  const path = /^(\/*|.*\/v1\/*)$/.test(new URL(baseUrl).pathname) ? "/v1/embeddings" : "/embeddings";
  const request: RequestVectors = async (input, signal) => {
    const { data } = await server.json(path, answerSchema, { body: { model, input }, signal });
    return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  };
  return createServed(`openai/${model}`, request, signal);
};
