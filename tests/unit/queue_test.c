/* The queue and the machines, in a temporary store. */

#include "base/clock.h"
#include "hub/deadlines.h"
#include "hub/dispatcher.h"
#include "hub/lifecycle.h"
#include "hub/submission.h"
#include "store/tables.h"
#include "test_store.h"
#include "unit.h"

static struct test_store *test;
static struct lab lab;
static struct error error;

static const struct attempts nothing;

/* Runs a statement that uses `db` in a transaction, and gives that one's kind of error. */
#define WRITE(...)                                                                                 \
    ({                                                                                             \
        struct db *db = test_store_write(test);                                                    \
        __VA_ARGS__;                                                                               \
        store_end(db, &error) ? error.kind : ERROR_NONE;                                           \
    })
#define MUST_WRITE(...) assert_int_equal(WRITE(__VA_ARGS__), ERROR_NONE)

static void ignore_progress(void *context, const char *job_id)
{
}

#define LAB_TEST(name)                                                                             \
    static void run_##name(void);                                                                  \
    TEST(name)                                                                                     \
    {                                                                                              \
        test = test_store_create();                                                                \
        lab = (struct lab){                                                                        \
            .store = test->store, .heartbeats = heartbeats_create(), .offline_wait_ns = DAY};      \
        lab.deadlines = deadlines_create(&lab);                                                    \
        lab.progressed = ignore_progress;                                                          \
        run_##name();                                                                              \
        deadlines_destroy(lab.deadlines);                                                          \
        heartbeats_destroy(lab.heartbeats);                                                        \
        test_store_destroy(test);                                                                  \
    }                                                                                              \
    static void run_##name(void)

/* The machine's id is the name that it first joins with. */
static struct join_request request_of(const char *name, int64_t workers)
{
    return (struct join_request){
        .key = "key", .instance = "boot", .host = {.id = name, .name = name, .workers = workers}};
}

static enum error_kind try_to_join(struct join_request request, const char *session)
{
    return WRITE(joining_admit_agent(db, &request, session, NULL));
}

static void join(const char *name, int64_t workers)
{
    assert_int_equal(try_to_join(request_of(name, workers), name), ERROR_NONE);
    heartbeats_check_in(lab.heartbeats, name, &(bool){false});
}

static struct machine *machine(const char *id)
{
    struct machine *found;
    MUST_WRITE(found = machines_find(db, id));
    return found;
}

static struct job *job(const char *id)
{
    struct job *found;
    MUST_WRITE(found = jobs_find(db, id));
    return found;
}

struct wishes {
    int64_t priority;
    bool exclusive;
    bool one_at_a_time;
    const char *machines; /* separated by spaces; makes it a parent */
    const char *key;
};

static const char *submit(struct wishes wishes)
{
    struct arena *arena = &test->arena;
    struct submission submission = {.idempotency_key = wishes.key};
    struct job_settings *settings = &submission.plan.settings;
    job_settings_set(arena, settings, "priority", value_of_integer(wishes.priority));
    job_settings_set(arena, settings, "exclusive", value_of_flag(wishes.exclusive));
    job_settings_set(arena, settings, "one_at_a_time", value_of_flag(wishes.one_at_a_time));
    job_settings_set(arena, settings, "max_duration", value_of_text("1m"));
    submission.spec = settings->settings;
    LIST_ADD(arena, &submission.plan.cases, {.name = "case", .work = "work", .series_key = "key"});
    struct strings machines = strings_from_words(arena, wishes.machines);
    FOR_EACH (id, machines)
        LIST_ADD(arena, &submission.child_routes, {.machine = *id});
    submission.route = machines.count ? NULL : ARENA_NEW(arena, struct route, 1);
    struct id id;
    return WRITE(id = submission_queue(db, &submission)) ? NULL : arena_strdup(arena, id.text);
}
#define SUBMIT(...) submit((struct wishes){__VA_ARGS__})

static void dispatch(void)
{
    MUST_WRITE(assign_jobs(&lab, db));
}

static enum error_kind hand_in(const char *machine_id, struct attempt attempt, enum run_state state)
{
    struct job_result result = {.attempt = attempt};
    LIST_ADD(&test->arena, &result.runs, *test_run(&test->arena, "its own name", 0, 1000))->state =
        state;
    return lifecycle_hand_in(&test->arena, test->store, machine_id, result, &error) ? error.kind
                                                                                    : ERROR_NONE;
}

