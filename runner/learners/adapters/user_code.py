"""Users' own Python files, as a value that can be hashed and sent to a worker with no shared disk."""

import ast
import copy
import importlib
import linecache
import os
import random
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from runner.digest import digest

_LOADS_BY_NAME = {"import_module", "__import__"}
_LOADS_BY_PATH = {"spec_from_file_location", "run_path", "run_module", "exec"}
_GENERATORS = "__generators_at_import__"
_imported: dict[str, dict[str, ModuleType]] = {}
"""Each bundle's modules, by its digest and folder, while it is not the active one."""


@dataclass(frozen=True)
class Module(SourceLoader):
    """A module's text, and its loader. No bytecode is read, so an edit is never missed."""

    filename: str
    content: bytes

    def get_filename(self, fullname: str | None = None) -> str:
        return self.filename

    def get_data(self, path: str) -> bytes:
        return self.content if path == self.filename else Path(path).read_bytes()

    def exec_module(self, module: ModuleType) -> None:
        lines = decode_source(self.content).splitlines(keepends=True)
        linecache.cache[self.filename] = (len(self.content), None, lines, self.filename)
        super().exec_module(module)
        vars(module)[_GENERATORS] = [(generator, copy.deepcopy(generator)) for generator in _generators(module)]

    @property
    def is_source(self) -> bool:
        return self.filename.endswith(".py")


def _generators(module: ModuleType) -> list[Any]:
    """The random generators that a module or its classes hold."""
    classes = [value for value in vars(module).values() if getattr(value, "__module__", "") == module.__name__]
    values = [value for owner in (module, *classes) for value in getattr(owner, "__dict__", {}).values()]
    numpy = sys.modules.get("numpy.random")
    kinds = (random.Random, numpy.Generator, numpy.RandomState) if numpy else (random.Random,)
    return [value for value in values if type(value) in kinds]


def rewind_generators(module: ModuleType) -> None:
    """Put them back as they were after the import, so that a fit does not depend on those before it."""
    for generator, first in vars(module).get(_GENERATORS, ()):
        if hasattr(generator, "bit_generator"):
            generator.bit_generator.state = first.bit_generator.state
        else:
            generator.__setstate__(first.__getstate__())


@dataclass(frozen=True)
class Bundle(MetaPathFinder):
    """The module that an experiment names, and every module of the user's that it imports."""

    entry: str
    folder: str
    modules: dict[str, Module]

    @cached_property
    def digest(self) -> str:
        """Changes with the code, but not with its place, its line ends or the entry file's name."""
        texts = {name: digest(module.content.replace(b"\r\n", b"\n")) for name, module in self.modules.items()}
        return digest(texts.pop(self.entry), texts)

    def find_spec(self, fullname: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        module = self.modules.get(fullname)
        return spec_from_loader(fullname, module) if module and module.is_source else None

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make these modules importable. Two bundles may each have a ``helpers`` of their own."""
        own = _imported.setdefault(f"{self.digest}:{self.folder}:{self.entry}", {})
        hidden = {name: sys.modules.pop(name) for name in self.modules if name in sys.modules}
        sys.modules.update(own)
        sys.meta_path.insert(0, self)
        sys.path.insert(0, self.folder)
        try:
            yield
        finally:
            if self.folder in sys.path:
                sys.path.remove(self.folder)
            sys.meta_path.remove(self)
            own.update({name: sys.modules.pop(name) for name in self.modules if name in sys.modules})
            sys.modules.update(hidden)


@cache
def _installed_roots() -> tuple[Path, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return (*(Path(folder).resolve() for folder in folders), Path(__file__).resolve().parents[2])


def is_users(filename: str | None) -> bool:
    """Whether a file is the user's own: not Python's, not an installed package's and not ours."""
    if not filename or not Path(filename).exists():
        return False
    path = Path(filename).resolve()
    return "site-packages" not in path.parts and not any(path.is_relative_to(root) for root in _installed_roots())


def _find_top(name: str, search: list[str]) -> ModuleSpec | None:
    """As `import` would find it, but whatever has been imported already. Other finders serve editable installs."""
    if name in sys.builtin_module_names:
        return None
    others = (finder.find_spec(name, None) for finder in sys.meta_path if not isinstance(finder, Bundle | type))
    return PathFinder.find_spec(name, search) or next(filter(None, others), None)


def _locate(name: str, search: list[str]) -> Iterator[tuple[str, Module]]:
    """The user's modules along a dotted name: each package, then the module."""
    parts = name.split(".")
    for depth, part in enumerate(parts):
        spec = PathFinder.find_spec(part, search) if depth else _find_top(part, search)
        if spec is None:
            return
        search = list(spec.submodule_search_locations or [])
        if spec.origin and is_users(spec.origin):
            yield ".".join(parts[: depth + 1]), Module(spec.origin, Path(spec.origin).read_bytes())
        elif not spec.origin and search and is_users(search[0]):  # a folder without __init__.py
            yield ".".join(parts[: depth + 1]), Module(str(Path(search[0], "__init__.py")), b"")
        else:
            return


def _imports(name: str, module: Module) -> Iterator[str]:
    """Every name that a module may import, inside functions too. If it computes one, that is any of its neighbours."""
    package = name if module.is_package(name) else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(module.content, module.filename)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".") if package else ()):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            argument = getattr(node.args[0], "value", None) if node.args else None
            if called in _LOADS_BY_NAME and isinstance(argument, str) and not argument.startswith("."):
                yield argument
            elif called in _LOADS_BY_NAME | _LOADS_BY_PATH:
                for file in sorted(Path(module.filename).parent.glob("*.py")):
                    if file.stem.isidentifier():
                        yield f"{package}.{file.stem}".lstrip(".")


