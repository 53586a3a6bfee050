import { z } from "zod";
import { ollamaAddress } from "../ollama/address.js";
import { connect } from "../server.js";
import type { OpenEmbedder } from "./embedder.js";
import { createServed, type RequestVectors } from "./served.js";

const answerSchema = z.object({ embeddings: z.array(z.array(z.number())) });

export const open: OpenEmbedder = async (model, { baseUrl, apiKey, signal }) => {
  const server = connect(baseUrl ?? ollamaAddress(), apiKey);
  const request: RequestVectors = async (input, signal) => {
    const body = { model, input, truncate: true };
    return (await server.json("/api/embed", answerSchema, { body, signal })).embeddings;
  };
  return createServed(`ollama/${model}`, request, signal);
};