/* Ends a running job, and dispatches. */
static void finish(const char *id, enum run_state state)
{
    const struct job *running = job(id);
    assert_int_equal(running->state, JOB_RUNNING);
    assert_int_equal(
        hand_in(running->machine, (struct attempt){id, running->attempt, false}, state),
        ERROR_NONE);
    dispatch();
}

static struct attempts holding(const char *id, int64_t number)
{
    struct attempts held = {0};
    LIST_ADD(&test->arena, &held, {.id = id, .number = number});
    return held;
}

static size_t count_runs(const char *id)
{
    size_t count;
    MUST_WRITE(count = runs_of_job(db, id).count);
    return count;
}

static size_t count_alerts(void)
{
    size_t count;
    struct page_request all = {.limit = 100};
    MUST_WRITE(count = page_read(db, &alerts_source, &all).items.count);
    return count;
}

LAB_TEST(jobs_start_by_priority_and_then_by_age)
{
    join("a", 1);
    const char *low = SUBMIT(.priority = -1);
    const char *older = SUBMIT(.priority = 0);
    const char *younger = job(SUBMIT(.machines = "a"))->children.items[0];
    const char *urgent = SUBMIT(.priority = 5);
    dispatch();
    finish(urgent, RUN_DONE);
    finish(older, RUN_DONE);
    assert_int_equal(job(low)->state, JOB_QUEUED);
    finish(younger, RUN_DONE);
    finish(low, RUN_DONE);
}

LAB_TEST(a_job_that_was_overtaken_sixteen_times_goes_next)
{
    join("a", 1);
    const char *patient = SUBMIT(.priority = 0);
    const char *urgent[17];
    for (size_t i = 0; i < COUNT_OF(urgent); i++)
        urgent[i] = SUBMIT(.priority = 1);
    dispatch();
    for (size_t i = 0; i < 16; i++)
        finish(urgent[i], RUN_DONE);
    assert_int_equal(job(urgent[16])->state, JOB_QUEUED);
    finish(patient, RUN_DONE);
}

LAB_TEST(an_exclusive_job_runs_alone_and_shared_jobs_cannot_starve_it)
{
    join("a", 3);
    const char *first = SUBMIT(.exclusive = false);
    const char *second = SUBMIT(.exclusive = false);
    const char *alone = SUBMIT(.exclusive = true);
    const char *last = job(SUBMIT(.machines = "a"))->children.items[0];
    dispatch();
    assert_int_equal(machine("a")->jobs.count, 2);
    finish(first, RUN_DONE);
    assert_int_equal(machine("a")->jobs.count, 1);
    finish(second, RUN_DONE);
    dispatch();
    assert_int_equal(job(last)->state, JOB_QUEUED);
    finish(alone, RUN_DONE);
    finish(last, RUN_DONE);
}

LAB_TEST(free_machines_take_turns_and_one_that_is_not_listening_gets_nothing)
{
    join("a", 1);
    join("deaf", 1);
    join("b", 1);
    heartbeats_hang_up(lab.heartbeats, "deaf");
    for (int i = 0; i < 4; i++) {
        const char *id = SUBMIT(.priority = 0);
        dispatch();
        assert_string_equal(job(id)->machine, i % 2 ? "b" : "a");
        finish(id, RUN_DONE);
    }
}

LAB_TEST(children_run_one_at_a_time_if_asked_and_their_parent_follows_them)
{
    join("a", 1);
    join("b", 1);
    const char *parent = SUBMIT(.machines = "a b", .one_at_a_time = true);
    struct strings children = job(parent)->children;
    assert_int_equal(job(parent)->state, JOB_QUEUED);
    dispatch();
    assert_int_equal(job(parent)->state, JOB_RUNNING);
    assert_int_equal(job(children.items[1])->state, JOB_QUEUED);
    finish(children.items[0], RUN_FAILED);
    assert_int_equal(job(parent)->finished_at, NONE);
    assert_int_equal(count_alerts(), 0);
    finish(children.items[1], RUN_DONE);
    assert_int_equal(job(parent)->state, JOB_DONE);
    assert_string_equal(job(parent)->error, "failed on a");
    assert_int_equal(job(parent)->progress.samples_done, 10);
    assert_int_equal(count_alerts(), 1);
}

