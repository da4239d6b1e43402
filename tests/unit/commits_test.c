/* Brief writes that share commits, and the machines that transactions share. */
#include "store/db.h"
#include "test_store.h"
#include "unit.h"

#include <stdatomic.h>

enum { WRITERS = 8, WRITES = 40 };

struct race {
    struct store *store;
    atomic_int writers;
    atomic_int announced;
    atomic_int mistakes;
};

static void count_news(void *context, const struct news *news)
{
    ((struct race *)context)->announced += (int)news->ids.count;
}

/* Every third write fails, and every tenth is one that shares no commit. */
static void *write_many(void *context)
{
    struct race *race = context;
    int writer = race->writers++;
    for (int i = 0; i < WRITES; i++) {
        LOCAL_ARENA(arena);
        const char *id = arena_printf(&arena, "%d-%d", writer, i);
        bool fails = i % 3 == 0;
        struct db *db = i % 10 ? store_write_briefly(race->store, &arena, INT64_MAX)
                               : store_write(race->store, &arena);
        test_job(db, id);
        db_announce(db, id);
        if (fails)
            db_refuse(db, ERROR_INVALID, "%s", id);
        struct error error = {0};
        race->mistakes += (store_end(db, &error) != 0) != fails;
        race->mistakes += fails && !string_is(error.detail, id);

        /* Another connection sees only what is committed. */
        db = store_read(race->store, &arena);
        race->mistakes +=
            db_select_integer(db, "SELECT 1 FROM jobs WHERE id = :id", BIND(id)) == fails;
        race->mistakes += store_end(db, &error) != 0;
    }
    return NULL;
}

TEST(writes_that_share_a_commit_fail_alone_and_are_stored_when_they_end)
{
    struct test_store *test = test_store_create();
    struct race race = {.store = test->store};
    store_listen(test->store, count_news, &race);
    pthread_t threads[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        pthread_create(&threads[i], NULL, write_many, &race);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(race.mistakes, 0);
    assert_int_equal(race.announced, WRITERS * (WRITES * 2 / 3));
    test_store_destroy(test);
}

TEST(each_transaction_sees_the_machines_of_its_own_moment)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    test_job(db, "job");
    test_store_commit(db);
    struct db *reader = store_read(test->store, &test->arena);
    struct machines first = machines_of_lab(reader);

    db = test_store_write(test);
    db_script(db, "UPDATE machines SET name = 'undone'");
    assert_string_equal(machines_of_lab(db).items[0].name, "undone");
    db_refuse(db, ERROR_INVALID, "on purpose");
    test_store_refuse(db, ERROR_INVALID, "on purpose");

    db = test_store_write(test);
    db_script(db, "UPDATE machines SET name = 'new';"
                  "UPDATE jobs SET state = 'running', machine_seq = 1");
    struct machine now = machines_of_lab(db).items[0];
    test_store_commit(db);
    assert_string_equal(machines_of_lab(reader).items[0].name, "bench-1");
    test_store_commit(reader);
    assert_string_equal(now.name, "new");
    assert_int_equal(now.state, MACHINE_BUSY);
    assert_true(now.exclusive && strings_has(now.jobs, "job"));
    assert_string_equal(first.items[0].name, "bench-1");
    assert_int_equal(first.items[0].state, MACHINE_IDLE);
    test_store_destroy(test);
}
