"""Opening pictures, and getting descriptions from what is in them."""
