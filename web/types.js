// The parts of the API's objects that the page reads. docs/api.md describes them.

/** @typedef {number | null} Figure */
/** @typedef {[number, number] | null} Interval */
/** @typedef {Record<string, any>} Settings */
/** @typedef {Record<string, {from: unknown, to: unknown}>} Differences */

/** @typedef {{project?: string | null, branch?: string | null, commit?: string | null, commit_url?: string | null}} Origin */
/** @typedef {{project: string | null, name: string | null}} Branch */
/** @typedef {{median: Figure, ci_low: Figure, ci_high: Figure, unit: string, better: string}} Estimate */
/** @typedef {{metric: string, ratio: Figure, verdict: string}} Move */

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

/** @typedef {{from_ns: number, to_ns: number, count: number}} LatencyBin */
/** @typedef {{bandwidth: number, iops: number, latency_p99: Figure, latency_max: Figure}} TimelinePoint */

/**
 * @typedef {object} Code
 * @property {string} project
 * @property {{id: string, subject: string | null}} commit
 * @property {string} [build]
 * @property {{run: string, prepare?: string, check?: string}} benchmark
 */

/** @typedef {Origin & RunFields} Run */
/**
 * @typedef {object} RunFields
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
 * @property {Code} [code]
 * @property {string} [result] its name among those that its command printed
 * @property {string[]} [output]
 * @property {{samples: number, has_kernel: boolean, note: string | null}} [profile]
 * @property {Settings | null} chosen
 * @property {string} state
 * @property {string | null} error
 * @property {number[]} samples_ns
 * @property {Record<string, {unit?: string}>} [counter_units]
 * @property {{count: number}} [samples_dropped]
 * @property {Record<string, Figure>} time_ns
 * @property {Figure} bytes_per_second
 * @property {Figure} bytes
 * @property {Figure} [io_operations_per_second]
 * @property {Record<string, Figure> | null} [latency_ns]
 * @property {Record<string, Figure> | null} [sync_latency_ns]
 * @property {Record<string, Figure>} [loop_delay_ns]
 * @property {LatencyBin[]} [latency_distribution]
 * @property {LatencyBin[]} [sync_latency_distribution]
 * @property {{interval_ns: number, points: TimelinePoint[]}} [timeline]
 * @property {{after_bytes: number, after_ns: number, ratio: number}} [cliff]
 * @property {{reached: boolean, rounds: number}} [steady_state]
 * @property {number} [device_queue_depth]
 * @property {Figure} peak_rss_bytes
 * @property {Figure} rss_growth_bytes
 * @property {Figure} output_bytes
 * @property {Figure} margin_of_error_percent
 * @property {Record<string, Figure>} counters
 * @property {Record<string, Estimate>} metrics
 * @property {string[]} warnings
 * @property {string[]} [unmeasured]
 * @property {Settings} conditions
 */

/** @typedef {{ratio?: Figure, ratio_ci?: Interval, verdict?: string, provisional?: boolean}} Verdict */
/** @typedef {Verdict & {position: number, rank: Figure, confounded?: boolean, note?: string}} Place */
/** @typedef {{answer: string, work: string, metric: string, rows: Place[], tradeoffs?: string[]}} Ranking */

/**
 * @typedef {object} Claim
 * @property {string} text
 * @property {string} verdict
 * @property {string} [machine]
 * @property {string | string[]} case
 * @property {string | null} base null for a limit
 * @property {string} metric
 * @property {string} [worst_case]
 * @property {Settings} where
 * @property {Figure} ratio
 * @property {Interval} ratio_ci
 * @property {Figure} min_ratio
 * @property {Figure} max_ratio
 * @property {Figure} published_ratio
 * @property {string} [unit]
 * @property {Figure} [min]
 * @property {Figure} [max]
 * @property {Figure} [value]
 * @property {Interval} [value_ci]
 * @property {string} [note]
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
 * @property {GrownFunction[]} [functions]
 * @property {string} text
 */
/** @typedef {{name: string, from_ns: Figure, to_ns: Figure, share: number}} GrownFunction */

/**
 * @typedef {object} BisectionStep
 * @property {'ends' | 'probe' | 'confirm'} kind
 * @property {string} commit
 * @property {string | null} subject
 * @property {number} position
 * @property {string} verdict
 * @property {number} rounds
 * @property {Figure} ratio
 * @property {string | null} error
 */
/**
 * @typedef {object} Bisection
 * @property {'running' | 'found' | 'no_gap' | 'spread' | 'untestable' | 'unsure'} outcome
 * @property {string | null} text
 * @property {string | null} commit
 * @property {string | null} subject
 * @property {string | null} commit_url
 * @property {Figure} ratio
 * @property {Interval} ratio_ci
 * @property {string[]} candidates
 * @property {string} good
 * @property {string} bad
 * @property {string | null} metric
 * @property {string | null} result
 * @property {boolean} [seeks_improvement]
 * @property {number} commit_count
 * @property {number} commits_tried
 * @property {BisectionStep[]} steps
 */

/** @typedef {Verdict & {run_id: string, state: string, median: Figure}} Cell */
/**
 * @typedef {object} Matrix
 * @property {string} answer
 * @property {string} metric
 * @property {string[]} metrics
 * @property {string} unit
 * @property {string} better
 * @property {{name: string, base?: string, geomean_ratio: Figure, shared_cases: number, conditions: Differences}[]} columns
 * @property {{name: string, label: string | null, work: string, cells: (Cell | null)[]}[]} rows
 * @property {string[]} [notes]
 */

