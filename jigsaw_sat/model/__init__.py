"""What the user says and gets back: pieces, rules, the Puzzle, the Solution and its verifier."""
