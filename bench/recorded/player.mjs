// A model that gives recorded replies in turn, whatever it is asked, and counts what each prompt showed.

/** As the recorded models' tokenizers count code and prose together. */
export const tokensIn = (text) => Math.floor(text.length / 3.5);
/** Paths, and names that no plain word could be: with an underscore or a capital inside. */
const NAME = /[\w.-]+(?:\/[\w.-]+)*\.[a-z]{2,4}\b|\b_*[A-Za-z]\w*(?:_|[a-z][A-Z])\w+/g;

const stringsIn = (value) =>
  typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [String(value)];
const callText = ({ name, args }) => [name, ...stringsIn(args)].join("\n");

function flattened(messages, tools) {
  const parts = messages.flatMap(({ role, content, reasoning, calls = [] }) => [
    ...[role, reasoning, content],
    ...calls.map((call) => callText({ name: call.name, args: JSON.parse(call.arguments) })),
  ]);
  return [JSON.stringify(tools?.map((tool) => ({ type: "function", function: tool }))), ...parts]
    .filter(Boolean)
    .join("\n");
}

/** The names that a reply uses, that the results just before it hold, and that had not come up until then. */
function namesTaken(reply, outputs, earlier) {
  const used = new Set(reply.calls.map(callText).join("\n").replaceAll("/testbed/", "").match(NAME));
  const printed = outputs.join("\n");
  return [...used].filter((name) => printed.includes(name) && !earlier.includes(name));
}

/** A path counts as shown if its folder and its file's name both are. */
const showsName = (prompt, name) => name.split(/\/(?=[^/]*$)/).every((part) => prompt.includes(part));
const showsLines = (prompt, text) => text.split("\n").every((line) => prompt.includes(line.trim()));

export function createPlayer(task, replies, window) {
  const counts = { played: 0, edits: 0, editsShown: 0, names: 0, namesShown: 0, read: 0, recorded: tokensIn(task) };
  const record = { counts, prompts: [], misses: [], cpuSeconds: [] };
  let [cached, earlier, clock] = ["", task, undefined];

  function score(prompt, reply) {
    const last = replies[counts.played - 1];
    const tally = (things, isShown, all, shown) => {
      counts[all] += things.length;
      counts[shown] += things.filter(isShown).length;
      record.misses.push(
        ...things.filter((one) => !isShown(one)).map((missed) => ({ step: counts.played, [all]: missed })),
      );
    };
    tally(reply.passages, (passage) => showsLines(prompt, passage), "edits", "editsShown");
    tally(namesTaken(reply, last?.outputs ?? [], earlier), (name) => showsName(prompt, name), "names", "namesShown");
    earlier += [...(last?.outputs ?? []), reply.reasoning, ...reply.calls.map(callText)].join("\n");
    counts.recorded += tokensIn(reply.outputs.join(""));
    counts.played++;
  }

  const model = {
    ...{ id: "custom/recorded", window, parameters: 35, supportsTools: true, replaysReasoning: "always" },
    countTokens: async (messages, tools) => Math.ceil(tokensIn(flattened(messages, tools)) * 1.02),
    close: async () => {},
    async chat({ messages, tools }) {
      const { user, system } = process.cpuUsage(clock);
      if (clock) record.cpuSeconds.push((user + system) / 1e6);
      const prompt = flattened(messages, tools);
      const reply = replies[counts.played] ?? { text: "The change is complete.", reasoning: "", calls: [] };
      let shared = 0;
      while (shared < cached.length && cached[shared] === prompt[shared]) shared++;
      counts.read += tokensIn(prompt.slice(shared));
      record.prompts.push(prompt);
      if (reply.calls.length > 0) score(prompt, reply);

      const calls = reply.calls.map(({ name, args }, at) => ({
        id: `${counts.played}-${at}`,
        name,
        arguments: JSON.stringify(args),
      }));
      cached = flattened(
        [...messages, { role: "assistant", content: reply.text, reasoning: reply.reasoning, calls }],
        tools,
      );
      const usage = {
        promptTokens: tokensIn(prompt),
        cachedTokens: tokensIn(prompt.slice(0, shared)),
        completionTokens: 0,
      };
      clock = process.cpuUsage();
      return { text: reply.text, reasoning: reply.reasoning, calls, finish: "stop", usage };
    },
  };
  return { model, record };
}
