/** The shapes that the REST API answers with, as far as the pages read them. */

/** @typedef {[number, number, number, number]} Box x, y, width and height in display pixels. */

/**
 * @template T
 * @typedef {{count: number, next: ?string, previous: ?string, results: T[]}} Page
 */

/**
 * @typedef {object} Video
 * @property {number} id
 * @property {string} name
 * @property {"video" | "stills"} kind
 * @property {string} camera
 * @property {?string} recorded
 * @property {number} duration Null, like the next three, until the file has been surveyed.
 * @property {number} frame_count
 * @property {number} width
 * @property {number} height
 * @property {number} size
 * @property {string} sha256
 * @property {"queued" | "indexing" | "ready" | "failed"} status
 * @property {number} progress
 * @property {string} error
 * @property {string[]} warnings
 * @property {boolean} searchable
 * @property {number} samples_per_second 0 means every frame.
 * @property {?string} thumbnail
 * @property {string} page
 * @property {boolean} can_change
 * @property {boolean} can_delete
 * @property {boolean} [duplicate]
 */

/**
 * @typedef {object} Timeline
 * @property {number[]} times Seconds from the first frame, for each frame.
 * @property {{first_frame: number, start: number, end: number, url: string}[]} pieces
 * @property {{frame: number, name: string, recorded: ?string, error: string}[]} [stills]
 */

/**
 * @typedef {object} Hit
 * @property {number} id
 * @property {number} video
 * @property {string} source
 * @property {"video" | "stills"} kind
 * @property {?string} still
 * @property {string} camera
 * @property {number} frame
 * @property {number} time
 * @property {number} start
 * @property {number} end
 * @property {?string} recorded
 * @property {Box} box
 * @property {number} width
 * @property {number} height
 * @property {number} score
 * @property {"likely" | "possible"} strength
 * @property {string} crop
 * @property {string} picture
 * @property {string} heat_map
 */

/**
 * @typedef {object} CoveredSource
 * @property {string} name
 * @property {"video" | "stills"} kind
 * @property {string} camera
 * @property {"searched" | "partial" | "excluded" | "unavailable"} state
 * @property {string} reason
 * @property {number} samples_per_second
 * @property {number} seconds_searched
 * @property {number} stills_searched
 * @property {number} seconds_unavailable
 * @property {number} stills_unavailable
 */

/**
 * @typedef {object} Coverage Counts are of sources. `unavailable` includes `partial`.
 * @property {number} searched
 * @property {number} excluded
 * @property {number} unavailable
 * @property {number} partial
 * @property {number} undated
 * @property {number} damaged
 * @property {number} seconds_searched
 * @property {number} seconds_excluded
 * @property {number} seconds_unavailable
 * @property {number} stills_searched
 * @property {number} stills_excluded
 * @property {number} stills_unavailable
 * @property {CoveredSource[]} sources
 */

/** @typedef {{from: ?string, to: ?string, exclude: [string, string][]}} Filters */

/**
 * @typedef {object} Search
 * @property {string} id
 * @property {"queued" | "running" | "done" | "failed"} status
 * @property {string} error
 * @property {string} page
 * @property {string} created
 * @property {?string} created_by
 * @property {number} progress
 * @property {number} limit
 * @property {{image: ?string, crop: ?string, box: ?Box, video: ?number, frame: ?number,
 *   any_orientation: boolean}} query
 * @property {Filters} filters
 * @property {Coverage} coverage
 * @property {Hit[]} hits
 * @property {number} removed_hits
 */

/** @typedef {Search & {hit_count: number, likely_count: number}} SearchSummary No hits or coverage. */

export {};
