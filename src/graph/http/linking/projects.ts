import { folderOf, foldersUpFrom, joinPath } from "../../languages/folders.js";
import type { Index } from "./scene.js";

const MANIFESTS =
  "package.json pyproject.toml setup.py requirements.txt manage.py go.mod pom.xml build.gradle build.gradle.kts Dockerfile".split(
    " ",
  );
const SPRING_SETTINGS = ["properties", "yml", "yaml"].map((ending) => `src/main/resources/application.${ending}`);
const CONVENTIONAL =
  /^(?:.*?\/)??(?:services|apps|packages|cmd)\/[^/]+(?=\/)|^.*?(?=\/(?:src|Controllers)\/)|^[^/]+(?=\/)/;

const NAME = /(?:^\s*"?name"?\s*[:=]\s*["']?|^module \S*?|^spring\.application\.name\s*=\s*)([\w@./-]+)/m;
const PORTS =
  /(?:^EXPOSE |^server\.port\s*=\s*|^server:\r?\n(?:[ \t].*\r?\n)*?[ \t]+port:\s*|(?<="applicationUrl".*)localhost:|--port[ =",]+)(?:\$\{\w+:)?(\d{2,5})/gm;

const asText = (text: string) => text;
const projects = new WeakMap<Index, Map<string, string | undefined>>();

/** The folder of the nearest manifest below the root or, without one, what the usual layouts suggest. */
export function projectOf(index: Index, path: string): string {
  const known = projects.get(index) ?? new Map<string, string | undefined>();
  projects.set(index, known);
  const folder = folderOf(path);
  if (!known.has(folder)) {
    const hasManifest = (each: string) => MANIFESTS.some((name) => index.catalog.has(joinPath(each, name)));
    known.set(
      folder,
      foldersUpFrom(folder).find((each) => each !== "" && hasManifest(each)),
    );
  }
  const dotnet = path.endsWith(".cs") ? dotnetProjectOf(index, folder) : undefined;
  return dotnet ?? known.get(folder) ?? (path.startsWith("src/") ? "" : (CONVENTIONAL.exec(path)?.[0] ?? ""));
}

/** A `.csproj` may have any name, but a service has one of these beside it. */
function dotnetProjectOf({ catalog }: Index, folder: string): string | undefined {
  return foldersUpFrom(folder).find((each) =>
    ["Program.cs", "appsettings.json"].some((name) => catalog.has(joinPath(each, name))),
  );
}

const textsIn = ({ catalog }: Index, project: string, names: string[]) =>
  names.flatMap((name) => catalog.read(joinPath(project, name), asText) ?? []);

/** The names and ports that a project's own settings give it. */
export function identityOf(index: Index, project: string): { names: string[]; ports: string[] } {
  const named = textsIn(index, project, ["package.json", "pyproject.toml", "go.mod", ...SPRING_SETTINGS]);
  const listening = textsIn(index, project, ["Dockerfile", "Properties/launchSettings.json", ...SPRING_SETTINGS]);
  return {
    names: named.flatMap((text) => NAME.exec(text)?.[1]?.replace(/.*\//, "") ?? []),
    ports: listening.flatMap((text) => Array.from(text.matchAll(PORTS), ([, port = ""]) => port)),
  };
}

export function springContextPath(index: Index, project: string): string {
  return /context-path\s*[:=]\s*["']?([\w/.-]+)/.exec(textsIn(index, project, SPRING_SETTINGS).join("\n"))?.[1] ?? "";
}
