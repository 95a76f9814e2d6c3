"""A folder in which names mislead, and the sources that it must make."""

import io

import numpy as np
from PIL import Image

SOURCES = {
    "export.log": ["a.jpg", "b.PNG", "damaged.jpg", "no suffix", "picture.mp4"],
    "readme": ["c.png"],
    **dict.fromkeys(["gate.mp4", "in-notes.mp4", "video.jpg", "motion.jpg", "only.png"]),
    **dict.fromkeys(["statement.txt", ".hidden.mp4", "0001.dat", "moving.gif", "unknown.xyz"]),
}
SKIPPED = [
    *("._a.jpg", "Thumbs.db", "scan.pdf", "empty", "player/Player.exe", "player/data/fonts.pak"),
    *(".thumbnails/a.jpg", "__MACOSX/gate.mp4"),
]


def write_awkward_folder(parent, video):
    rng = np.random.default_rng(0)

    def picture(kind, **options):
        Image.fromarray(rng.integers(0, 255, (48, 64, 3), np.uint8)).save(
            file := io.BytesIO(), kind, **options
        )
        return file.getvalue()

    videos = ["gate.mp4", "notes.txt/in-notes.mp4", "video.jpg", "alone/only.png", "statement.txt"]
    videos += [".hidden.mp4", "player/data/0001.dat", "__MACOSX/gate.mp4"]
    files = {
        **dict.fromkeys(videos, video.read_bytes()),
        **{name: picture("jpeg") for name in ["a.jpg", "no suffix", "scan.pdf"]},
        **{name: picture("png") for name in ["b.PNG", "picture.mp4", "readme/c.png"]},
        ".thumbnails/a.jpg": picture("jpeg"),
        "motion.jpg": b"".join(picture("jpeg") for _ in range(8)),
        "moving.gif": picture("gif", save_all=True, append_images=[Image.new("RGB", (64, 48))]),
        "damaged.jpg": bytes(900),
        "unknown.xyz": rng.bytes(2 << 20),
        "player/data/fonts.pak": rng.bytes(2 << 20),
        "player/Player.exe": b"MZ" + rng.bytes(900),
        "._a.jpg": b"\0\5\x16\7" + bytes(4092),
        "Thumbs.db": rng.bytes(900),
        "empty": b"",
    }
    folder = parent / "export.log"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
