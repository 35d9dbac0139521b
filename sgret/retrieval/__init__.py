"""Candidates, scorers and explanations."""
