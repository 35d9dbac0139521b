"""The descriptions in an XMP packet, from a picture or from a file beside it."""

from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree

_FIELDS = (
    "{http://purl.org/dc/elements/1.1/}description",
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}AltTextAccessibility",
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}ExtDescrAccessibility",
)
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def xmp_texts(packet: str | bytes) -> list[str]:
    """Return the descriptions of an XMP packet, each in English or else its first language."""
    try:
        packet = packet.rstrip(b"\0 ") if isinstance(packet, bytes) else packet
        root = ElementTree.fromstring(packet)
    except (ParseError, ValueError, LookupError):
        return []
    texts = [e.get(field) for e in root.iter() for field in _FIELDS]
    for element in (element for field in _FIELDS for element in root.iter(field)):
        versions = [each for each in element.iter() if (each.text or "").strip()]
        english = [each for each in versions if each.get(_LANGUAGE, "").lower().startswith("en")]
        texts += [each.text for each in (english or versions)[:1]]
    return list(filter(None, texts))
