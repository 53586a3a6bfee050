// A Jupyter notebook is read as a script: its cells in order, each under a marker line, and none of its outputs.
// Wherever Keyhole gives or takes a line number in a notebook, it is a line of that script, never of the JSON.
//
//     # %% cell 1 [markdown]
//     # Load the sales.
//
//     # %% cell 2
//     sales = load("sales.csv")

export interface Cell {
  /** `python` for the code of a Python notebook. Otherwise `markdown`, `raw`, or the language of the kernel. */
  kind: string;
  /** The script's lines that hold the cell's source, from 1 and both included. The marker is the line before them. */
  startLine: number;
  endLine: number;
}

export interface Notebook {
  script: string;
  /** In the order of the file's `cells`. Each has at least one line. */
  cells: Cell[];
}

/** Matches a marker line. It captures the cell's number, from 1, and its kind unless that is `python`. */
export const CELL_MARKER = /^# %% cell (\d+)(?: \[(\S+)\])?$/;

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path);

/** The text whose lines are a file's lines: a notebook's script, and any other file as it is. */
export function sourceText(path: string, text: string): string {
  return (isNotebook(path) && parseNotebook(text)?.script) || text;
}

/** Undefined if the text is no notebook of format 4, as after a merge conflict. Such a file is read as it is. */
export function parseNotebook(json: string): Notebook | undefined {
  const { cells: stored, metadata } = parseJson(json) ?? {};
  if (!Array.isArray(stored)) return undefined;
  const language = String(metadata?.kernelspec?.language ?? metadata?.language_info?.name ?? "python");
  const codeKind = /python/i.test(language) ? "python" : language.toLowerCase().replace(/\s+/g, "-");

  const lines: string[] = [];
  const cells = stored.map((cell, index): Cell => {
    const kind = cell?.cell_type === "code" ? codeKind : cell?.cell_type === "markdown" ? "markdown" : "raw";
    if (index > 0) lines.push("");
    const marker = lines.push(`# %% cell ${index + 1}${kind === "python" ? "" : ` [${kind}]`}`);
    for (const line of [cell?.source].flat().join("").split(/\r?\n/))
      lines.push(isProse(kind) ? commented(line) : line);
    return { kind, startLine: marker + 1, endLine: lines.length };
  });
  return { script: `${lines.join("\n")}\n`, cells };
}

/** What a cell's `source` is to hold, for these lines of a script. */
export function cellSource(kind: string, lines: readonly string[]): string {
  return (isProse(kind) ? lines.map((line) => line.replace(/^#( |$)/, "")) : lines).join("\n");
}

const isProse = (kind: string) => kind === "markdown" || kind === "raw";
const commented = (line: string) => (line === "" ? "#" : `# ${line}`);

/** As far as it is read, and with nothing taken for granted. */
interface Stored {
  cells?: ({ cell_type?: unknown; source?: unknown } | null)[];
  metadata?: { kernelspec?: { language?: unknown }; language_info?: { name?: unknown } };
}

function parseJson(text: string): Stored | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
