#include "analysis/series.h"

struct points points_one_per_job(struct arena *arena, struct points points)
{
    struct points kept = {.items = ARENA_NEW(arena, struct point, points.count)};
    struct index seen = {0};
    FOR_EACH (point, points) {
        if (!index_get(&seen, point->job))
            kept.items[kept.count++] = *point;
        index_set(arena, &seen, point->job, point);
    }
    return kept;
}

struct numbers points_values(struct arena *arena, struct points points)
{
    struct numbers values = {.items = ARENA_NEW(arena, double, points.count)};
    FOR_EACH (point, points)
        values.items[values.count++] = point->value;
    return values;
}

/* Adds later points to `whole`, which starts zeroed. */
static void extend(struct block *whole, const struct block *part)
{
    if (!whole->points)
        whole->first_at = part->first_at;
    whole->last_at = part->last_at;
    whole->points += part->points;
    if (part->lowest.seq && (!whole->lowest.seq || part->lowest.value < whole->lowest.value))
        whole->lowest = part->lowest;
    if (part->highest.seq && (!whole->highest.seq || part->highest.value > whole->highest.value))
        whole->highest = part->highest;
}

struct thinning thinning_begin(struct arena *arena, struct extreme first, struct extreme last,
                               int64_t max_points)
{
    struct thinning thinning = {.arena = arena, .spans = (max_points - 2) / 2, .start = first.time};
    thinning.spans_per_ms = (double)thinning.spans / (double)(last.time - first.time + 1);
    LIST_ADD(arena, &thinning.kept, first);
    LIST_ADD(arena, &thinning.kept, last);
    return thinning;
}

int64_t thinning_max_single_points(const struct thinning *thinning)
{
    return thinning->spans * POINTS_PER_BLOCK / 2;
}

static void end_span(struct thinning *thinning)
{
    if (thinning->block.lowest.seq) {
        LIST_ADD(thinning->arena, &thinning->kept, thinning->block.lowest);
        LIST_ADD(thinning->arena, &thinning->kept, thinning->block.highest);
    }
    thinning->points += thinning->block.points;
    thinning->block = (struct block){0};
}

void thinning_add(void *thinning, const struct block *block)
{
    struct thinning *self = thinning;
    int64_t span = (int64_t)((double)(block->first_at - self->start) * self->spans_per_ms);
    if (span != self->span)
        end_span(self);
    self->span = span;
    extend(&self->block, block);
}

struct extremes thinning_end(struct thinning *thinning)
{
    end_span(thinning);
    return thinning->kept;
}

/* Points of one moment stay in one block, so that times alone say what a block covers. */
void block_builder_add(void *builder, const struct block *point)
{
    struct block_builder *self = builder;
    if (self->open.points >= POINTS_PER_BLOCK && point->first_at > self->open.last_at) {
        LIST_ADD(self->arena, &self->complete, self->open);
        self->open = (struct block){0};
    }
    extend(&self->open, point);
}