def _added_folders(module: Module) -> Iterator[str]:
    """If a module changes ``sys.path``, perhaps only inside a function: the folders that its strings name."""
    if b"sys.path" in module.content and module.is_source:
        here = Path(module.filename).parent
        for node in ast.walk(ast.parse(module.content, module.filename)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.strip("/"):
                yield from filter(os.path.isdir, (str(base / node.value) for base in (here, here.parent)))


def _package_of(file: Path) -> tuple[Path, str] | None:
    """For a file with relative imports: the folder that holds its outermost package, and its dotted name from there."""
    levels = [node.level for node in ast.walk(ast.parse(file.read_bytes(), file)) if isinstance(node, ast.ImportFrom)]
    if not 0 < (level := max(levels, default=0)) < len(file.parents):
        return None
    root = next((up for up in file.parents[level:] if not (up / "__init__.py").exists()), file.parents[level])
    name = ".".join(file.relative_to(root).with_suffix("").parts)
    return (root, name) if name in dict(_locate(name, [str(root), *sys.path])) else None


def _close(modules: dict[str, Module], names: list[str], search: list[str]) -> dict[str, Module]:
    modules, seen = dict(modules), set()
    search = [*search, *(folder for module in modules.values() for folder in _added_folders(module))]
    while names:
        if (name := names.pop()) in seen:
            continue
        seen.add(name)
        for found, module in _locate(name, search):
            if found not in modules:
                modules[found] = module
                search += _added_folders(module)
                names.extend(_imports(found, module) if module.is_source else ())
    return modules


def gather(target: Path | str, folder: Path) -> Bundle | None:
    """The code behind a file, or behind a module name sought in ``folder`` first. None for an installed package."""
    importlib.invalidate_caches()
    beside_experiment = str(folder.resolve())
    if isinstance(target, Path) and (package := _package_of(target.resolve())):
        folder, target = package
    if isinstance(target, Path):
        folder = target.parent
        taken = not target.stem.isidentifier() or target.stem in sys.stdlib_module_names or target.stem == "runner"
        entry = "_own_classifier" if taken else target.stem
        start = {entry: Module(str(target.resolve()), target.read_bytes())}
    else:
        entry, start = target, dict(_locate(target, [str(folder.resolve()), *sys.path]))
        if entry not in start:
            return None
    home = str(folder.resolve())
    names = [found for name, module in start.items() if module.is_source for found in _imports(name, module)]
    bundle = Bundle(entry, home, _close(start, list(names), [home, *sys.path, beside_experiment]))

    # Running the module shows what reading it cannot: folders that it adds to sys.path.
    path, before = list(sys.path), set(sys.modules)
    try:
        with bundle.active():
            importlib.import_module(entry)
            search = [*sys.path, beside_experiment]
            new = [name for name in set(sys.modules) - before if is_users(getattr(sys.modules[name], "__file__", None))]
    finally:
        sys.path[:] = path
        _imported.pop(f"{bundle.digest}:{home}:{entry}", None)
    for name in new:
        sys.modules.pop(name, None)
    return Bundle(entry, home, _close(start, names + new, search))
