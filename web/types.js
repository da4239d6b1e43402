// The parts of the API's objects that the page reads.

/**
 * @typedef {object} Progress
 * @property {string} phase
 * @property {number} samples_done
 * @property {number} samples_total
 * @property {number} [remaining_ms]
 * @property {number} [written_bytes]
 * @property {number} [to_write_bytes]
 */

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} job_id
 * @property {string} series_id
 * @property {string} title
 * @property {string} work
 * @property {string} state
 * @property {string | null} error
 * @property {number[]} samples_ns
 * @property {{median: number | null, ci_low: number | null, ci_high: number | null}} time_ns
 * @property {number | null} bytes_per_second
 * @property {number | null} peak_rss_bytes
 * @property {string[]} warnings
 * @property {{cpu: string | null, cores: number, kernel: string, disk: Disk | null}} conditions
 */

/**
 * @typedef {object} Claim
 * @property {string} text
 * @property {string} verdict
 * @property {Record<string, unknown>} where
 * @property {number | null} ratio
 * @property {[number, number] | null} ratio_ci
 * @property {number | null} published_ratio
 */

/** @typedef {{file_system: string, device: string, mount: string}} Disk */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} title
 * @property {string} state
 * @property {string | null} error
 * @property {string | null} machine
 * @property {string | null} platform
 * @property {string} created_at
 * @property {number} case_count
 * @property {Progress} progress
 * @property {object} spec
 * @property {string[]} notes
 * @property {Run[]} runs
 * @property {Claim[]} claims
 */

/**
 * @typedef {object} Series
 * @property {string} id
 * @property {string} name
 * @property {string} machine
 * @property {string | null} platform
 * @property {string | null} latest_at
 * @property {number | null} latest_median_ns
 */

/** @typedef {{run_id: string, time: string, median_ns: number}} Point */
/** @typedef {Series & {points: Point[], runs_left_out: number}} History */

/**
 * @template Item
 * @typedef {{items: Item[], next: string | null}} Page
 */

/**
 * A view fills `root`, and stops all that it started when `signal` is aborted.
 * @typedef {{root: HTMLElement, id: string, query: URLSearchParams, signal: AbortSignal}} Screen
 */

export {};
