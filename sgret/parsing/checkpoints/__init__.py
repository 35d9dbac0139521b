"""Loading models that were saved by transformers or by other parsers."""
