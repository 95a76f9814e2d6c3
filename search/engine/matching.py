"""Lays the query over the stored patches at a hit, matches them, and fits the pose."""

import numpy as np

from indexing.engine.codes import nine_products, products
from indexing.engine.grid import COLUMNS, ROWS, STEP, cell_of
from indexing.engine.kernels import inlined, lean_kernel
from indexing.engine.run_table import patch_shown
from indexing.engine.segment import DefaultSegment
from indexing.engine.traits import commonness_of
from indexing.engine.vectors import prefetch
from search.engine.hits import POLARITY, POSE, POSE_TERMS, SAMPLE, X, Y, size_of
from search.engine.parameters import SearchParameters
from search.engine.views import Query

MAX_CELLS = 2048  # under one box on one level; any more are left out
# A cell under the box. Its centre is in pixels of its level, and its patch is -1 if it has none.
CELL = np.dtype([("x", "f4"), ("y", "f4"), ("number", "i4"), ("patch", "i4")])
# A cell, and the query's patch that it is paired with.
MATCH = np.dtype(
    [*CELL.descr, ("probe", "i4"), ("weight", "f4"), ("evidence", "f4"), ("odd", "f4")]
)
_HALF_SIZE_STEP = 1.12  # a sixth of an octave: a view serves sizes up to halfway to the next
_MIN_WEIGHT = 0.02  # of a match at the edge of the box
_MAX_RESCALING = 2  # a fit that changes the size by more rests on wrong matches
# Where searches for the least distance and the best evidence start.
_FARTHEST, _WORST = 1e30, -1e9


@lean_kernel
def finest_level(query: Query, hit: np.ndarray) -> int:
    """The first level on which the hit is no larger than the query's largest view."""
    return max(0, int(np.ceil(np.log2(max(size_of(hit), 1) / (_HALF_SIZE_STEP * query.largest)))))


@lean_kernel
def half_box(query: Query, hit: np.ndarray) -> tuple[float, float]:
    """Half the width and half the height of the upright box round a hit."""
    across = abs(hit[POSE]) * query.half_width + abs(hit[POSE + 1]) * query.half_height
    down = abs(hit[POSE + 2]) * query.half_width + abs(hit[POSE + 3]) * query.half_height
    return across, down


@lean_kernel
def gather_cells(
    segment: DefaultSegment,
    query: Query,
    hit: np.ndarray,
    level: int,
    cells: np.ndarray,
    margin: float,
) -> int:
    """Fill `cells` with those on `level` within `margin` pixels of the box. Returns how many."""
    if level >= len(segment.levels) - 1:
        return 0
    zoom, sample, count = 1 << level, int(hit[SAMPLE]), 0
    x, y, share = hit[X] / zoom, hit[Y] / zoom, sample / len(segment.times)
    across, down = half_box(query, hit)
    across, down = max(across / zoom + margin, STEP), max(down / zoom + margin, STEP)
    left, right = int(np.ceil((x - across) / STEP)) - 1, int(np.floor((x + across) / STEP))
    starts, runs = segment.cell_runs, segment.runs
    for row in range(int(np.ceil((y - down) / STEP)) - 1, int(np.floor((y + down) / STEP))):
        for column in range(left + ((left + row) & 1), right, 2):
            if count == len(cells):
                break
            cell = cells[count]
            cell.x, cell.y, cell.number, cell.patch = STEP * (column + 1), STEP * (row + 1), -1, -1
            if (
                0 <= row < segment.levels[level, ROWS]
                and 0 <= column < segment.levels[level, COLUMNS]
            ):
                cell.number = cell_of(segment.levels, level, row, column)
                # Where the sample's run is if the cell's runs are spread evenly.
                start, end = starts[cell.number], starts[cell.number + 1]
                prefetch(runs, start + int((end - start) * share))
            count += 1
    for cell in cells[:count]:
        if cell.number >= 0:
            start, end = starts[cell.number], starts[cell.number + 1]
            cell.patch = patch_shown(runs, segment.patch_bits, start, end, sample)
            prefetch(segment.codes, cell.patch)
            prefetch(segment.traits, cell.patch)
    return count


@lean_kernel
def nearest_view(query: Query, hit: np.ndarray, level: int) -> int:
    best, least = 0, _FARTHEST
    for view in range(len(query.poses)):
        distance = 0.0
        for term in range(POSE_TERMS):
            distance += (query.poses[view, term] * (1 << level) - hit[POSE + term]) ** 2
        if distance < least:
            best, least = view, distance
    return best


@inlined
def _three_probes(points: np.ndarray, middle: int, own: int) -> tuple[np.int64, ...]:
    """The patches at a point of a grid and on each side of it. `own` stands in for any it lacks."""
    a, b, c = (
        points[np.uint64(middle - 1)],
        points[np.uint64(middle)],
        points[np.uint64(middle + 1)],
    )
    return (
        np.int64(a if a >= 0 else own),
        np.int64(b if b >= 0 else own),
        np.int64(c if c >= 0 else own),
    )