/** @typedef {{run_id: string, machine: string, median: Figure}} Side */
/** @typedef {Verdict & {name: string, metric: string, unit: string, note: string | null, base: Side, other: Side, also_changed?: Move[]}} ComparedRow */
/** @typedef {{name: string, machine: string, state: string, error: string | null, side?: string}} Unfinished */
/**
 * @typedef {object} Gate
 * @property {'pass' | 'fail' | 'inconclusive'} outcome
 * @property {number} percent
 * @property {boolean} passed
 * @property {string[]} failures
 * @property {{text: string}[]} doubts
 * @property {string[]} skipped
 */
/**
 * @typedef {object} Comparison
 * @property {string} answer
 * @property {string} metric
 * @property {string[]} metrics
 * @property {Origin} base
 * @property {Origin} other
 * @property {ComparedRow[]} rows
 * @property {Figure} geomean_ratio
 * @property {string[]} only_in_base
 * @property {string[]} only_in_other
 * @property {Unfinished[]} not_done
 * @property {string[]} notes
 * @property {Gate} gate
 */
/** @typedef {{name: string, project: string | null, job_id: string, title: string, pinned_at: string}} Baseline */

/** @typedef {Move & Side & {name: string, unit: string, fleet_median: Figure, ratio_ci: Interval, conditions: Differences}} Outlier */
/**
 * @typedef {object} FleetCase
 * @property {string} name
 * @property {string | null} label
 * @property {string} metric
 * @property {string} unit
 * @property {string} better
 * @property {Figure} median
 * @property {Figure} spread_percent
 * @property {(Side & {ratio: Figure, outlier: boolean})[]} machines from the lowest to the highest
 */
/**
 * @typedef {object} Fleet
 * @property {string} answer
 * @property {string} metric
 * @property {string[]} metrics
 * @property {number} machine_count
 * @property {Outlier[]} outliers
 * @property {FleetCase[]} cases
 * @property {Unfinished[]} not_done
 * @property {string[]} notes
 */

/** @typedef {{run_id: string, rate: number | string, iops: number, latency_p50: Figure, latency_p99: Figure, kept_up: boolean}} RatePoint */
/** @typedef {{name: string, machine: string, points: RatePoint[], sustainable_rate: number | string | null}} RateCurve */
/**
 * @typedef {object} Total
 * @property {string} name
 * @property {string | null} label
 * @property {string} title
 * @property {Record<string, Estimate | undefined>} metrics
 * @property {Record<string, Figure>} [latency_ns]
 * @property {number} start_spread_ns
 * @property {{machine: string, run_id: string, share: Figure, bandwidth: Figure, latency_p99: Figure}[]} clients
 * @property {string[]} warnings
 */

/** @typedef {Origin & JobFields} Job */
/**
 * @typedef {object} JobFields
 * @property {string} id
 * @property {string} title
 * @property {string} state
 * @property {string | null} error
 * @property {string | null} machine
 * @property {string | null} platform
 * @property {string | null} parent
 * @property {string[]} children
 * @property {string[]} [machines] of a parent
 * @property {boolean} [partly_done]
 * @property {string} answer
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
 * @property {Total[]} [totals]
 * @property {RateCurve[]} [rate_curves]
 * @property {{base: string, other: string, result?: string} | null} inquiry
 * @property {Comparison} [comparison] of its revisions
 * @property {Bisection} [bisection]
 * @property {(Verdict & {reproduced?: boolean, original_ratio?: Figure}) | null} gap
 * @property {Effect[] | null} explanation
 */

/**
 * @typedef {object} Series
 * @property {string} id
 * @property {string} name
 * @property {string} machine
 * @property {string | null} platform
 * @property {string | null} project
 * @property {string | null} branch
 * @property {string | null} latest_at
 * @property {Figure} latest_median_ns
 * @property {Estimate} [latest] where the latest point has no time
 */

/** @typedef {Origin & {run_id: string, time: string, value: Figure, ci_low: Figure, ci_high: Figure}} Point */
/** @typedef {Origin & Move & ChangeFields} Change */
/**
 * @typedef {object} ChangeFields
 * @property {string} [id] only of a step that is stored
 * @property {string} [state]
 * @property {string} series_id
 * @property {string} name
 * @property {string} machine
 * @property {string} run_id
 * @property {string} time
 * @property {Differences} conditions
 * @property {string | null} last_good_commit
 * @property {string | null} first_bad_commit
 * @property {string | null} last_good_url
 * @property {string | null} first_bad_url
 * @property {Move[]} [also_changed] only in an alert
 */
/** @typedef {{machine: string, verdict: string, series_count: number, same_commit: boolean | null}} JointChange */
/**
 * @typedef {object} Alert
 * @property {string} kind
 * @property {string} time
 * @property {string} [title]
 * @property {string} [machine]
 * @property {string} [error]
 * @property {string} [job_id]
 * @property {Change[]} [changes]
 * @property {JointChange[]} [together]
 * @property {unknown[]} [cases]
 */
/** @typedef {Series & {metric: string, unit: string, better: string, metrics: string[], points: Point[], change_points: Change[], thinned: boolean, point_count: number, runs_left_out: number}} History */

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
 * @property {string[]} [projects]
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
 * @property {boolean} [last_job_partly_done]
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
 * @property {string[]} [projects]
 * @property {Branch[]} branches
 */

/**
 * @typedef {object} Preset
 * @property {string} name
 * @property {string} summary
 * @property {boolean} [tests_storage]
 * @property {string[]} [notes]
 * @property {{setting: string, time_ms?: Record<string, number | number[]>}[]} [published]
 * @property {Settings} spec
 */

/**
 * A view fills `root`, and stops all that it started when `signal` is aborted.
 * @typedef {{root: HTMLElement, id: string, query: URLSearchParams, signal: AbortSignal}} Screen
 */

export {};
