import type { Answer, Call } from "../command.js";
import { setUp } from "../first-start.js";
import { plain } from "../terminal.js";

export async function init(call: Call<{ yes?: boolean }>): Promise<Answer> {
  const saved = await setUp(call);
  return {
    json: saved,
    text: plain(`${saved.model}, window ${saved.window ?? "as large as fits"}, tests: ${saved.test ?? "none"}`),
  };
}
