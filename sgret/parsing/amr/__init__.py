"""AMRs as trees, and the notations in which models read and write them."""
