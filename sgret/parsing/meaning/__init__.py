"""What a parsed sentence asserts, denies and counts, in one form for queries and images."""
