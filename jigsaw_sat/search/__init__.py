"""Questions about a puzzle (solve, check, count), and the ways to run backends on them."""
