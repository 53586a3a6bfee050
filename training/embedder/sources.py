"""Fetches the listed packages with each registry's own client, and yields their source files."""

import re
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

# A package's name, a path within it, and the file's content.
File = tuple[str, str, bytes]

# Copies of other projects would bring in code that is not listed, and bundles repeat the sources.
SKIPPED = re.compile(r"(^|/)(_?vendor(ed)?|extern(als?)?|third_party|node_modules|dist|static|testdata|cmd)/")


def is_source(path: str, *endings: str) -> bool:
    return path.endswith(endings) and not path.endswith(".d.ts") and not SKIPPED.search(path)


def run(*command: str, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def pypi(versions: dict[str, str], folder: Path) -> Iterator[File]:
    def wheels(name: str) -> list[Path]:
        return sorted(path for path in folder.iterdir() if path.name.lower().startswith(f"{name}-{versions[name]}-"))

    missing = [f"{name}=={version}" for name, version in versions.items() if not wheels(name)]
    if missing:
        flags = ["--no-deps", "--only-binary=:all:", "--python-version=3.11"]
        run(sys.executable, "-m", "pip", "download", *flags, *missing, cwd=folder)
    for name in versions:
        with zipfile.ZipFile(wheels(name)[0]) as wheel:
            yield from ((name, path, wheel.read(path)) for path in sorted(wheel.namelist()) if is_source(path, ".py"))


def npm(versions: dict[str, str], folder: Path) -> Iterator[File]:
    archives = {name: folder / f"{name}-{version}.tgz" for name, version in versions.items()}
    missing = [f"{name}@{version}" for name, version in versions.items() if not archives[name].exists()]
    if missing:
        run("npm", "pack", "--silent", "--ignore-scripts", *missing, cwd=folder)
    for name, path in archives.items():
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and is_source(member.name, ".js", ".mjs", ".ts"):
                    yield name, member.name, archive.extractfile(member).read()


def crates(versions: dict[str, str], folder: Path) -> Iterator[File]:
    roots = {name: folder / "vendor" / f"{name}-{version}" for name, version in versions.items()}
    if not all(root.exists() for root in roots.values()):
        wanted = "".join(f'{name} = {{ version = "={v}", default-features = false }}\n' for name, v in versions.items())
        manifest = '[package]\nname = "corpus"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[workspace]\n[dependencies]\n'
        (folder / "Cargo.toml").write_text(manifest + wanted)
        run("cargo", "vendor", "--quiet", "--versioned-dirs", cwd=folder)
    for name, root in roots.items():
        yield from ((name, path, (root / path).read_bytes()) for path in files_under(root, ".rs"))


def go(versions: dict[str, str], folder: Path) -> Iterator[File]:
    version, root = run("go", "env", "GOVERSION", "GOROOT", cwd=folder).splitlines()
    if version != versions["std"]:
        sys.exit(f"This is {version}; set GOTOOLCHAIN={versions['std']} to read the listed standard library.")
    for path in files_under(Path(root, "src"), ".go"):
        yield f"go/{path.split('/')[0]}", path, Path(root, "src", path).read_bytes()


def files_under(root: Path, ending: str) -> list[str]:
    paths = (path.relative_to(root).as_posix() for path in root.rglob(f"*{ending}") if path.is_file())
    return sorted(path for path in paths if is_source(path, ending))


REGISTRIES = {"pypi": pypi, "npm": npm, "crates": crates, "go": go}


def read_sources(listing: dict, work: Path) -> Iterator[File]:
    for registry, read in REGISTRIES.items():
        (work / registry).mkdir(parents=True, exist_ok=True)
        yield from read(listing[registry], work / registry)
