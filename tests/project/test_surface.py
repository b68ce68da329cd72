"""The public surface. Programs rely on every line of surface.txt: add lines, and remove none."""

import dataclasses
import enum
import inspect
from pathlib import Path

import click

import jigsaw_sat as js
from jigsaw_sat import plugin, testing
from jigsaw_sat.cli.main import cli
from jigsaw_sat.cli.output import Exit
from jigsaw_sat.extension import hookspecs
from jigsaw_sat.model.rules import RuleArguments
from jigsaw_sat.running.settings import Options
from jigsaw_sat_plugins import bricks
from tests.helpers import FIXTURES, INPUTS, run_json

CAT, STARS, BENT = (FIXTURES / name for name in ("cat.txt", "twin-stars.txt", "bent-key.txt"))


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    plain = (
        p.replace(
            annotation=p.empty,
            default=p.default.__name__ if inspect.isfunction(p.default) else p.default,
        )
        for p in parameters
    )
    return str(inspect.Signature(list(plain)))


def members(name, thing):
    if inspect.isfunction(thing):
        yield name + signature(thing)
        return
    yield name
    if not (inspect.isclass(thing) and thing.__module__.startswith("jigsaw_sat")):
        return
    if issubclass(thing, enum.Enum):
        yield from (f"{name}.{member}" for member in thing.__members__)
        return
    fields = (
        [field.name for field in dataclasses.fields(thing)]
        if dataclasses.is_dataclass(thing)
        else []
    )
    ours = (base for base in thing.__mro__ if base.__module__.startswith("jigsaw_sat"))
    inherited = [member for base in ours for member in vars(base)]
    for member in dict.fromkeys([*getattr(thing, "_fields", fields), *inherited]):
        value = getattr(thing, member, None)
        if not member.startswith(("_", "test_", "subject")):
            is_method = (
                inspect.isfunction(value) or inspect.ismethod(value)
            ) and member not in fields
            yield f"{name}.{member}{signature(value) if is_method else ''}"


def keys(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
    elif isinstance(value, list) and value:
        yield from keys(value[0], path)


def surface():
    for module in (js, plugin, testing, bricks):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    yield from (f"option {name}" for name in Options.__annotations__)
    yield from (f"rule {name}" for name in RuleArguments.__annotations__)
    yield from (f"hook {name}" for name in vars(hookspecs) if name.startswith("jigsaw_sat_"))
    yield from (f"exit {code.value} {code.name}" for code in Exit)
    for name in cli.list_commands(None):
        for parameter in cli.get_command(None, name).params:
            flags = parameter.opts + parameter.secondary_opts
            is_option = isinstance(parameter, click.Option)
            yield from (
                f"jigsaw-sat {name} {flag if is_option else flag.upper()}" for flag in flags
            )
    for command, *arguments in [
        ("solve", CAT),
        ("solve", BENT),
        ("solve", CAT, "--all"),
        ("check", STARS, "--map", "--suggest-pins"),
        ("check", BENT),
        ("count", CAT),
        ("count", BENT, "--estimate"),
        (
            "verify",
            FIXTURES / "garden-cards.csv",
            Path(__file__).parents[1] / "stored/cards-1.solution.json",
        ),
        ("compare", CAT, "--backend", "native"),
        ("best", FIXTURES / "mistyped.txt", "--url"),
        ("solve", INPUTS / "one-lost-piece.txt", "--missing", "--frame", 0),
        ("solve", INPUTS / "two-spare-pieces.txt", "--spare", "--frame", 0),
        ("hint", FIXTURES / "garden-cards.csv"),
        ("backends",),
        ("bricks", FIXTURES / "bricks" / "wall.txt"),
    ]:
        yield from keys(run_json(command, *arguments), f"json {command} ")


def test_the_surface_is_the_pinned_one():
    pinned = Path(__file__).with_name("surface.txt").read_text().splitlines()
    now = set(surface())
    assert now - set(pinned) == set()
    assert [old for old in set(pinned) - now if not any(extends(new, old) for new in now)] == []


def extends(new, old):
    """Whether every call of the old signature is one of the new, with the same meaning."""
    if "(" not in old or not new.startswith(old[: old.index("(") + 1]):
        return False
    before, after = (
        inspect.signature(eval(f"lambda {line[line.index('(') + 1 : -1]}: 0")).parameters
        for line in (old, new)
    )
    positional = [name for name, p in before.items() if p.kind == p.POSITIONAL_OR_KEYWORD]
    return (
        list(after)[: len(positional)] == positional
        and all(p.default is not p.empty for name, p in after.items() if name not in before)
        and all(
            name in after
            and after[name].kind == p.kind
            and p.default in (p.empty, after[name].default)
            for name, p in before.items()
        )
    )


def test_a_signature_may_only_gain_optional_arguments():
    assert extends("f(a, b=1, *, c=2, d=None)", "f(a, b, *, c=2)")
    for new in (
        "f(a, b, *, c=3)",
        "f(b, a, *, c=2)",
        "f(a, b)",
        "f(a, b, e, *, c=2)",
        "g(a, b, *, c=2)",
    ):
        assert not extends(new, "f(a, b, *, c=2)")


def test_dir_shows_the_lazy_names():
    assert set(js.__all__) <= set(dir(js))
