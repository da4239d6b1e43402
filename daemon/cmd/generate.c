/* benchd-generate: prints a file that derives from the table of settings. Not installed. */

#include "spec/catalog.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    LOCAL_TEXT(out);
    if (argc == 2 && string_is(argv[1], "schema")) {
        json_auto_t *schema = describe_schema();
        text_add_json(&out, schema, JSON_INDENT(2));
        text_add(&out, "\n");
    } else if (argc == 2 && string_is(argv[1], "reference")) {
        catalog_write_reference(&out);
    } else {
        fputs("Usage: benchd-generate schema|reference\n", stderr);
        return 2;
    }
    fputs(text_get(&out), stdout);
    return 0;
}
