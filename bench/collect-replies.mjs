import { estimateTokens } from "../dist/model/estimate.js";
import { openModel } from "../dist/model/open.js";
import { settingsSchema } from "../dist/settings/schema.js";
import { hasSaidEnough } from "../dist/tools/action-lines.js";
import { addReply, readReplies } from "./replies/corpus.mjs";
import { FORMS, pieceFor } from "./replies/requests.mjs";
import { openSources } from "./replies/sources.mjs";

/** A run's first and later temperatures. */
const TEMPERATURES = [0.2, 0.8];
/** Shorter than in a run, where prose after the code costs a third of the time. */
const TRAILING_PROSE = 80;

const [modelName, ...wanted] = process.argv.slice(2);
const counts = wanted.map((pair) => pair.split("="));
if (counts.length === 0 || !counts.every(([form, count]) => form in FORMS && count > 0)) {
  throw new Error(`Give a model, then FORM=COUNT for any of: ${Object.keys(FORMS).join(", ")}.`);
}

function isComplete(form, written) {
  const parts = written.split(/^ *```/m);
  const isClosed = parts.length > 1 && parts.length % 2 === 1 && !/^\w/.test(parts.at(-1));
  if (isClosed && parts.at(-1).length > TRAILING_PROSE) return true;
  return ["edit-symbol", "search-replace"].includes(form) && hasSaidEnough(written);
}

const sources = await openSources();
const host = { confirm: async () => true, emit: ({ text }) => text && console.error(text) };
const model = await openModel(settingsSchema.parse({ model: modelName, window: 2048, seed: 0 }), host);
const known = new Set(readReplies().map(({ id }) => id));
for (const [form, count] of counts) {
  for (let number = 0; number < count; number++) {
    const id = `${modelName.split("/").at(-1)}/${form}/${number}`;
    if (known.has(id)) continue;
    const { code, ...piece } = pieceFor(sources, id, form);
    let written = "";
    const { text, finish } = await model.chat({
      messages: FORMS[form]({ ...piece, code }),
      maxTokens: estimateTokens(code) + 140,
      temperature: TEMPERATURES[number % 2],
      seed: number,
      onText(more) {
        written += more;
        return isComplete(form, written) ? "stop" : undefined;
      },
    });
    addReply({ id, form, ...piece, finish, text });
    known.add(id);
    console.error(id);
  }
}
await model.close();
for (const { graph } of sources.values()) graph.close();
