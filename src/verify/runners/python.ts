import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { readText } from "../../workspace/files.js";
import { quote } from "../../workspace/process.js";
import type { Tree } from "../../workspace/tree.js";
import { asset, type Call } from "../runner.js";

export const PYTHON_TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;

const ENVIRONMENTS = [".venv", "venv", "env"].flatMap((name) => [`${name}/bin/python`, `${name}/Scripts/python.exe`]);
const MANAGERS = { "uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv" };
const SETTINGS_FILES = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];

/** The command that starts the project's own Python on the code in the tree. */
export function pythonCommand(tree: Tree, files: string[]): string {
  const environment = ENVIRONMENTS.find((path) => existsSync(join(tree.root, path)));
  const manager = Object.entries(MANAGERS).find(([lock, name]) => files.includes(lock) && isOnPath(name))?.[1];
  const python = environment ?? (manager ? `${manager} run python` : isOnPath("python") ? "python" : "python3");
  // Without this, a `src` layout imports nothing or, worse, an installed copy that no edit reaches.
  const hasSourceFolder = files.some((file) => /^src\/.+\.py$/.test(file)) && !files.includes("src/__init__.py");
  return hasSourceFolder && process.platform !== "win32" ? `PYTHONPATH=src ${python}` : python;
}

export function mentionsPytest(tree: Tree, files: string[]): boolean {
  return (
    files.some((file) => /(^|\/)(conftest\.py|\.?pytest\.(ini|toml))$/.test(file)) ||
    SETTINGS_FILES.some((file) => files.includes(file) && readText(tree, file)?.includes("pytest"))
  );
}

/** The launcher's words. One that sets `PYTHONPATH` would hide Keyhole's plugins, so they are added to it. */
export function pythonLauncher({ launcher }: Call): string[] {
  return launcher.map(({ raw }) => (raw.startsWith("PYTHONPATH=") ? raw + delimiter + quote(asset("python")) : raw));
}

function isOnPath(program: string): boolean {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.some((folder) => existsSync(join(folder, program)) || existsSync(join(folder, `${program}.exe`)));
}
