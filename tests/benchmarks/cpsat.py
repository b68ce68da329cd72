"""The OR-Tools CP-SAT baseline: a table for each cell, and all-different, on one worker.

usage: cpsat.py SECONDS < puzzle.json    (a piece list whose equal labels fit)
"""

import json
import re
import sys

from ortools.sat.python import cp_model


def solve(puzzle, seconds, constrain=lambda model, holders, seams: None):
    """Whether it finds a board, or None if time runs out. `constrain` may add rules.

    It gets each cell's piece, row by row, and each seam's colour, by doubled row and column.
    """
    rows, columns = puzzle["rows"], puzzle["columns"]
    numbers = {}
    pieces = [[numbers.setdefault(e, len(numbers)) for e in p["edges"]] for p in puzzle["pieces"]]
    frame = numbers.get(puzzle["frame"])
    turns = range(1 if puzzle["moves"] == "fixed" else 4)
    pins = [map(int, re.findall(r"\d+", pin)) for pin in puzzle.get("pins", [])]
    pins = {(row, column): (piece - 1, -turn % 4) for piece, row, column, turn in pins}
    model = cp_model.CpModel()
    seams = {}
    holders = []
    for y in range(1, 2 * rows, 2):
        for x in range(1, 2 * columns, 2):
            around = [(y - 1, x), (y, x + 1), (y + 1, x), (y, x - 1)]
            outside = [a in (0, 2 * rows) or b in (0, 2 * columns) for a, b in around]
            for seam in around:
                if seam not in seams:
                    seams[seam] = model.new_int_var(0, len(numbers) - 1, "")
            lies = {(n, *edges[t:], *edges[:t]) for n, edges in enumerate(pieces) for t in turns}
            table = [
                lie for lie in lies if frame is None or [e == frame for e in lie[1:]] == outside
            ]
            if pin := pins.get((y // 2 + 1, x // 2 + 1)):
                edges, turn = pieces[pin[0]], pin[1]
                table = [(pin[0], *edges[turn:], *edges[:turn])]
            holders.append(model.new_int_var(0, len(pieces) - 1, ""))
            model.add_allowed_assignments([holders[-1], *map(seams.get, around)], sorted(table))
    if puzzle.get("stock") != "reuse":
        model.add_all_different(holders)
    constrain(model, holders, seams)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(model)
    return None if status == cp_model.UNKNOWN else status != cp_model.INFEASIBLE


if __name__ == "__main__":
    sys.exit(0 if solve(json.load(sys.stdin), float(sys.argv[1])) else 5)