LAB_TEST(a_cancelled_parent_ends_once_its_running_child_has_stopped)
{
    join("a", 1);
    join("b", 1);
    const char *parent = SUBMIT(.machines = "a b", .one_at_a_time = true);
    const char *running = job(parent)->children.items[0];
    dispatch();
    struct orders orders;
    MUST_WRITE(orders = lifecycle_orders(db, "a", nothing));
    assert_int_equal(orders.start.count, 1);
    assert_int_equal(orders.start.items[0].attempt.number, 1);
    assert_string_equal(orders.start.items[0].parent, parent);
    MUST_WRITE(orders = lifecycle_orders(db, "a", holding(running, 1)));
    assert_int_equal(orders.start.count + orders.stop.count, 0);

    MUST_WRITE(lifecycle_cancel(db, parent));
    assert_int_equal(job(job(parent)->children.items[1])->state, JOB_CANCELLED);
    assert_int_equal(job(parent)->state, JOB_RUNNING);
    MUST_WRITE(orders = lifecycle_orders(db, "a", holding(running, 1)));
    assert_int_equal(orders.stop.count, 1);
    finish(running, RUN_DONE);
    assert_int_equal(job(parent)->state, JOB_CANCELLED);
    MUST_WRITE(lifecycle_cancel(db, parent));
    assert_int_equal(WRITE(lifecycle_cancel(db, running)), ERROR_CONFLICT);
}

LAB_TEST(a_job_fails_at_its_third_mishap_and_keeps_runs_that_come_later)
{
    join("a", 1);
    const char *id = SUBMIT(.priority = 0);
    const char *mishaps[] = {"it broke", NULL, "it broke", "it broke"};
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        assert_int_equal(job(id)->state, JOB_QUEUED);
        assert_null(job(id)->machine);
        dispatch();
        MUST_WRITE(lifecycle_take_back(db, "a", nothing, mishaps[i]));
    }
    assert_int_equal(hand_in("a", (struct attempt){id, 4, false}, RUN_DONE), ERROR_NONE);
    assert_int_equal(job(id)->state, JOB_FAILED);
    assert_string_equal(job(id)->error, "it broke during each of 3 tries, so the job is not "
                                        "started again; its runs came later");
    assert_int_equal(count_runs(id), 1);
    assert_int_equal(count_alerts(), 1);
}

LAB_TEST(a_late_result_counts_once_and_only_while_no_other_attempt_has_begun)
{
    join("a", 2);
    const char *moved = SUBMIT(.priority = 0);
    const char *waiting = SUBMIT(.priority = 0);
    dispatch();
    MUST_WRITE(joining_lose(db, "a"));
    join("b", 1);
    dispatch();
    assert_int_equal(hand_in("a", (struct attempt){moved, 1, false}, RUN_DONE), ERROR_CONFLICT);
    assert_int_equal(hand_in("a", (struct attempt){moved, 2, false}, RUN_DONE), ERROR_CONFLICT);

    struct attempt late = {waiting, 1, false};
    assert_int_equal(hand_in("a", late, RUN_CANCELLED), ERROR_CONFLICT);
    assert_int_equal(hand_in("a", late, RUN_DONE), ERROR_NONE);
    assert_int_equal(hand_in("a", late, RUN_FAILED), ERROR_NONE);
    assert_int_equal(job(waiting)->state, JOB_DONE);
    assert_string_equal(job(waiting)->machine, "a");
    assert_int_equal(count_runs(waiting), 1);
}

LAB_TEST(a_machine_that_returns_keeps_its_job_at_no_cost_of_a_try)
{
    join("a", 1);
    const char *id = SUBMIT(.priority = 0);
    dispatch();
    for (int i = 0; i < 4; i++) {
        MUST_WRITE(joining_lose(db, "a"));
        assert_int_equal(machine("a")->state, MACHINE_OFFLINE);
        assert_int_equal(job(id)->state, JOB_QUEUED);
        MUST_WRITE(joining_return(db, "a", holding(id, 1)));
    }
    assert_int_equal(machine("a")->state, MACHINE_BUSY);
    assert_int_equal(job(id)->attempt, 1);
}

LAB_TEST(retiring_a_machine_ends_its_session_and_fails_the_jobs_that_need_it)
{
    join("a", 1);
    const char *child = job(SUBMIT(.machines = "a"))->children.items[0];
    dispatch();
    MUST_WRITE(joining_change(db, "a", (struct machine_change){.retired = ANSWER_YES}));
    dispatch();
    assert_string_equal(job(child)->error, "its machine was retired");
    assert_int_equal(WRITE(joining_find_sender(db, "a", NULL)), ERROR_CONFLICT);
    assert_int_equal(try_to_join(request_of("a", 1), "a"), ERROR_CONFLICT);
    assert_contains(error.detail, "is retired");
}

