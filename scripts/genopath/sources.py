"""Digests of the code that a module can reach, so that an edit invalidates that and no more."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from genopath.locations import PACKAGE

# Modules that cannot alter a result.
_WITHOUT_EFFECT = frozenset({"genopath.numba_cache"})


@cache
def digest(module: str) -> str:
    """Changes with the code of `module` and of all that it imports from this package.

    Layout, comments, docstrings, the install's place and Python's version do not count.
    """
    names = reachable(module, skip=_WITHOUT_EFFECT)
    files = sorted({file for name in names for file in _files(name)})
    return hashlib.sha256(b"".join(map(_file_digest, files))).hexdigest()[:16]


def reachable(module: str, skip: frozenset[str] = frozenset()) -> set[str]:
    """`module` and the names that it imports, at any depth within this package."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name not in skip:
            found.add(name)
            waiting += _imports(name)
    return found


def _file_digest(path: Path) -> bytes:
    content = _parse(path)[0] if path.suffix == ".py" else path.read_bytes()
    return hashlib.sha256(f"{path.relative_to(PACKAGE)}\0".encode() + content).digest()


def _imports(module: str) -> list[str]:
    return [name for path in _files(module)[:1] for name in _parse(path)[1]]


@cache
def _parse(path: Path) -> tuple[bytes, list[str]]:
    """A module's syntax tree as text, and the names that it imports.

    Unlike `ast.dump`, the text has no empty fields, which differ between versions of Python.
    """
    imports: list[str] = []

    def text(node: object) -> str:
        if isinstance(node, list):
            return ",".join(text(each) for each in node if not _is_docstring(each))
        if not isinstance(node, ast.AST):
            return "" if node is None else repr(node)
        if isinstance(node, ast.Import):
            imports.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports.extend([node.module, *(f"{node.module}.{each.name}" for each in node.names)])
        fields = [f"{name}={part}" for name in node._fields if (part := text(getattr(node, name)))]
        return f"{type(node).__name__}({' '.join(fields)})"

    return text(ast.parse(path.read_bytes(), path)).encode(), imports


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@cache
def _files(module: str) -> list[Path]:
    """A module's source, then its templates and other data. Empty for any other name."""
    top, *parts = module.split(".")
    if top != PACKAGE.name or not parts:
        return []
    stem = PACKAGE.joinpath(*parts)
    for source in (stem.with_suffix(".py"), stem / "__init__.py"):
        if source.is_file():
            return [source, *_data(source.parent)]
    return []


@cache
def _data(folder: Path) -> list[Path]:
    if folder == PACKAGE:
        return []
    files = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return [path for path in files if path.suffix in {".html", ".j2", ".css", ".js"}]
