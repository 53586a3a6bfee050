/** What a package says of itself. */
export interface Manifest {
  name?: string;
  description?: string;
  /** Each way to start it, and what that runs. */
  entries?: [name: string, target: string][];
}

type Table = Record<string, unknown>;

const table = (value: unknown): Table => (typeof value === "object" && value !== null ? (value as Table) : {});
const string = (value: unknown) => (typeof value === "string" ? value : undefined);
const about = ({ name, description }: Table): Manifest => ({ name: string(name), description: string(description) });
const pairs = (value: unknown) =>
  Object.entries(table(value)).filter((pair): pair is [string, string] => typeof pair[1] === "string");
const parseToml = async (text: string): Promise<Table> => (await import("smol-toml")).parse(text);

/** Each kind of manifest, by its file's name. A reader may throw on a malformed one. */
export const MANIFESTS: [fileName: RegExp, read: (text: string, fileName: string) => Manifest | Promise<Manifest>][] = [
  [/^(package|composer)\.json$/, readPackageJson],
  [/^pyproject\.toml$/, readPyproject],
  [/^setup\.(cfg|py)$/, readSetup],
  [/^Cargo\.toml$/, async (text) => about(table((await parseToml(text)).package))],
  [/^go\.mod$/, (text) => ({ name: /^module\s+(\S+)/m.exec(text)?.[1] })],
  [/^pom\.xml$/, (text) => ({ name: /<artifactId>([^<]+)/.exec(text.replace(/<parent>.*?<\/parent>/s, ""))?.[1] })],
  [/\.(csproj|gemspec)$/, (_, fileName) => ({ name: fileName.replace(/\.\w+$/, "") })],
];

function readPackageJson(text: string): Manifest {
  const json = table(JSON.parse(text));
  const commands = typeof json.bin === "string" ? { [string(json.name) ?? "bin"]: json.bin } : json.bin;
  return { ...about(json), entries: [...pairs(commands), ...pairs({ "npm start": table(json.scripts).start })] };
}

async function readPyproject(text: string): Promise<Manifest> {
  const toml = await parseToml(text);
  const project = table(toml.project ?? table(toml.tool).poetry);
  return { ...about(project), entries: pairs(project.scripts) };
}

/** `setup.py` is a program, so this finds only what it states as plainly as `setup.cfg` does. */
function readSetup(text: string, fileName: string): Manifest {
  const value = fileName.endsWith(".py") ? `["']([^"'\\n]+)["'],` : "(.+)";
  const field = (key: string) => new RegExp(`^[ \\t]*${key} *= *${value}`, "m").exec(text)?.[1];
  const scripts = text.split("console_scripts")[1]?.split(/\]|\n\S/, 1)[0] ?? "";
  const entries = [...scripts.matchAll(/\b([\w.-]+) *= *([\w.]+:[\w.]+)/g)];
  return {
    name: field("name"),
    description: field("description"),
    entries: entries.map(([, name = "", target = ""]) => [name, target]),
  };
}
