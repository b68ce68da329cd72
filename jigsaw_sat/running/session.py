"""One call of the library: its settings, its backends, and the meter of its progress."""

from dataclasses import replace
from typing import NamedTuple, Unpack

from jigsaw_sat.extension.registry import AUTO
from jigsaw_sat.running.lineup import Lineup
from jigsaw_sat.running.progress import Meter
from jigsaw_sat.running.settings import Options, Settings
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.text import listed


class Session(NamedTuple):
    """The settings, backends and progress meter of one call of the library.

    Only the meter changes. A step that needs other settings or backends makes a copy.
    """

    settings: Settings
    lineup: Lineup
    meter: Meter

    @property
    def deadline(self) -> Deadline:
        """The session's time limit, which is in force inside `with session.deadline:`."""
        return self.meter.deadline

    def able_to(self, ability: str, purpose: str) -> "Session":
        """Return a copy with only the backends that have `ability`: see `Lineup.able_to`."""
        return self._replace(lineup=self.lineup.able_to(ability, purpose))

    def without_cluster(self) -> "Session":
        """Return a copy whose searches run on this machine."""
        return self._replace(settings=replace(self.settings, cluster=None))

    def leader_only(self) -> "Session":
        """Return a copy that has only the first backend of the lineup."""
        return self._replace(lineup=replace(self.lineup, backends=self.lineup.backends[:1]))


def start_session(**options: Unpack[Options]) -> Session:
    """Check the caller's search options, and return a Session whose clock has started."""
    for name in options.keys() - Options.__optional_keys__:
        raise TypeError(f"{name!r} is not an option; they are {listed(Options.__annotations__)}")
    meter = Meter(
        options.get("timeout"), options.get("progress"), options.get("stats"), options.get("stop")
    )
    settings, lineup = Settings.of(options), Lineup.of(options.get("backend", AUTO))
    is_named = options.get("cnf_encoding") is not None
    return Session(settings, lineup.using(settings.encoding) if is_named else lineup, meter)
