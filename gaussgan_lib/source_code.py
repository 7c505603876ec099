"""Code by name: importing `"module:name"`, and a hash that changes when the code does."""

import ast
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec, resolve_name
from operator import attrgetter
from pathlib import Path
from typing import Any

from .errors import InputError

CODE_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
LIBRARY = __name__.partition(".")[0]
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)
INSTALLED = {"site-packages", "dist-packages"}
# Each loaded module's text when it was first hashed, beside its spec, which a reload replaces.
_AS_LOADED: dict[Path, tuple[Any, bytes]] = {}


def names_code(value: Any) -> bool:
    return isinstance(value, str) and bool(CODE_NAME.fullmatch(value))


def name_of(thing: Any) -> str:
    """`"module:name"`, or the bare name of what a script or a notebook defines."""
    return f"{thing.__module__}:{thing.__name__}".removeprefix("__main__:")


def import_named(name: str) -> Any:
    """What `"module:name"` names. The working folder is searched too, as in a notebook."""
    module, _, attribute = name.partition(":")
    if not {"", str(Path.cwd())} & set(sys.path):
        sys.path.append(str(Path.cwd()))
    try:
        return attrgetter(attribute)(import_module(module))
    except Exception as error:
        problem = " ".join(f"{type(error).__name__}: {error}".split())
        hint = " Leave out the .py." * module.endswith(".py")
        raise InputError(f"Cannot import {name}: {problem}.{hint}") from error


def code_hash(modules: Collection[str], imported: Iterable[str] = ()) -> str:
    """Of these modules, and of the user's and this library's that they import, however indirectly.

    Comments, docstrings and layout do not count, and nothing is imported. Empty if there is none.

    Args:
        modules: Their packages count even where they are installed.
        imported: More names to start from, which do not count if they are installed.
    """
    packages = {LIBRARY, *(module.partition(".")[0] for module in modules)}
    waiting, seen, hashes = [*modules, *_with_library(imported)], {LIBRARY}, {}
    while waiting:
        name = waiting.pop()
        if name not in seen and (file := _source_file(name, packages)):
            package = name if file.stem == "__init__" else name.rpartition(".")[0]
            hashes[name], names = _studied(_text(name, file), package)
            waiting += names if name.startswith(f"{LIBRARY}.") else _with_library(names)
        seen.add(name)
    return sha256(repr(sorted(hashes.items())).encode()).hexdigest()[:16] if hashes else ""


def imports_of(tree: ast.AST, package: str = "") -> Iterator[str]:
    """Every name that is imported, also inside functions: a module, or a module's member."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _with_library(names: Iterable[str]) -> list[str]:
    """`import gaussgan_lib` reaches all of it, since its names load on first use."""
    names, root = list(names), Path(__file__).parents[1]
    if LIBRARY in names:
        paths = (file.relative_to(root).with_suffix("") for file in (root / LIBRARY).rglob("*.py"))
        names += [".".join(path.parts).removesuffix(".__init__") for path in paths]
    return names


def _source_file(module: str, packages: Collection[str]) -> Path | None:
    top, *rest = module.split(".")
    if top in sys.stdlib_module_names:
        return None
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
    if spec is None:
        return None
    files = [] if rest else [Path(spec.origin or "")]
    for folder in spec.submodule_search_locations or []:
        files += [Path(folder, *rest, "__init__.py"), Path(f"{Path(folder, *rest)}.py")]
    counted = (file for file in files if top in packages or INSTALLED.isdisjoint(file.parts))
    return next((file for file in counted if file.suffix == ".py" and file.is_file()), None)


def _text(module: str, file: Path) -> bytes:
    """An edit does not run until it is reloaded, so it must not name what the old code makes."""
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if spec is None or _AS_LOADED.get(file, [None])[0] is not spec:
        _AS_LOADED[file] = spec, file.read_bytes()
    return _AS_LOADED[file][1]


@cache
def _studied(text: bytes, package: str) -> tuple[str, list[str]]:
    """The hash of a module's statements, and what it imports."""
    try:
        tree = ast.parse(text)
    except SyntaxError:  # whoever imports it will say so
        return sha256(text).hexdigest(), []
    for node in ast.walk(tree):
        if isinstance(node, DOCUMENTED) and ast.get_docstring(node):
            del node.body[0]
    return sha256(ast.unparse(tree).encode()).hexdigest(), list(imports_of(tree, package))
