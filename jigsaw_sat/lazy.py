"""Public names that are imported on first use, because start-up time is most of a small job."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_names(namespace: dict[str, Any], homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. `homes` maps each of our modules to the names that it gives."""
    home_of = {name: home for home, names in homes.items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in home_of:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        namespace[name] = getattr(import_module(f"jigsaw_sat.{home_of[name]}"), name)
        return namespace[name]

    namespace["__dir__"] = lambda: sorted({*namespace, *home_of})
    return find
