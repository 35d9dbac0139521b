"""Graphs and results as drawings, pictures and documents."""
