"""Scores a peak again from every stored patch under its box. No video is decoded."""

import numpy as np

from indexing.engine.codes import prefetch, products
from indexing.engine.descriptor import COMMONNESS_STEPS
from indexing.engine.grid import STEP, cell_of
from indexing.engine.kernels import kernel, lean_kernel
from search.engine.voting import COLUMNS, POLARITY, POSE, SAMPLE, WEIGHT, X, Y, colour_likeness

_MAX_CELLS = 2048
FEATURES = 8


@lean_kernel
def _size(hit):
    return np.sqrt(abs(hit[POSE] * hit[POSE + 3] - hit[POSE + 1] * hit[POSE + 2]))


@lean_kernel
def _gather(segment, query, hit, level, margin, cells):
    """Fill `cells` with x, y and the patch shown (or -1) of each cell under the box."""
    zoom, sample, count = 1 << level, int(hit[SAMPLE]), 0
    if level >= len(segment.levels) - 1:
        return 0
    across = (abs(hit[POSE]) * query.half_width + abs(hit[POSE + 1]) * query.half_height) / zoom + margin
    down = (abs(hit[POSE + 2]) * query.half_width + abs(hit[POSE + 3]) * query.half_height) / zoom + margin
    x, y = hit[X] / zoom, hit[Y] / zoom
    rows, columns = segment.levels[level, 0], segment.levels[level, 1]
    left, right = int(np.ceil((x - across) / STEP)) - 1, int(np.floor((x + across) / STEP))
    for row in range(int(np.ceil((y - down) / STEP)) - 1, int(np.floor((y + down) / STEP))):
        for column in range(left + ((left + row) & 1), right, 2):
            if count == len(cells):
                return count
            patch = -1
            if 0 <= row < rows and 0 <= column < columns:
                cell = cell_of(segment.levels, level, row, column)
                low, end = np.int64(segment.cell_runs[cell]), np.int64(segment.cell_runs[cell + 1])
                high = end
                while low < high:
                    middle = (low + high) >> 1
                    if segment.run_spans[middle, 1] < sample:
                        low = middle + 1
                    else:
                        high = middle
                if low < end and segment.run_spans[low, 0] <= sample:
                    patch = np.int64(segment.run_patches[low])
                    prefetch(segment.codes, patch)
                    prefetch(segment.tones, patch)
                    prefetch(segment.commonness, patch)
            cells[count, 0], cells[count, 1], cells[count, 2] = STEP * (column + 1), STEP * (row + 1), patch
            count += 1
    return count


@lean_kernel
def _nearest_view(query, hit, zoom):
    best, least = 0, np.inf
    for view in range(len(query.poses)):
        distance = 0.0
        for term in range(4):
            distance += (query.poses[view, term] * zoom - hit[POSE + term]) ** 2
        if distance < least:
            best, least = view, distance
    return best