@lean_kernel
def match_patches(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    hit: np.ndarray,
    level: int,
    cells: np.ndarray,
    matches: np.ndarray,
) -> int:
    """Match each cell with the most similar of the query's nine patches round its place.

    A cell with no patch, where the query has something to show, is a match with no evidence,
    unless what it shows is so plain that the index may have left it out.
    """
    view, zoom = nearest_view(query, hit, level), 1 << level
    a, b, c, d = hit[POSE], hit[POSE + 1], hit[POSE + 2], hit[POSE + 3]
    determinant, pose, grid = a * d - b * c, query.poses[view], query.grids[view]
    first, rows, columns, stride = grid[0], grid[1], grid[2], grid[3]
    gain, is_negative, count = np.float32(query.gain), hit[POLARITY] < 0, 0
    shift_cost = np.float32(parameters.shift_cost * stride**2)
    commonness_gain = np.float32(parameters.commonness)
    unstored = 0 if segment.stills else parameters.unstored
    offset = np.float32(parameters.patch_bonus - query.chance)
    for cell in cells:
        x, y = cell.x * zoom - hit[X], cell.y * zoom - hit[Y]
        u, v = (d * x - b * y) / determinant, (a * y - c * x) / determinant
        column = np.float32((pose[0] * u + pose[1] * v) / stride + columns // 2)
        row = np.float32((pose[2] * u + pose[3] * v) / stride + rows // 2)
        own_row, own_column = int(np.floor(row + 0.5)), int(np.floor(column + 0.5))
        if not (0 <= own_row < rows and 0 <= own_column < columns):
            continue
        point, patch = first + own_row * columns + own_column, cell.patch
        own = query.points[np.uint64(point)]
        if own < 0 or (patch < 0 and not query.textured[own]):
            continue
        best, chosen, chosen_odd = np.float32(0), own, np.float32(0)
        if patch < 0:
            best = np.float32(unstored * max(float(commonness_of(query.traits[own])), 0))
        else:
            above, level_with, below = (
                _three_probes(query.points, point - columns, own),
                _three_probes(query.points, point, own),
                _three_probes(query.points, point + columns, own),
            )
            best, nine = np.float32(_WORST), above + level_with + below
            found = nine_products(segment.codes, patch, query.probes, nine, is_negative)
            for at in range(9):
                shift = (np.float32(own_row + at // 3 - 1) - row) ** 2
                shift += (np.float32(own_column + at % 3 - 1) - column) ** 2
                evidence = gain * found[at] - shift_cost * shift
                evidence -= commonness_gain * commonness_of(query.traits[np.uint64(nine[at])])
                chosen = np.int32(nine[at]) if evidence > best else chosen
                best = evidence if evidence > best else best
            chosen_odd = products(segment.codes, patch, query.probes, chosen)[1]
            best += offset - commonness_gain * commonness_of(segment.traits[patch])
        eccentricity = max((u / query.half_width) ** 2, (v / query.half_height) ** 2)
        match = matches[count]
        match.x, match.y, match.number, match.patch = cell.x, cell.y, cell.number, patch
        match.probe, match.evidence, match.odd = chosen, best, chosen_odd
        match.weight = max(1 - parameters.edge_discount * eccentricity, _MIN_WEIGHT)
        count += 1
    return count


@lean_kernel
def fit_affine(
    query: Query, parameters: SearchParameters, hit: np.ndarray, level: int, matches: np.ndarray
) -> None:
    """Move the hit to the affine pose, and the polarity, that best explain its matches.

    Weighted least squares, with a ridge towards the pose that it has.
    """
    zoom = 1 << level
    total = mean_u = mean_v = mean_x = mean_y = odd = 0.0
    for match in matches:
        weight, point = match.weight * max(match.evidence, 0), query.centres[match.probe]
        total, odd = total + weight, odd + match.weight * match.odd
        mean_u, mean_v = mean_u + weight * point[0], mean_v + weight * point[1]
        mean_x, mean_y = mean_x + weight * match.x * zoom, mean_y + weight * match.y * zoom
    if total <= 0:
        return
    mean_u, mean_v, mean_x, mean_y = mean_u / total, mean_v / total, mean_x / total, mean_y / total
    # The matches say little of a thin side, so it is held more firmly.
    uu = parameters.stiffness * total * max(0.5 / query.half_width, 1)
    vv, uv = parameters.stiffness * total * max(0.5 / query.half_height, 1), 0.0
    xu, xv, yu, yv = uu * hit[POSE], vv * hit[POSE + 1], uu * hit[POSE + 2], vv * hit[POSE + 3]
    for match in matches:
        weight, point = match.weight * max(match.evidence, 0), query.centres[match.probe]
        u, v = point[0] - mean_u, point[1] - mean_v
        x, y = weight * (match.x * zoom - mean_x), weight * (match.y * zoom - mean_y)
        uu, uv, vv = uu + weight * u * u, uv + weight * u * v, vv + weight * v * v
        xu, xv, yu, yv = xu + x * u, xv + x * v, yu + y * u, yv + y * v
    determinant = uu * vv - uv * uv
    a, b = (xu * vv - xv * uv) / determinant, (xv * uu - xu * uv) / determinant
    c, d = (yu * vv - yv * uv) / determinant, (yv * uu - yu * uv) / determinant
    hit[POLARITY] = 1 if odd >= 0 else -1
    if 1 / _MAX_RESCALING < np.sqrt(abs(a * d - b * c)) / size_of(hit) < _MAX_RESCALING:
        hit[POSE], hit[POSE + 1], hit[POSE + 2], hit[POSE + 3] = a, b, c, d
        hit[X], hit[Y] = mean_x - a * mean_u - b * mean_v, mean_y - c * mean_u - d * mean_v