LAB_TEST(a_repeated_idempotency_key_gives_the_first_job_unless_the_spec_differs)
{
    const char *first = SUBMIT(.key = "once");
    assert_string_equal(SUBMIT(.key = "once"), first);
    assert_string_not_equal(SUBMIT(.key = "other"), first);
    assert_null(SUBMIT(.key = "once", .priority = 1));
    assert_contains(error.detail, first);
}

LAB_TEST(a_copy_of_a_machine_cannot_join_beside_it)
{
    join("a", 1);
    struct join_request copy = request_of("a", 1);
    copy.key = "another key";
    assert_int_equal(try_to_join(copy, "new"), ERROR_CONFLICT);
    copy = request_of("a", 1);
    copy.host.name = "clone";
    assert_int_equal(try_to_join(copy, "new"), ERROR_CONFLICT);

    struct join_request rebooted = request_of("a", 1);
    rebooted.instance = "next boot";
    assert_int_equal(try_to_join(rebooted, "new"), ERROR_BUSY);
    MUST_WRITE(joining_lose(db, "a"));
    assert_int_equal(try_to_join(rebooted, "new"), ERROR_NONE);
}

LAB_TEST(a_name_is_kept_over_joins_and_is_free_once_its_machine_is_retired)
{
    join("a", 1);
    MUST_WRITE(joining_change(db, "a", (struct machine_change){.name = "big"}));
    join("a", 1);
    assert_string_equal(machine("a")->name, "big");
    assert_int_equal(try_to_join(request_of("big", 1), "big"), ERROR_CONFLICT);
    MUST_WRITE(joining_change(db, "big", (struct machine_change){.retired = ANSWER_YES}));
    join("big", 1);
    assert_string_equal(machine("a")->name, "big-a");
}

LAB_TEST(a_machine_that_is_known_from_imports_is_the_one_that_joins_with_its_name)
{
    int64_t seq;
    MUST_WRITE(seq = machines_find_or_add(db, "a"));
    assert_int_equal(machine("a")->state, MACHINE_IMPORTED);
    assert_null(machine("a")->offers.corpora.items);
    join("a", 1);
    assert_int_equal(machine("a")->seq, seq);
    assert_string_equal(machine("a")->id, "a");
    assert_int_equal(machine("a")->state, MACHINE_IDLE);
}

static enum job_state state_at(const char *id, int64_t seconds)
{
    deadlines_enforce(lab.deadlines, seconds * SECOND);
    return job(id)->state;
}

LAB_TEST(the_hub_ends_a_job_that_its_agent_does_not_and_gives_that_no_other)
{
    join("a", 1);
    const char *id = SUBMIT(.exclusive = true);
    const char *next = SUBMIT(.exclusive = true);
    dispatch();
    job_status_report(&lab, id, NULL, (struct progress){.phase = "waiting"});
    assert_int_equal(state_at(id, 0), JOB_RUNNING);
    assert_int_equal(state_at(id, 1000), JOB_RUNNING);
    job_status_report(&lab, id, NULL, (struct progress){.phase = "preparing"});
    assert_int_equal(state_at(id, 1069), JOB_RUNNING);
    assert_int_equal(state_at(id, 1070), JOB_FAILED);
    assert_string_equal(job(id)->error, "the job reached its max_duration of 1m, but a did not "
                                        "stop it, and gets no jobs until it has");

    assert_false(deadlines_note_holding(lab.deadlines, "a", holding(id, 1)));
    dispatch();
    assert_int_equal(job(next)->state, JOB_QUEUED);
    assert_true(deadlines_note_holding(lab.deadlines, "a", nothing));
    dispatch();
    assert_int_equal(job(next)->state, JOB_RUNNING);
}

LAB_TEST(the_hub_ends_a_cancelled_job_that_its_agent_does_not)
{
    join("a", 1);
    const char *id = SUBMIT(.exclusive = true);
    dispatch();
    MUST_WRITE(lifecycle_cancel(db, id));
    assert_int_equal(state_at(id, 0), JOB_RUNNING);
    assert_int_equal(state_at(id, 9), JOB_RUNNING);
    assert_int_equal(state_at(id, 10), JOB_CANCELLED);
}

LAB_TEST(a_result_that_is_on_its_way_has_no_deadline)
{
    join("a", 1);
    const char *id = SUBMIT(.exclusive = true);
    dispatch();
    assert_int_equal(state_at(id, 0), JOB_RUNNING);
    struct attempts finished = holding(id, 1);
    finished.items[0].stopping = true;
    deadlines_note_holding(lab.deadlines, "a", finished);
    assert_int_equal(state_at(id, 1000), JOB_RUNNING);
    finish(id, RUN_DONE);
    assert_int_equal(job(id)->state, JOB_DONE);
}
