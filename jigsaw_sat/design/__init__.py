"""Making puzzles: generating random ones, cutting up text art, and printing them."""
