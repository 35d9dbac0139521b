"""English words: their forms, their senses and their dictionary forms."""
