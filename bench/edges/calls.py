"""Print as JSON every call in a tree, with what jedi says that it calls. Arguments: the tree, a cache folder."""

import ast
import functools
import json
import sys
from pathlib import Path

import jedi

ROOT = Path(sys.argv[1])
PROJECT = jedi.Project(ROOT)
jedi.settings.cache_directory = sys.argv[2]
# What callers happen to pass for a parameter is no definite callee.
jedi.settings.dynamic_params = False


def script_of(path, appended=""):
    code = path.read_text(encoding="utf-8") + appended
    return jedi.Script(code, path=path, project=PROJECT, environment=jedi.InterpreterEnvironment())


def definite(names):
    return [name for name in names if name.type in ("function", "class") and name.line]


def in_tree(names):
    return [name for name in names if name.module_path and name.module_path.is_relative_to(ROOT)]


def places(names):
    return [
        {"path": name.module_path.relative_to(ROOT).as_posix(), "line": name.line, "name": name.name}
        for name in in_tree(names)
    ]


@functools.cache
def constructor(path, class_name):
    """Asked as `Class.__init__` at the end of the class's file, so that jedi follows inheritance."""
    return places(script_of(path, f"\n{class_name}.__init__").goto())


def called_names(module):
    for node in ast.walk(module):
        called = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
        yield from (each for each in called if isinstance(each, (ast.Name, ast.Attribute)))


def sites_in(path):
    script = script_of(path)
    source = path.read_bytes()
    lines = source.splitlines()
    for node in called_names(ast.parse(source)):
        position = node.end_lineno, len(lines[node.end_lineno - 1][: node.end_col_offset].decode())
        declared = script.goto(*position, follow_imports=True)
        found = definite(declared) or script.infer(*position)
        site = {
            "path": path.relative_to(ROOT).as_posix(),
            "line": node.end_lineno,
            "name": node.id if isinstance(node, ast.Name) else node.attr,
            "unknown": not found,
        }
        yield {**site, "callees": places(definite(found))}
        classes = [name for name in in_tree(found) if name.type == "class"]
        yield {**site, "callees": [place for name in classes for place in constructor(name.module_path, name.name)]}


paths = sorted(ROOT.rglob("*.py"))
files = [path.relative_to(ROOT).as_posix() for path in paths]
json.dump({"files": files, "sites": [site for path in paths for site in sites_in(path)]}, sys.stdout)
