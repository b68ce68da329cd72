"""Finding the plugins, and backends by name."""

import re
import warnings
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from itertools import chain
from typing import Any

import pluggy

from jigsaw_sat.errors import InvalidPuzzle, JigsawWarning, TooLarge
from jigsaw_sat.extension import hookspecs
from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.support.text import listed, quoted
from jigsaw_sat.support.wording import option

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
    hooks = manager.get_hookcallers(plugin) or []
    needed = [
        hook.name
        for hook in hooks
        if any(it.plugin is plugin and not it.optionalhook for it in hook.get_hookimpls())
    ]
    if unknown := [hook for hook in needed if hook not in known]:
        _report(name, NameError(f"there is no hook {listed(unknown)}; there are {listed(known)}"))
    elif not hooks:
        _report(name, NameError("it has no function that is marked with @hookimpl"))


def provided(hook: str, expected: type) -> list[Any]:
    """All that the plugins give for a hook."""
    return [item for _, item in provided_by(hook, expected)]


def provided_by(hook: str, expected: type) -> list[tuple[str, Any]]:
    """(plugin's name, item). Each plugin is called alone, so that one can fail alone."""
    implementations = getattr(plugin_manager().hook, hook).get_hookimpls()
    wrappers = [it for it in implementations if it.wrapper or it.hookwrapper]
    found, failed = [], []
    for it in (it for it in implementations if it not in wrappers):
        if (items := _checked(it.function, it.plugin_name, hook, expected)) is None:
            failed.append(it.plugin)
        found += [(it.plugin_name, item) for item in items or ()]
    if not wrappers:
        return found
    # A wrapper sees what all the others give, so pluggy has to call them together.
    together, wrapper = plugin_manager().subset_hook_caller(hook, failed), wrappers[-1].plugin_name
    items = _checked(lambda: chain.from_iterable(together()), wrapper, hook, expected)
    plugins = {item.name: plugin for plugin, item in found}
    return found if items is None else [(plugins.get(it.name, wrapper), it) for it in items]


def _checked(call: Callable[[], Any], plugin: str, hook: str, expected: type) -> list[Any] | None:
    """What a plugin gives for a hook, or None if it fails, which is reported."""
    try:
        items: list[Any] = list(call() or ())
        if not all(isinstance(item, expected) and getattr(item, "name", "") for item in items):
            raise TypeError(f"{hook} must give named {expected.__name__} objects")
    except Exception as error:
        _report(plugin, error)
        return None
    return items


def plugin_failures() -> dict[str, str]:
    """Why each plugin that has failed did so."""
    return dict(_failures)


def backends() -> list[Backend]:
    """The registered backends, highest priority first."""
    found = provided("jigsaw_sat_backends", Backend)
    return sorted(found, key=lambda backend: (-backend.priority, backend.name))


def general_backends() -> list[Backend]:
    """The backends that take an ordinary puzzle without being named."""
    return [backend for backend in backends() if backend.ready and not backend.abilities.needs]


def split_names(names: str) -> list[str]:
    """The parts of `a,b:option`. A comma inside quotes belongs to the option."""
    parts = re.findall(r"""(?:"[^"]*"|'[^']*'|[^,])+""", names)
    return list(dict.fromkeys(filter(None, map(str.strip, parts)))) or [names]


def find_backend(spec: str) -> Backend:
    """The backend for NAME or NAME:OPTION."""
    name, _, setting = spec.partition(":")
    known = backends()
    backend = next((b for b in known if b.name.lower() == name.strip().lower()), None)
    if backend is None:
        if name in _failures:
            raise InvalidPuzzle(f"the plugin {name} failed to load: {_failures[name]}")
        names = [
            AUTO,
            RACE,
            *(f"{b.name}:..." if b.abilities.find and not b.ready else b.name for b in known),
        ]
        raise InvalidPuzzle(f"there is no backend {quoted(name)}; there are {listed(names, 50)}")
    return backend.with_option(setting.strip()) if setting or not backend.ready else backend


def advise_on(error: TooLarge) -> TooLarge:
    """The refusal of a CNF, with the backends that need none."""
    direct = [option("backend", b.name) for b in general_backends() if not b.abilities.cnf]
    advice = f". Use {listed(direct, last='or')}, which builds no CNF" if direct else ""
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
