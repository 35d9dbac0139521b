"""Opening a picture of any usual format, within a limit on its size."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from sgret.errors import PictureError, cause

MAX_PIXELS = 250_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
_SIDEWAYS = (5, 6, 7, 8)

pillow_heif.register_heif_opener()
# Pillow's own limit is below what phones take, and is one for the whole process.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


@contextmanager
def opened(path: Path) -> Iterator[ImageFile]:
    """Open a picture without decoding it. Any failure within the block becomes `PictureError`."""
    enormous = f"It has more pixels than the limit of {MAX_PIXELS:,}."
    try:
        with Image.open(path, formats=_FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise PictureError(enormous)
            yield picture
    except PictureError:
        raise
    except Image.DecompressionBombError:
        raise PictureError(enormous) from None
    except UnidentifiedImageError:
        raise PictureError("It is damaged, or not a picture.") from None
    except Exception as error:  # Each of Pillow's decoders raises its own kinds.
        raise PictureError(f"It cannot be read: {cause(error)}.") from error


def exif_of(picture: Image.Image) -> Image.Exif:
    """Return a picture's EXIF. Pillow would decode a whole PNG to look for any after its pixels."""
    return Image.Image.getexif(picture) if picture.format == "PNG" else picture.getexif()


def upright_size(path: Path) -> tuple[int, int]:
    """Return a picture's width and height as it is shown."""
    with opened(path) as picture:
        # Pillow has turned a TIFF's size already.
        turned = exif_of(picture).get(ExifTags.Base.Orientation) in _SIDEWAYS
        return picture.size[::-1] if turned and picture.format != "TIFF" else picture.size


def load(path: Path, longest: int) -> Image.Image:
    """Return a picture upright and in sRGB, on white, with no side above `longest` pixels."""
    with opened(path) as original:
        scale = min(longest / max(original.size), 1)
        original.draft(None, (int(original.width * scale) + 1, int(original.height * scale) + 1))
        picture: Image.Image = original
        if picture.mode.startswith("I"):  # Pillow would clip sixteen bits to eight.
            picture = picture.convert("I").point(lambda level: level / 257).convert("L")
        profile = original.info.get("icc_profile")
        if picture.mode not in ("RGB", "RGBA", "L", "CMYK") or "transparency" in picture.info:
            picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
        picture.thumbnail((longest, longest))
        picture = ImageOps.exif_transpose(picture)
        with suppress(ImageCms.PyCMSError, OSError):
            if profile and picture.mode in ("RGB", "CMYK"):
                spaces = io.BytesIO(profile), ImageCms.createProfile("sRGB")
                picture = ImageCms.profileToProfile(picture, *spaces, outputMode="RGB") or picture
        canvas = Image.new("RGB", picture.size, "white")
        canvas.paste(picture, mask=picture if picture.mode == "RGBA" else None)
        return canvas


def jpeg(picture: Image.Image) -> bytes:
    """Return a picture from `load` as a JPEG, which has none of the original's metadata."""
    picture.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()
