"""Finding the plugins, and backends by name."""

import re
import warnings
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import pluggy

from jigsaw_sat.errors import InvalidPuzzle, JigsawWarning, TooLarge
from jigsaw_sat.extension import hookspecs
from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.support.text import listed, quoted

AUTO = "auto"
RACE = "race"

_failures: dict[str, str] = {}


@cache
def plugin_manager() -> pluggy.PluginManager:
    """The manager, with every installed plugin that loads. One may register more on it."""
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    manager.add_hookspecs(hookspecs)
    for entry in entry_points(group=hookspecs.PROJECT):
        # Two packages may well choose the same name.
        name = f"{entry.name} ({entry.value})" if manager.has_plugin(entry.name) else entry.name
        try:
            plugin = entry.load()
            if not manager.is_registered(plugin):
                manager.register(plugin, name)
        except (Exception, SystemExit) as error:
            manager.unregister(name=name)
            _report(name, error)
        else:
            _report_unknown_hooks(manager, plugin, name)
    return manager


def _report_unknown_hooks(manager: pluggy.PluginManager, plugin: object, name: str) -> None:
    """pluggy accepts a hook of any name, and then never calls it."""
    known = [hook for hook in vars(hookspecs) if hook.startswith(hookspecs.PROJECT)]
    hooks = [caller.name for caller in manager.get_hookcallers(plugin) or ()]
    if unknown := [hook for hook in hooks if hook not in known]:
        _report(name, NameError(f"there is no hook {listed(unknown)}; there are {listed(known)}"))
    elif not hooks:
        _report(name, NameError("it has no function that is marked with @hookimpl"))


def provided(hook: str, expected: type) -> list[Any]:
    """All that the plugins give for a hook."""
    return [item for _, item in provided_by(hook, expected)]


def provided_by(hook: str, expected: type) -> list[tuple[str, Any]]:
    """(plugin's name, item). Each plugin is called alone, so that one can fail alone."""
    found = []
    for implementation in getattr(plugin_manager().hook, hook).get_hookimpls():
        try:
            items = list(implementation.function() or ())
            if not all(isinstance(item, expected) and item.name for item in items):  # type: ignore[attr-defined]
                raise TypeError(f"{hook} must give named {expected.__name__} objects")
        except Exception as error:
            _report(implementation.plugin_name, error)
        else:
            found += [(implementation.plugin_name, item) for item in items]
    return found


def plugin_failures() -> dict[str, str]:
    """Why each plugin that has failed did so."""
    return dict(_failures)


def backends() -> list[Backend]:
    """The registered backends, highest priority first."""
    found = provided("jigsaw_sat_backends", Backend)
    return sorted(found, key=lambda backend: (-backend.priority, backend.name))


def split_names(names: str) -> list[str]:
    """The parts of `a,b:option`. A comma inside quotes belongs to the option."""
    parts = re.findall(r"""(?:"[^"]*"|'[^']*'|[^,])+""", names)
    return list(dict.fromkeys(filter(None, map(str.strip, parts)))) or [names]


def find_backend(spec: str) -> Backend:
    """The backend for NAME or NAME:OPTION."""
    name, _, option = spec.partition(":")
    known = backends()
    backend = next((b for b in known if b.name.lower() == name.strip().lower()), None)
    if backend is None:
        if name in _failures:
            raise InvalidPuzzle(f"the plugin {name} failed to load: {_failures[name]}")
        names = [
            AUTO,
            RACE,
            *(b.name + ":..." * (b.abilities.find and not b.ready) for b in known),
        ]
        raise InvalidPuzzle(f"there is no backend {quoted(name)}; there are {listed(names, 50)}")
    return backend.with_option(option.strip()) if option or not backend.ready else backend


def advise_on(error: TooLarge) -> TooLarge:
    """The refusal of a CNF, with the backends that need none."""
    direct = [b.name for b in backends() if b.ready and not b.abilities.cnf]
    advice = f". Use --backend {listed(direct, last='or')}, which builds no CNF" if direct else ""
    return TooLarge(error.cause + advice)


def _report(plugin: str, error: BaseException) -> None:
    if plugin not in _failures:
        _failures[plugin] = why = f"{type(error).__name__}: {error}"
        warnings.warn(f"the plugin {plugin} failed to load: {why}", JigsawWarning, stacklevel=2)


def located(error: BaseException) -> str:
    """An exception and its place, for a plugin's author, who will not see the traceback."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r}, at {frame.filename}, line {frame.lineno}"
