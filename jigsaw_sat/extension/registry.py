"""Loading the installed plugins, and finding backends by name."""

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
    """Return the shared pluggy manager, loading every installed plugin on the first call.

    A plugin that fails to load is left out, with a warning. Callers may register more.
    """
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
    """Warn if the plugin implements a hook that does not exist, or no hook at all.

    pluggy accepts a hook of any name, and then never calls it.
    """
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
    """Return the items, of type `expected`, that all the plugins give for the named hook."""
    return [item for _, item in provided_by(hook, expected)]


def provided_by(hook: str, expected: type) -> list[tuple[str, Any]]:
    """Return (plugin name, item) for each item that the plugins give for the named hook.

    Each plugin is called separately, so that one that fails does not affect the others.
    """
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
    """Call a plugin's hook and return its items, or warn and return None if it fails.

    It also fails if an item has no name or is not of the type `expected`.
    """
    try:
        items: list[Any] = list(call() or ())
        if not all(isinstance(item, expected) and getattr(item, "name", "") for item in items):
            raise TypeError(f"{hook} must give named {expected.__name__} objects")
    except Exception as error:
        _report(plugin, error)
        return None
    return items


def plugin_failures() -> dict[str, str]:
    """Return the error message of each plugin that has failed so far, by the plugin's name."""
    return dict(_failures)


def backends() -> list[Backend]:
    """Return the registered backends, highest priority first."""
    found = provided("jigsaw_sat_backends", Backend)
    return sorted(found, key=lambda backend: (-backend.priority, backend.name))


def general_backends() -> list[Backend]:
    """Return the backends that can be used on an ordinary puzzle without the user naming them."""
    return [backend for backend in backends() if backend.ready and not backend.abilities.needs]


def backends_without_cnf(features: frozenset[str]) -> list[Backend]:
    """Return the general backends that build no CNF, and that understand these features."""
    able = (it for it in general_backends() if features <= it.abilities.features)
    return [it for it in able if not it.abilities.cnf]


def split_names(names: str) -> list[str]:
    """Split a comma-separated list such as `a,b:option` into its distinct names.

    A comma inside quotes belongs to the option.
    """
    parts = re.findall(r"""(?:"[^"]*"|'[^']*'|[^,])+""", names)
    return list(dict.fromkeys(filter(None, map(str.strip, parts)))) or [names]


def find_backend(spec: str) -> Backend:
    """Return the backend for NAME or NAME:OPTION. Raise InvalidPuzzle if there is none."""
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


def advise_on(error: TooLarge, features: frozenset[str]) -> TooLarge:
    """Return the error for too large a CNF, with advice to use a backend that builds none.

    It must understand the instance's `features`.
    """
    direct = [option("backend", it.name) for it in backends_without_cnf(features)]
    advice = f". Use {listed(direct, last='or')}, which builds no CNF" if direct else ""
    return TooLarge(error.cause + advice)


def _report(plugin: str, error: BaseException) -> None:
    """Record that the plugin failed to load, and warn the user, once for each plugin."""
    if plugin not in _failures:
        _failures[plugin] = why = f"{type(error).__name__}: {error}"
        warnings.warn(f"the plugin {plugin} failed to load: {why}", JigsawWarning, stacklevel=2)


def located(error: BaseException) -> str:
    """Return the exception's repr, with the file and line where it was raised.

    This is for a plugin's author, who will not see the traceback.
    """
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r}, at {frame.filename}, line {frame.lineno}"
