"""Hypothesis strategies, what a claim is, the runner of any claim, and the guard."""
