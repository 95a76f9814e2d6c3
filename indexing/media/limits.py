"""The largest footage that is accepted. Sizes are checked before anything is decoded."""

from indexing.media.errors import UnreadableMedia

MAX_VIDEO_PIXELS = 36_000_000  # above 8K
MAX_PICTURE_PIXELS = 210_000_000  # phones take 200
MAX_SIDE = 32_000
MAX_FRAMES = 10_000_000  # over 100 hours at 25 a second
MAX_PAGES = 10_000  # pictures in one file
MAX_YEARS = 10  # from a video's first frame to its last
MAX_PICTURE_BYTES = 2 << 30  # some formats are read into memory whole
# These count the zips in a zip, and what they hold, too.
MAX_ZIP_BYTES = 250 * 10**9
MAX_ZIP_GROWTH = 100  # times its own size
MAX_ZIP_FILES = 50_000
MAX_ZIP_DEPTH = 3


def check_size(width: int, height: int, max_pixels: int) -> None:
    if width * height > max_pixels or max(width, height) > MAX_SIDE:
        raise UnreadableMedia(f"The picture is {width} x {height} pixels. {size_limit(max_pixels)}")


def size_limit(max_pixels: int) -> str:
    return f"The limit is {max_pixels // 1_000_000} megapixels, and {MAX_SIDE} pixels a side."
