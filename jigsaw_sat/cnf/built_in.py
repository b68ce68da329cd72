"""The plugin hook that registers the built-in CNF encodings."""

from typing import TYPE_CHECKING

from jigsaw_sat.extension.hookspecs import hookimpl

if TYPE_CHECKING:
    from jigsaw_sat.cnf.encoding import CnfEncoding


@hookimpl
def jigsaw_sat_encodings() -> "list[type[CnfEncoding]]":
    from jigsaw_sat.cnf.compact import Compact
    from jigsaw_sat.cnf.direct import Direct
    from jigsaw_sat.cnf.seams import Seams

    return [Seams, Direct, Compact]
