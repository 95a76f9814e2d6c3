/** The shapes that the REST API answers with, as far as the pages read them. */

/** @typedef {[number, number, number, number]} Box x, y, width and height in display pixels. */

/**
 * @template T
 * @typedef {{count: number, next: ?string, previous: ?string, results: T[]}} Page
 */

/** @typedef {{id: number, name: string, time_zone: string, members: string[], cameras: string[]}} Case */

/**
 * @typedef {object} Video
 * @property {number} id
 * @property {string} name
 * @property {"video" | "stills"} kind
 * @property {string} camera
 * @property {number} case
 * @property {string} time_zone
 * @property {?string} recorded By the recorder's clock.
 * @property {"metadata" | "exif" | "name" | "user" | ""} time_source
 * @property {?string} recorded_in_file
 * @property {number} correction Seconds to add to the recorder's clock.
 * @property {?string} corrected
 * @property {number} duration Null, like the next three, until the file has been surveyed.
 * @property {number} frame_count
 * @property {number} width
 * @property {number} height
 * @property {number} size
 * @property {string} sha256
 * @property {"queued" | "indexing" | "ready" | "failed"} status
 * @property {number} progress
 * @property {string} error
 * @property {boolean} cancelled Its status is then "failed".
 * @property {boolean} indexed
 * @property {boolean} outdated Searches use an index of an older format.
 * @property {string[]} warnings
 * @property {[number, number][]} lost Seconds that damage took.
 * @property {?number} assumed_frame_rate
 * @property {boolean} assumed_square_pixels
 * @property {boolean} doubtful_shape
 * @property {?number} stated_frame_rate
 * @property {?number} stated_aspect
 * @property {number} revision Counts changes to those two.
 * @property {boolean} searchable
 * @property {number} samples_per_second 0 means every frame.
 * @property {?string} thumbnail
 * @property {string} page
 * @property {boolean} can_delete
 * @property {boolean} [duplicate]
 */

/**
 * @typedef {object} Timeline
 * @property {number[]} times Seconds from the first frame, for each frame.
 * @property {{first_frame: number, start: number, end: number, url: string}[]} pieces
 * @property {{frame: number, name: string, recorded: ?string, error: string,
 *   time_source: Video["time_source"]}[]} [stills]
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
 * @property {number[][]} path Rows of time, x, y, width and height.
 * @property {?string} recorder_time Before any correction.
 * @property {string} time_zone
 * @property {"" | "confirmed" | "rejected"} verdict
 * @property {string} note
 * @property {?string} judged_by
 */

/**
 * @typedef {object} CoveredSource
 * @property {string} name
 * @property {"video" | "stills"} kind
 * @property {string} camera
 * @property {"searched" | "partial" | "excluded" | "unavailable"} state
 * @property {string} reason
 * @property {number} video
 * @property {boolean} damaged
 * @property {boolean} deleted
 * @property {boolean} needs_indexing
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
 * @property {number} total
 * @property {number} unmeasured Unavailable, and of unknown length.
 * @property {number} retimed Their clocks were changed after the search.
 * @property {number} reshaped Their shapes were.
 * @property {number[]} samples_per_second
 */

/** @typedef {{camera: string, state: CoveredSource["state"], start: string, end: string}} Footage */

/**
 * @typedef {{from: ?string, to: ?string, exclude: [string, string][], day_from: ?string,
 *   day_to: ?string, camera?: string[], in_video?: number[]}} Filters
 */

/**
 * @typedef {{id: number, url: string, created: string, created_by: ?string, expires: string,
 *   revoked: ?string}} Share
 */

/**
 * @typedef {object} Search
 * @property {string} id
 * @property {"queued" | "running" | "done" | "failed"} status
 * @property {boolean} cancelled Its status is then "failed".
 * @property {string} error
 * @property {string} page
 * @property {string} created
 * @property {?string} created_by
 * @property {number} progress
 * @property {number} limit
 * @property {{image: ?string, crop: ?string, box: ?Box, video: ?number, frame: ?number,
 *   any_orientation: boolean, views: string[], track: ?{id: string, page: string}}} query
 * @property {Filters} filters
 * @property {{id: number, name: string}[]} cases
 * @property {string} time_zone
 * @property {string} profile
 * @property {?string} refines
 * @property {{confirmed: number, rejected: number}} examples
 * @property {Coverage} coverage
 * @property {Hit[]} hits
 * @property {number} removed_hits
 */

/**
 * @typedef {Search & {hit_count: number, likely_count: number, confirmed_count: number,
 *   rejected_count: number}} SearchSummary No hits or coverage.
 */

/** @typedef {"edge" | "video" | "lost" | "camera" | "limit" | "cut"} Ending */

/**
 * @typedef {object} Track Lists leave out its steps, unsure stretches and crops.
 * @property {string} id
 * @property {string} page
 * @property {Search["status"]} status
 * @property {boolean} cancelled Its status is then "failed".
 * @property {number} progress
 * @property {string} error
 * @property {string} detections The name of the file that it was given, if any.
 * @property {boolean} needs_detections It failed because the camera moves.
 * @property {string} created
 * @property {?string} created_by
 * @property {number} video
 * @property {string} source
 * @property {string} camera
 * @property {number} width
 * @property {number} height
 * @property {number} frame Where it was started, like the next three.
 * @property {number} time
 * @property {Box} box
 * @property {?string} recorded
 * @property {?string} recorded_start
 * @property {?string} recorded_end
 * @property {string} time_zone
 * @property {string} crop
 * @property {number} start Null, like the next five, until it is done.
 * @property {number} end
 * @property {number} confidence
 * @property {Ending} before
 * @property {Ending} after
 * @property {{start: number, end: number}} whole Before any cut.
 * @property {number[][]} steps Rows of frame, time, x, y, width, height and confidence.
 * @property {[number, number][]} unsure
 * @property {{frame: number, time: number, url: string}[]} crops
 * @property {{first_frame: ?number, last_frame: ?number}} cut
 */

export {};