@lean_kernel
def _match(segment, query, tuning, hit, level, cells, matches):
    """Pair each cell under the box with the query patch near its place that is most like it.

    matches: cell, query patch, weight, evidence, odd
    """
    zoom = 1 << level
    view = _nearest_view(query, hit, zoom)
    a, b, c, d = hit[POSE] / zoom, hit[POSE + 1] / zoom, hit[POSE + 2] / zoom, hit[POSE + 3] / zoom
    determinant, pose = a * d - b * c, query.poses[view]
    first, rows, columns = query.grids[view, 0], query.grids[view, 1], query.grids[view, 2]
    polarity, count = np.float32(1 if hit[POLARITY] >= 0 else -1), 0
    shift_cost = np.float32(tuning.shift_cost * tuning.stride**2)
    colour_gain = np.float32(tuning.align_colour if polarity > 0 else 0)
    for cell in range(len(cells)):
        x, y = cells[cell, 0] - hit[X] / zoom, cells[cell, 1] - hit[Y] / zoom
        u, v = (d * x - b * y) / determinant, (a * y - c * x) / determinant
        column = np.float32((pose[0] * u + pose[1] * v) / tuning.stride + columns // 2)
        row = np.float32((pose[2] * u + pose[3] * v) / tuning.stride + rows // 2)
        own_row, own_column = int(np.floor(row + 0.5)), int(np.floor(column + 0.5))
        if not (0 <= own_row < rows and 0 <= own_column < columns):
            continue
        own = query.cells[first + own_row * columns + own_column]
        patch = cells[cell, 2]
        if own < 0 or (patch < 0 and not query.textured[own]):
            continue
        best, chosen, best_shape, best_odd = np.float32(-np.inf), own, np.float32(tuning.missing), np.float32(0)
        if patch >= 0:
            commonness = np.float32(segment.commonness[patch]) * np.float32(1 / COMMONNESS_STEPS)
            for near_row in range(max(own_row - tuning.shift, 0), min(own_row + tuning.shift + 1, rows)):
                for near_column in range(max(own_column - tuning.shift, 0), min(own_column + tuning.shift + 1, columns)):
                    probe = query.cells[np.uint64(first + near_row * columns + near_column)]
                    if probe < 0:
                        continue
                    even, odd = products(segment.codes, patch, query.probes, probe)
                    odd *= query.odd_gain
                    shape = query.even_gain * even + polarity * odd - np.float32(tuning.odd_cost)
                    shape -= np.float32(tuning.commonness) * (commonness + query.commonness[np.uint64(probe)] - np.float32(tuning.common_base)) + np.float32(tuning.common_base)
                    shape -= shift_cost * ((np.float32(near_row) - row) ** 2 + (np.float32(near_column) - column) ** 2)
                    if shape > best:
                        best, chosen, best_shape, best_odd = shape, probe, shape, odd
        outward = max((u / query.half_width) ** 2, (v / query.half_height) ** 2)
        matches[count, 0], matches[count, 1] = cell, chosen
        matches[count, 2] = max(1 - tuning.edge * outward, 0.02)
        matches[count, 3], matches[count, 4] = best_shape, best_odd
        count += 1
    return count


@lean_kernel
def _refit(query, tuning, hit, level, cells, matches):
    """Move the hit to the affine pose that best explains its matches."""
    zoom = 1 << level
    total = mean_u = mean_v = mean_x = mean_y = odd = 0.0
    for match in matches:
        odd += match[2] * match[4]
        weight = match[2] * max(match[3] - tuning.fit_floor, 0)
        cell, spot = cells[int(match[0])], query.spots[int(match[1])]
        total += weight
        mean_u, mean_v = mean_u + weight * spot[0], mean_v + weight * spot[1]
        mean_x, mean_y = mean_x + weight * cell[0] * zoom, mean_y + weight * cell[1] * zoom
    hit[POLARITY] = 1 if odd >= 0 else -1
    if total <= 0:
        return
    mean_u, mean_v, mean_x, mean_y = mean_u / total, mean_v / total, mean_x / total, mean_y / total
    uu = vv = tuning.stiffness * total
    uv = 0.0
    xu, xv, yu, yv = uu * hit[POSE], uu * hit[POSE + 1], uu * hit[POSE + 2], uu * hit[POSE + 3]
    for match in matches:
        weight = match[2] * max(match[3] - tuning.fit_floor, 0)
        cell, spot = cells[int(match[0])], query.spots[int(match[1])]
        u, v = spot[0] - mean_u, spot[1] - mean_v
        x, y = weight * (cell[0] * zoom - mean_x), weight * (cell[1] * zoom - mean_y)
        uu, uv, vv = uu + weight * u * u, uv + weight * u * v, vv + weight * v * v
        xu, xv, yu, yv = xu + x * u, xv + x * v, yu + y * u, yv + y * v
    determinant = uu * vv - uv * uv
    hit[POSE], hit[POSE + 1] = (xu * vv - xv * uv) / determinant, (xv * uu - xu * uv) / determinant
    hit[POSE + 2], hit[POSE + 3] = (yu * vv - yv * uv) / determinant, (yv * uu - yu * uv) / determinant
    hit[X] = mean_x - hit[POSE] * mean_u - hit[POSE + 1] * mean_v
    hit[Y] = mean_y - hit[POSE + 2] * mean_u - hit[POSE + 3] * mean_v


@lean_kernel
def _sums(segment, query, tuning, cells, matches, out):
    for match in matches:
        weight, patch, probe = match[2], cells[int(match[0]), 2], int(match[1])
        out[0] += weight
        out[1] += weight * max(match[3], tuning.floor)
        if patch < 0:
            continue
        out[5] += weight
        out[6] += weight * max(match[3] - 3, 0)
        out[7] += weight * max(match[3], 0)
        stored, wanted = segment.tones[patch], query.tones[probe]
        for tone in (0, 3):
            red, blue = float(stored[tone + 1]), float(stored[tone + 2])
            vivid = min(red**2 + blue**2, float(wanted[tone + 1]) ** 2 + float(wanted[tone + 2]) ** 2)
            distance = (red - wanted[tone + 1]) ** 2 + (blue - wanted[tone + 2]) ** 2
            like = 1 / (1 + distance / (tuning.hue**2 + 0.08 * vivid))
            out[2] += weight * like
            out[4] += weight * like * np.log1p(vivid / tuning.hue**2)
            out[3] += weight / (1 + ((stored[tone] - wanted[tone]) / tuning.light) ** 2)


@kernel
def score_peaks(segment, query, tuning, peaks):
    cells, matches = np.empty((_MAX_CELLS, 3), np.int32), np.empty((_MAX_CELLS, 5), np.float32)
    features = np.zeros((len(peaks), 2, FEATURES))
    for number, hit in enumerate(peaks):
        level = max(0, int(np.ceil(np.log2(_size(hit) / (query.largest * 1.12)))))
        under = cells[: _gather(segment, query, hit, level, 2, cells)]
        for _ in range(tuning.rounds):
            found = matches[: _match(segment, query, tuning, hit, level, under, matches)]
            _refit(query, tuning, hit, level, under, found)
        found = matches[: _match(segment, query, tuning, hit, level, under, matches)]
        _sums(segment, query, tuning, under, found, features[number, 0])
        level += 1
        if _size(hit) / (1 << level) > tuning.smallest * 0.85:
            under = cells[: _gather(segment, query, hit, level, 0, cells)]
            found = matches[: _match(segment, query, tuning, hit, level, under, matches)]
            _sums(segment, query, tuning, under, found, features[number, 1])
    return features


@lean_kernel
def _level_of(query, hit):
    return max(0, int(np.ceil(np.log2(_size(hit) / (query.largest * 1.12)))))


@kernel
def support(segment, query, tuning, hit):
    cells, matches = np.empty((_MAX_CELLS, 3), np.int32), np.empty((_MAX_CELLS, 5), np.float32)
    level = _level_of(query, hit)
    under = cells[: _gather(segment, query, hit, level, 0, cells)]
    found = matches[: _match(segment, query, tuning, hit, level, under, matches)]
    out, count = np.empty((len(found), 4), np.float32), 0
    for match in found:
        if match[3] > 0:
            cell = under[int(match[0])]
            out[count, 0], out[count, 1], out[count, 2] = cell[0] << level, cell[1] << level, 16 << level
            out[count, 3] = match[2] * match[3]
            count += 1
    return out[:count]
