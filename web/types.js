// The parts of the API's objects that the page reads. docs/api.md describes them.

/** @typedef {number | null} Figure */
/** @typedef {[number, number] | null} Interval */
/** @typedef {Record<string, any>} Settings */
/** @typedef {Record<string, {from: unknown, to: unknown}>} Differences */

/**
 * @typedef {object} Progress
 * @property {string} phase
 * @property {number} samples_done
 * @property {number} samples_total
 * @property {string} [waits_for]
 * @property {number} [remaining_ms]
 * @property {number} [written_bytes]
 * @property {number} [to_write_bytes]
 */

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} job_id
 * @property {string} series_id
 * @property {string} machine
 * @property {string} started_at
 * @property {string} name
 * @property {string | null} label
 * @property {string} title
 * @property {string} work
 * @property {string | null} source the tool, if it was imported; its `case` is then null
 * @property {Settings} case
 * @property {Settings | null} chosen
 * @property {string} state
 * @property {string | null} error
 * @property {number[]} samples_ns
 * @property {Record<string, Figure>} time_ns
 * @property {Figure} bytes_per_second
 * @property {Figure} bytes
 * @property {Figure} [io_operations_per_second]
 * @property {Record<string, Figure> | null} [latency_ns]
 * @property {Figure} peak_rss_bytes
 * @property {Figure} rss_growth_bytes
 * @property {Figure} output_bytes
 * @property {Figure} margin_of_error_percent
 * @property {Record<string, Figure>} counters
 * @property {string[]} warnings
 * @property {Settings} conditions
 */

/** @typedef {{ratio?: Figure, ratio_ci?: Interval, verdict?: string, provisional?: boolean}} Verdict */
/** @typedef {Verdict & {position: number, rank: Figure, confounded?: boolean, note?: string}} Place */
/** @typedef {{work: string, rows: Place[]}} Ranking */

/**
 * @typedef {object} Claim
 * @property {string} text
 * @property {string} verdict
 * @property {string} [machine]
 * @property {string | string[]} case
 * @property {string} base
 * @property {string} metric
 * @property {string} [worst_case]
 * @property {Settings} where
 * @property {Figure} ratio
 * @property {Interval} ratio_ci
 * @property {Figure} min_ratio
 * @property {Figure} max_ratio
 * @property {Figure} published_ratio
 */

/**
 * @typedef {object} Effect
 * @property {string[]} settings
 * @property {Settings} from
 * @property {Settings} to
 * @property {boolean} tested
 * @property {Figure} share
 * @property {Interval} share_ci
 * @property {Figure} [effect_ns]
 * @property {string} text
 */

/** @typedef {Verdict & {run_id: string, state: string, median: Figure}} Cell */
/**
 * @typedef {object} Matrix
 * @property {string} unit
 * @property {{name: string, geomean_ratio: Figure, shared_cases: number, conditions: Differences}[]} columns
 * @property {{name: string, label: string | null, work: string, cells: (Cell | null)[]}[]} rows
 */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} title
 * @property {string} state
 * @property {string | null} error
 * @property {string | null} machine
 * @property {string | null} platform
 * @property {string | null} parent
 * @property {string[]} children
 * @property {string | null} source
 * @property {string} created_at
 * @property {string} started_at
 * @property {number} case_count
 * @property {Progress} progress
 * @property {Settings} spec
 * @property {Settings} settings
 * @property {Record<string, string> | null} meta
 * @property {string[]} notes
 * @property {Run[]} runs
 * @property {Ranking[]} ranking
 * @property {Claim[]} claims
 * @property {Job[]} parts
 * @property {Matrix | null} matrix
 * @property {{base: string, other: string} | null} inquiry
 * @property {(Verdict & {reproduced?: boolean, original_ratio?: Figure}) | null} gap
 * @property {Effect[] | null} explanation
 */

/**
 * @typedef {object} Series
 * @property {string} id
 * @property {string} name
 * @property {string} machine
 * @property {string | null} platform
 * @property {string | null} latest_at
 * @property {Figure} latest_median_ns
 */

/** @typedef {{run_id: string, time: string, value: Figure, ci_low_ns: Figure, ci_high_ns: Figure}} Point */
/**
 * @typedef {object} Change
 * @property {string} [id] only of a step in time
 * @property {string} [state]
 * @property {string} series_id
 * @property {string} name
 * @property {string} machine
 * @property {string} run_id
 * @property {string} time
 * @property {number} ratio
 * @property {Differences} conditions
 */
/** @typedef {Series & {points: Point[], change_points: Change[], thinned: boolean, point_count: number, runs_left_out: number}} History */

/**
 * @typedef {object} Machine
 * @property {string} id
 * @property {string} name
 * @property {string} kind
 * @property {string} state
 * @property {string | null} version
 * @property {boolean} drained
 * @property {string | null} offline_since
 * @property {string[]} jobs
 * @property {string[]} platforms
 * @property {string[] | null} corpora
 * @property {{name: string, available: boolean, version: string | null, reason: string | null}[]} runtimes
 * @property {Settings} description
 */

/**
 * @typedef {object} Schedule
 * @property {string} id
 * @property {string | null} name
 * @property {string} state
 * @property {string | null} cron
 * @property {string | null} timezone
 * @property {string | null} interval
 * @property {Settings} spec
 * @property {string | null} next_at
 * @property {string | null} last_job_id
 * @property {string} last_job_state
 * @property {number} turns_skipped
 * @property {string | null} error
 */

/**
 * @typedef {object} Setting
 * @property {string} name
 * @property {string} scope
 * @property {string} type
 * @property {string} help
 * @property {string[]} choices
 * @property {unknown} default
 * @property {string | null} default_help
 * @property {string | null} replaces
 * @property {string[] | null} workloads
 */

/**
 * @typedef {object} Catalog
 * @property {Setting[]} settings
 * @property {{name: string, workload: string, runtime: string, summary: string, available: boolean, reason: string | null}[]} strategies
 * @property {string[]} platforms
 * @property {string[]} machines
 */

/**
 * @typedef {object} Preset
 * @property {string} name
 * @property {string} summary
 * @property {string[]} [notes]
 * @property {{setting: string, time_ms?: Record<string, number | number[]>}[]} [published]
 * @property {Settings} spec
 */

/**
 * A view fills `root`, and stops all that it started when `signal` is aborted.
 * @typedef {{root: HTMLElement, id: string, query: URLSearchParams, signal: AbortSignal}} Screen
 */

export {};
