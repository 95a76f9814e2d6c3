"""The demo's places, put together from photographs that scikit-image ships."""

from importlib.resources import files

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

SIZE = WIDTH, HEIGHT = 960, 540


def garage() -> Image.Image:
    photograph = ImageOps.fit(_photograph("motorcycle_left.png"), SIZE, centering=(0.5, 1))
    return _through_a_lens(photograph)


def forecourt() -> Image.Image:
    """The garage from outside. Close up, the detector takes figures for part of the motorbike."""
    wall_foot = 330
    picture = Image.new("RGB", SIZE)
    picture.paste(
        _tinted(_tiled(_photograph("grass.png"), (WIDTH, wall_foot)), "#b4b2a6", "#d6d3c6")
    )
    floor = _ground("gravel.png", HEIGHT - wall_foot, "#7c7d7e", "#aaa9a4")
    picture.paste(floor, (0, wall_foot))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, wall_foot - 26, WIDTH, wall_foot), "#5d6266")
    for left in (70, 560):
        draw.rectangle((left - 10, 66, left + 340, wall_foot), "#42484d")
    draw.rectangle((70, 76, 400, wall_foot), "#7f929c")
    for y in range(88, wall_foot, 14):
        draw.line((70, y, 400, y), "#667881", 2)
    inside = ImageOps.fit(_photograph("motorcycle_left.png"), (330, wall_foot - 76))
    picture.paste(inside.point(lambda level: level * 0.75), (560, 76))
    draw.rectangle((476, 0, 484, wall_foot), "#51565a")
    return _through_a_lens(picture)


def launch_site() -> Image.Image:
    horizon = 400
    picture = Image.new("RGB", SIZE)
    picture.paste(ImageOps.fit(_photograph("rocket.jpg"), (WIDTH, horizon), centering=(0.5, 1)))
    picture.paste(_ground("gravel.png", HEIGHT - horizon, "#17161d", "#8f7a66"), (0, horizon))
    fence = ImageDraw.Draw(picture)
    for x in range(30, WIDTH, 100):
        fence.rectangle((x, horizon - 52, x + 3, horizon + 6), "#15161c")
    for y in (horizon - 46, horizon - 28, horizon - 10):
        fence.line((0, y, WIDTH, y), "#23242c", 2)
    fence.rectangle((0, horizon - 2, WIDTH, horizon + 4), "#1b1a20")
    return _through_a_lens(picture)


def courtyard() -> Image.Image:
    wall_foot, kerb = 300, 350
    picture = Image.new("RGB", SIZE)
    # The photograph is of paving seen at a slant: this corner of it, squared up, makes a wall.
    bricks = _photograph("brick.png").transform(
        (200, 300),
        Image.Transform.QUAD,
        (112, 0, 60, 511, 440, 511, 378, 0),
        Image.Resampling.BICUBIC,
    )
    wall = _tiled(bricks.rotate(90, expand=True), (WIDTH, wall_foot))
    picture.paste(_tinted(wall, "#6e3425", "#d8c3ab"))
    picture.paste(_ground("grass.png", kerb - wall_foot, "#16260f", "#8fb05a"), (0, wall_foot))
    picture.paste(_ground("gravel.png", HEIGHT - kerb, "#5f5a53", "#cfc6b6"), (0, kerb))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, kerb - 3, WIDTH, kerb + 3), "#b9b4a8")
    draw.rectangle((0, wall_foot - 8, WIDTH, wall_foot), "#4b4039")
    view = _photograph("motorcycle_right.png").crop((340, 0, 700, 180)).point(lambda v: v * 0.5)
    for left in (90, 620):
        draw.rectangle((left - 8, 62, left + 248, 198), "#e4ded2")
        picture.paste(
            (view if left < 400 else ImageOps.mirror(view)).resize((240, 120)), (left, 70)
        )
        for x in (left + 78, left + 158):
            draw.rectangle((x, 70, x + 4, 190), "#e4ded2")
        draw.rectangle((left - 14, 198, left + 254, 206), "#9d978b")
    draw.rectangle((412, 62, 538, wall_foot + 2), "#e4ded2")
    draw.rectangle((420, 70, 530, wall_foot + 2), "#1f4a45")
    for panel in ((434, 86, 516, 176), (434, 200, 516, 286)):
        draw.rectangle(panel, "#1a3f3b", "#12302d", 2)
    draw.circle((520, 188), 4, "#d6b35a")
    draw.polygon([(412, wall_foot), (538, wall_foot), (556, kerb), (394, kerb)], "#aaa498")
    return _through_a_lens(picture)


def _photograph(name: str) -> Image.Image:
    with (files("skimage") / "data" / name).open("rb") as file:
        return Image.open(file).convert("RGB")


def _tiled(tile: Image.Image, size: tuple[int, int]) -> Image.Image:
    margins = ((0, max(0, size[1] - tile.height)), (0, max(0, size[0] - tile.width)), (0, 0))
    return Image.fromarray(np.pad(np.asarray(tile), margins, "symmetric")).crop((0, 0, *size))


def _tinted(texture: Image.Image, dark: str, pale: str) -> Image.Image:
    return ImageOps.colorize(ImageOps.autocontrast(texture.convert("L"), 1), dark, pale)


def _ground(name: str, height: int, dark: str, pale: str) -> Image.Image:
    """A texture laid flat, and receding."""
    texture = _tiled(_photograph(name).reduce(2), (2 * WIDTH, 4 * height))
    far, near, depth = texture.width, 0.7 * texture.width, texture.height
    corners = (0, 0, (far - near) / 2, depth, (far + near) / 2, depth, far, 0)
    laid = texture.transform(texture.size, Image.Transform.QUAD, corners)
    return _tinted(laid.resize((WIDTH, height)), dark, pale)


def _through_a_lens(picture: Image.Image) -> Image.Image:
    """A little soft, and darker towards the corners."""
    falloff = Image.radial_gradient("L").resize(SIZE).point(lambda far: 255 - far * far / 620)
    return ImageChops.multiply(
        picture.filter(ImageFilter.GaussianBlur(0.6)), falloff.convert("RGB")
    )
