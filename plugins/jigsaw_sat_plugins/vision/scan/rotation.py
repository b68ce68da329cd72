"""Turning the groups of an assembly, and its board."""

from dataclasses import replace

import jigsaw_sat as js


def with_board_turned(assembly: js.Assembly) -> js.Assembly:
    """Return the assembly with its size and holes, but no group, turned a quarter clockwise."""
    last, holes = (assembly.rows or 0) - 1, assembly.holes
    holes = holes and tuple(sorted((column, last - row) for row, column in holes))
    return replace(assembly, rows=assembly.columns, columns=assembly.rows, holes=holes)


def with_group_turned(assembly: js.Assembly, index: int, turns: int) -> js.Assembly:
    """Return the assembly with one group turned clockwise. The board turns with its group."""
    group = assembly.groups[index]
    for _ in range(turns % 4):
        last = max(it.row for it in group)
        if index == 0 and assembly.holes is not None and assembly.rows:
            last, assembly = assembly.rows - 1, with_board_turned(assembly)
        moved = (
            it._replace(row=it.column, column=last - it.row, turns=(it.turns + 1) % 4)
            for it in group
        )
        group = tuple(sorted(moved, key=lambda it: (it.row, it.column)))
    groups = (*assembly.groups[:index], group, *assembly.groups[index + 1 :])
    return replace(assembly, groups=groups)
