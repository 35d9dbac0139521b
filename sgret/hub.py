"""Asking the model hub once, since its client would go on trying for minutes without a network."""

import logging

_SECONDS_TO_ANSWER = 15


def announce(repository: str, file: str, revision: str | None = None) -> None:
    """Say that a model is being fetched. Raise the hub client's error if it cannot be."""
    import huggingface_hub

    address = huggingface_hub.hf_hub_url(repository, file, revision=revision)
    huggingface_hub.get_hf_file_metadata(address, timeout=_SECONDS_TO_ANSWER)
    logging.getLogger(__name__).info("Fetching from %s.", repository)
