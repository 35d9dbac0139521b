"""Text to AMR to scene graph, and what the graph means."""
