import { z } from "zod";
import { KeyholeError } from "../errors.js";
import { defineTool } from "./tool.js";

export const fetch = defineTool({
  name: "fetch",
  description: "Read a web page",
  schema: z.object({ url: z.string().min(1) }),
  effect: "other",
  verbs: { fetch: { usage: "fetch URL", takes: /^https?:\/\/\S+$/, read: (url) => ({ url }) } },
  action: ({ url }) => ["fetch", url],

  async run({ url }, { allows, signal }) {
    const admit = async ({ host, href }: URL) => {
      const reason = `The model wants to read ${href}. "sandboxAllow": { "hosts": ["${host}"] } allows that host.`;
      if (!(await allows({ hosts: [host] }, reason)))
        throw new KeyholeError("refused", `The user has not allowed ${host}.`);
    };
    const { fetchPage } = await import("../workspace/web.js");
    return { text: (await fetchPage(url, admit, signal)).trim() || "The page is empty." };
  },
});
