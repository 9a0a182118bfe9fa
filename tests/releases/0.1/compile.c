/* Compiles an effect and its include from memory, and writes its WGSL, SPIR-V and manifest to the current folder. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <fxport.h>

static const char EFFECT[] =
    "#include \"grey.fxh\"\n"
    "sampler Picture;\n"
    "float4 Fade(float2 uv : TEXCOORD0) : COLOR {\n"
    "    float4 colour = tex2D(Picture, uv);\n"
    "    return lerp(colour, Grey(colour.rgb), AMOUNT);\n"
    "}\n"
    "technique Main { pass Fade { PixelShader = compile ps_2_0 Fade(); } }\n";

static const char GREY[] = "float Grey(float3 colour) { return dot(colour, float3(0.3, 0.59, 0.11)); }\n";

/* An engine would look in its archives here. Saying nothing means that there is no such file. */
static void find_include(void *user_data, const char *path, FxportInclude *include) {
    (void)user_data;
    if (strcmp(path, "effects/grey.fxh") == 0) fxport_include_set_content(include, GREY, strlen(GREY));
}

static void check(FxportStatus status) {
    if (status == FXPORT_STATUS_OK) return;
    fprintf(stderr, "%s\n", fxport_last_error());
    exit(EXIT_FAILURE);
}

static void save(const FxportFile *file) {
    FILE *stream = fopen(file->name, "wb");
    if (!stream || fwrite(file->content, 1, file->size, stream) != file->size || fclose(stream) != 0) {
        perror(file->name);
        exit(EXIT_FAILURE);
    }
    puts(file->name);
}

int main(void) {
    FxportOptions *options = fxport_options_new();
    check(fxport_options_define(options, "AMOUNT", "0.75"));
    check(fxport_options_add_target(options, "wgsl"));
    check(fxport_options_add_target(options, "spirv"));
    check(fxport_options_set_include_callback(options, find_include, NULL));

    FxportCompilation *compilation;
    FxportStatus status = fxport_compile("effects/fade.fx", EFFECT, strlen(EFFECT), options, &compilation);
    fxport_options_free(options);
    if (compilation) fputs(fxport_compilation_messages(compilation), stderr);
    check(status);

    for (size_t index = 0; index < fxport_compilation_file_count(compilation); index++) {
        save(fxport_compilation_file(compilation, index));
    }
    fxport_compilation_free(compilation);
    return EXIT_SUCCESS;
}
