"""The choice of backends: those that the caller asked for, less those that can't do the work."""

import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.errors import InvalidPuzzle, JigsawWarning, TooLarge
from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.extension.registry import (
    AUTO,
    RACE,
    advise_on,
    backends,
    backends_without_cnf,
    find_backend,
    split_names,
)
from jigsaw_sat.running.task import Task
from jigsaw_sat.support.text import listed
from jigsaw_sat.support.wording import option

if TYPE_CHECKING:
    from jigsaw_sat.cnf.encoding import CnfEncoding


@dataclass(frozen=True)
class Lineup:
    """The backends that a session may use, in order of priority."""

    backends: tuple[Backend, ...]  # the leader first
    is_auto: bool = False
    # True for `auto` and `race`. The user named no backend, so any may be left out in silence.
    is_open: bool = False

    @classmethod
    def of(cls, choice: str | Backend) -> Self:
        """Return the lineup for a `backend` option: a Backend, names, "auto" or "race"."""
        if isinstance(choice, Backend):
            return cls((choice,))
        if (word := choice.strip().lower()) not in (AUTO, RACE):
            return cls(tuple(map(find_backend, split_names(choice))))
        if not (found := tuple(b for b in backends() if b.ready or b.abilities.needs)):
            raise InvalidPuzzle("no backend is installed")
        return cls(found, is_auto=word == AUTO, is_open=True)

    def advice(self, instance: Instance) -> str | None:
        """Return what to try if time runs out, where the user has named only SAT backends."""
        if self.is_open or not all(b.abilities.cnf for b in self.backends):
            return None
        if backends_without_cnf(instance.features):
            return f"Try {option('backend', AUTO)}, which also searches without SAT"
        return None

    def able_to(self, ability: str, purpose: str) -> Self:
        """Return the lineup without the backends that lack `ability`.

        Raise InvalidPuzzle if none is left, or if the user named one that lacks it. `purpose`
        completes the message "NAME can't ...".
        """
        unable = [b for b in self.backends if not getattr(b.abilities, ability)]
        kept = tuple(b for b in self.backends if b not in unable)
        if not kept or (unable and not self.is_open):
            able = listed(b.name for b in backends() if getattr(b.abilities, ability))
            raise InvalidPuzzle(f"{unable[0].name} can't {purpose}; {able or 'no backend'} can")
        return replace(self, backends=kept)

    def taking(self, instance: Instance) -> Self:
        """Return the lineup without the backends that lack a feature of the instance.

        Raise InvalidPuzzle if none is left.
        """
        kept = tuple(b for b in self.backends if instance.features <= b.abilities.features)
        if not kept:
            _require_features(self.backends[0], instance)
        return replace(self, backends=kept)

    def using(self, encoding: "type[CnfEncoding] | None") -> Self:
        """Return the lineup to use when the user has named a CNF encoding. None is the default.

        `auto` and `race` keep only the backends that will build their CNF in that encoding. A named
        backend that can't use it is refused, or warned about if it builds no CNF.
        """
        able = [b for b in self.backends if b.abilities.cnf]
        ignoring = [b for b in able if encoding and not b.abilities.encoding]
        if self.is_open:
            if not (kept := tuple(b for b in able if b not in ignoring)):
                raise InvalidPuzzle("no backend is installed that can use an encoding")
            return replace(self, backends=kept)
        if encoding and ignoring:
            raise InvalidPuzzle(f"{ignoring[0].name} can't use the encoding {encoding.name}")
        for backend in (b for b in self.backends if b not in able):
            message = f"{backend.name} builds no CNF, so it ignores {option('cnf_encoding')}"
            warnings.warn(message, JigsawWarning, stacklevel=4)
        return self

    def suitable(self, task: Task, encoding: "type[CnfEncoding] | None") -> list[Backend]:
        """Return the backends that can take the task, warning of any named one that can't.

        If none can, raise the leader's refusal, an InvalidPuzzle.
        """
        found: list[Backend] = []
        refusals: dict[str, InvalidPuzzle] = {}
        able = self.taking(task.instance).backends if self.is_open else self.backends
        suited = [*filter(task.suits, able)] if self.is_open else []
        for backend in suited or able:
            try:
                _require_able(backend, task, encoding)
                found.append(backend)
            except InvalidPuzzle as error:
                refusals[backend.name] = error
        if not found:
            first = next(iter(refusals.values()), InvalidPuzzle("no backend can answer this"))
            raise advise_on(first, task.instance.features) if isinstance(first, TooLarge) else first
        if not self.is_open:
            for name, refusal in refusals.items():
                warnings.warn(f"{name} is left out: {refusal}", JigsawWarning, stacklevel=2)
        return found


def _require_features(backend: Backend, instance: Instance) -> None:
    """Raise InvalidPuzzle if the instance has a feature that the backend does not understand."""
    if unknown := instance.features - backend.abilities.features:
        raise InvalidPuzzle(f"the backend {backend.name} can't take {listed(unknown)}")


def _require_able(backend: Backend, task: Task, encoding: "type[CnfEncoding] | None") -> None:
    """Raise InvalidPuzzle if the backend can't take the task, or TooLarge if it won't fit."""
    _require_features(backend, task.instance)
    if lacking := backend.abilities.needs - task.instance.features:
        raise InvalidPuzzle(f"the backend {backend.name} is only for {listed(lacking)}")
    if not (backend.abilities.find or task.suits(backend)):
        raise InvalidPuzzle(f"the backend {backend.name} only counts")
    backend.memory(task.instance)  # this raises TooLarge, and so does the next
    if encoding and backend.abilities.encoding:
        from jigsaw_sat.cnf.selection import encoding_memory

        encoding_memory(task.instance, encoding)
