import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { KeyholeError, messageOf } from "../../../errors.js";

export function unconvertible(reason: string): KeyholeError {
  return new KeyholeError("model", `This model cannot be converted, because ${reason}; use a GGUF build of it.`);
}

/** Reads one of the JSON files that describe a model. */
export async function readDescription<T>(folder: string, file: string, schema: z.ZodType<T>): Promise<T> {
  try {
    return schema.parse(JSON.parse(await readFile(join(folder, file), "utf8")));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const reason = issue ? `${issue.path.join(".")}: ${issue.message}` : messageOf(error);
    throw unconvertible(`its ${file} is not usable (${reason})`);
  }
}
