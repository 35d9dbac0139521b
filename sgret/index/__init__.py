"""Reading sources, and building and storing what a search needs."""
