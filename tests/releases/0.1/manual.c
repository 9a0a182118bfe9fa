/* The example in docs/c.md of release 0.1, word for word, inside a program. */
#include <stdio.h>

#include "fxport.h"

int main(void) {
    static const char source[] = "technique Main { pass Fade {} }";
    const size_t size = sizeof source - 1;

    FxportOptions *options = fxport_options_new();
    fxport_options_define(options, "AMOUNT", "0.75");
    fxport_options_add_target(options, "spirv");

    FxportCompilation *compilation;
    FxportStatus status = fxport_compile("effects/fade.fx", source, size, options, &compilation);
    if (status == FXPORT_STATUS_OK) {
        const FxportFile *file = fxport_compilation_file(compilation, 0);
        /* file->name, file->content, file->size */
        puts(file->name); /* Added for the test. */
    } else {
        fputs(compilation ? fxport_compilation_messages(compilation) : fxport_last_error(), stderr);
    }
    fxport_compilation_free(compilation);
    fxport_options_free(options);
    return 0;
}
