"""Running the models with torch, which is how they run on a GPU."""
