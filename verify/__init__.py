"""The exact engine: numbers, games, linear programs, equilibria, learners and certificates."""
