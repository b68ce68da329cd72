"""The data model: pieces, rules, the Puzzle, the Solution and its verifier."""
