#include "testfiles/file_set.h"

#include "base/random.h"

enum {
    LARGEST_FILE = 3000000,
    SMALLEST_FILE = 1000,
    GROWTH_PER_MILLE = 1033, /* from one size to the next: 1 KB to 230 KB, 7 MB together */
    SHUFFLE = 73,            /* shares no factor with the number of files */
    VOCABULARY_BITS = 13,
};

/* In a template, @ is a word, # a number, ~ a run of words and ^ the word before again. */
static const char *const html[] = {
    "<p>~ <code>@.@()</code> ~.</p>\n",
    "<p>~, ~. ~.</p>\n",
    "<li><a href=\"@.html#@_@\"><code>^</code></a> ~</li>\n",
    "<li><code>@</code> <a href=\"/reference/types.html#@\" class=\"type\">&lt;^&gt;</a> ~.</li>\n",
    "<h3 id=\"@\">^<span><a class=\"anchor\" href=\"#^\">link</a></span></h3>\n",
    "<tr><td><code>v#.#</code></td>\n<td><p>~.</p></td></tr>\n",
    "<span class=\"code-keyword\">const</span> @ = <span class=\"code-title\">@</span>(<span "
    "class=\"code-string\">'@'</span>);\n",
    "  <span class=\"code-variable\">@</span>.<span class=\"code-title\">@</span>(<span "
    "class=\"code-number\">#</span>);\n",
    NULL,
};

static const char *const script[] = {
    "    {\n      \"name\": \"@\",\n      \"type\": \"@\",\n      \"text\": \"~\"\n    },\n",
    "    function @(@, @) {\n      return this.@(^);\n    }\n",
    "        if (@.@ === undefined) {\n          @ = #;\n        }\n",
    "        const @ = @.@(@);\n",
    "          this.@ = options.^;\n",
    "            @.push(@[#]);\n",
    "      // ~\n",
    NULL,
};

static const char *const style[] = {
    ".@-@ {\n  margin: #px #px;\n  color: var(--@);\n}\n",
    ".@ > .@:hover {\n  display: flex;\n  padding: #px;\n}\n",
    NULL,
};

static const char *const drawing[] = {
    "<path class=\"@\" d=\"M#.# #.#l# #c# # # # # #z\"/>\n",
    "<text x=\"#\" y=\"#\">~</text>\n",
    NULL,
};

struct writer {
    char *at;
    const char *end;
    uint64_t random;
    uint64_t last_word;
};

/* 0 is the smallest file. */
static int64_t rank_of(int64_t index)
{
    return index * SHUFFLE % SITE_FILES;
}

int64_t site_file_size(int64_t index)
{
    if (rank_of(index) == SITE_FILES - 1)
        return LARGEST_FILE;
    int64_t size = SMALLEST_FILE;
    for (int64_t rank = rank_of(index); rank; rank--)
        size = size * GROWTH_PER_MILLE / 1000;
    return size;
}

static void put(struct writer *writer, uint64_t letter)
{
    if (writer->at < writer->end)
        *writer->at++ = (char)letter;
}

static uint64_t below(struct writer *writer, uint64_t limit)
{
    return random_next(&writer->random) % limit;
}

/* Every doubling of the rank is equally likely, which is Zipf's law. */
static uint64_t zipf(struct writer *writer, uint64_t bits)
{
    uint64_t floor = UINT64_C(1) << below(writer, bits);
    return floor + below(writer, floor);
}

/* Rarer words are longer. */
static void put_word(struct writer *writer, uint64_t word)
{
    static const char consonants[] = "tttnnssrrldcmpfb";
    static const char vowels[] = "eeeaaiou";
    uint64_t bits = random_mix(word);
    int length = 2 + (int)(bits & 3) + (63 - __builtin_clzll(word)) / 2;
    for (int i = 0; i < length; i++) {
        bits >>= 4;
        put(writer, (unsigned char)(i % 2 ? vowels[bits & 7] : consonants[bits & 15]));
    }
    writer->last_word = word;
}

/* Stock phrases make up much of technical prose. */
static void put_words(struct writer *writer)
{
    for (uint64_t phrases = 1 + below(writer, 3); phrases; phrases--) {
        uint64_t rest = writer->random;
        writer->random = zipf(writer, VOCABULARY_BITS);
        for (uint64_t words = 2 + below(writer, 3); words; words--) {
            put_word(writer, zipf(writer, VOCABULARY_BITS));
            if (words > 1 || phrases > 1)
                put(writer, ' ');
        }
        writer->random = random_mix(rest);
    }
}

static void put_template(struct writer *writer, const char *form)
{
    for (; *form; form++) {
        if (*form == '@')
            put_word(writer, zipf(writer, VOCABULARY_BITS));
        else if (*form == '^')
            put_word(writer, writer->last_word);
        else if (*form == '~')
            put_words(writer);
        else if (*form == '#' && form[1] != '@' && form[1] != '^')
            for (uint64_t number = zipf(writer, 9); number; number /= 10)
                put(writer, '0' + number % 10);
        else
            put(writer, (unsigned char)*form);
    }
}

/* NULL for a font, which is compressed already. */
static const char *const *templates_for(int64_t rank)
{
    if (rank == SITE_FILES - 1 || rank % 10 == 3)
        return script;
    if (rank % 10 == 5 && rank >= 80 && rank < 140)
        return NULL;
    if (rank % 20 == 7)
        return style;
    return rank % 10 == 1 && rank < 120 ? drawing : html;
}

void site_generate(int64_t index, char *out)
{
    struct writer writer = {out, out + site_file_size(index), random_mix((uint64_t)index + 1), 1};
    const char *const *templates = templates_for(rank_of(index));
    uint64_t count = 0;
    while (templates && templates[count])
        count++;
    while (writer.at < writer.end) {
        if (count)
            put_template(&writer, templates[below(&writer, count)]);
        else
            put(&writer, random_next(&writer.random));
    }
}
