import { quote } from "../workspace/process.js";

// Models call the tools of the agents that they were trained in, whatever they are offered.

type Args = Record<string, unknown>;

/** By our name: the names that other agents have for it, in lower case and without a namespace. */
const TOOL_NAMES: Record<string, string> = {
  read: "read_file open_file view view_file list_directory list_dir ls print_tree",
  edit: "edit_file str_replace replace search_replace multiedit insert apply_patch",
  write: "write_file create_file",
  bash: "shell shell_command run_shell_command run_command exec exec_command execute_bash terminal",
  grep: "grep_search search_file_content glob find",
  plan: "todo_write todowrite update_plan",
  ask_user: "ask_user_question askuserquestion question",
  ask: "task",
  fetch: "web_fetch webfetch fetch_url",
};

const ARGUMENT_NAMES: Record<string, string> = {
  path: "file_path filePath file filename target_file dir_path directory",
  oldText: "old_string oldString old_str old_text",
  newText: "new_string newString new_str new_text",
  all: "replace_all replaceAll",
  content: "file_text contents",
  offset: "line_start start_line",
  command: "cmd",
  patch: "patchText diff input",
  afterLine: "insert_line",
  isBackground: "is_background run_in_background",
  glob: "include",
  question: "prompt",
};

const inverted = (table: Record<string, string>) =>
  new Map(Object.entries(table).flatMap(([ours, theirs]) => theirs.split(" ").map((name) => [name, ours] as const)));
const [TOOLS, ARGUMENTS] = [inverted(TOOL_NAMES), inverted(ARGUMENT_NAMES)];
/** Nobody asks for more seconds than this, so a larger timeout is in milliseconds. */
const MOST_SECONDS = 1800;

/** Each takes the arguments under our names, and the name that was called. */
const ADAPTERS: Record<string, (args: Args, called: string) => Args> = {
  read({ view_range: range, line_end, end_line, symbol, ...args }, called) {
    const [first, last] = Array.isArray(range) ? range : [args.offset, line_end ?? end_line];
    // The agents that have `read_file` count its offset from 0.
    const offset = called === "read_file" && first !== undefined && last === undefined ? Number(first) + 1 : first;
    const limit = Number(last) > 0 ? Number(last) - Number(offset ?? 1) + 1 : args.limit;
    return { path: withSymbol(args.path, symbol) || ".", offset, limit };
  },
  edit({ symbol, content, ...args }, called) {
    const listed = typeof args.edits === "string" ? JSON.parse(args.edits) : args.edits;
    const flat = args.oldText === undefined ? undefined : [{ newText: "", ...args }];
    const edits = (listed === undefined ? flat : [listed].flat())?.map(renamed);
    const code = args.code ?? (edits ? undefined : (args.newText ?? content));
    return {
      ...args,
      path: withSymbol(args.path, symbol) ?? (args.patch ? "" : undefined),
      ...(called === "search_replace" && content ? { body: content } : { edits, code }),
    };
  },
  write: (args) => ({ ...args, content: args.content ?? args.code ?? args.text }),
  bash({ command, workdir, timeout, timeout_ms, ...args }) {
    const words = Array.isArray(command) ? command.map(String) : undefined;
    const line =
      words &&
      (words.length === 3 && /^-l?c$/.test(words[1] ?? "")
        ? words[2]
        : words.length === 1
          ? words[0]
          : words.map(quote).join(" "));
    const script = line ?? command;
    const limit = timeout_ms
      ? Number(timeout_ms) / 1000
      : Number(timeout) / (Number(timeout) > MOST_SECONDS ? 1000 : 1);
    const placed = workdir ? `cd ${quote(String(workdir))} && {\n${script}\n}` : script;
    return { ...args, command: placed, seconds: limit || args.seconds };
  },
  search: (args) => ({ ...args, query: args.query ?? args.pattern }),
  grep: ({ pattern, query, ...args }, called) => ({
    ...args,
    [called === "glob" || called === "find" ? "glob" : "pattern"]: pattern ?? query,
  }),
  plan({ todos, plan, ...args }) {
    const items = [todos ?? plan ?? []]
      .flat()
      .map((item) => (typeof item === "string" ? { step: item } : (item as Args)));
    const texts = (some: Args[]) => some.map((item) => item.content ?? item.step);
    const isDone = ({ status }: Args) => status === "completed";
    return items.length > 0
      ? { steps: texts(items.filter((item) => !isDone(item))), finished: texts(items.filter(isDone)) }
      : args;
  },
};

/** A call under our names. It throws a `SyntaxError` if an argument that holds JSON does not parse. */
export function inOurNames(name: string, given: Args): { name: string; args: Args } {
  const bare = name.trim().replace(/^.*\./, "").toLowerCase();
  // These hold several tools, and `command` says which is meant.
  const called = /^(str_replace_editor|str_replace_based_edit_tool|file_editor)$/.test(bare)
    ? String(given.command).replace("create", "write")
    : bare;
  const ours = TOOLS.get(called) ?? called;
  const args = renamed(given);
  return { name: ours, args: Object.hasOwn(ADAPTERS, ours) ? (ADAPTERS[ours]?.(args, called) ?? args) : args };
}

function renamed(args: unknown): Args {
  const given = Object.entries(args ?? {}).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([key, value]) => [ARGUMENTS.get(key) ?? key, value]));
}

const withSymbol = (path: unknown, symbol: unknown) =>
  symbol && !String(symbol).includes("::") ? [path, symbol].filter(Boolean).join("::") : symbol || path;
