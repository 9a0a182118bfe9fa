/* Calls every function of the interface, rightly and wrongly. It is both C and C++. */

#include <assert.h>
#include <string.h>

#include <fxport.h>

#define PASS "technique T { pass P { PixelShader = compile ps_2_0 Fill(); } }"
#define FILL "float4 Fill() : COLOR { return 0.625; }\n"
#define REFUSED(call, reason) \
    assert((call) == FXPORT_STATUS_INVALID_ARGUMENT && strstr(fxport_last_error(), reason))

/* Frees the options, which a compilation must outlive. */
static FxportCompilation *compile(const char *source, FxportOptions *options, FxportStatus expected) {
    FxportCompilation *compilation = NULL;
    assert(fxport_compile("fx/a.fx", source, strlen(source), options, &compilation) == expected);
    assert(compilation);
    fxport_options_free(options);
    return compilation;
}

static const char *first_text(const FxportCompilation *compilation) {
    return (const char *)fxport_compilation_file(compilation, 0)->content;
}

static void bindings_reach_the_files(void) {
    FxportOptions *options = fxport_options_new();
    REFUSED(fxport_options_set_bindings(options, "unity"), "unknown bindings");
    assert(fxport_options_set_bindings(options, "bevy") == FXPORT_STATUS_OK);
    FxportCompilation *compilation = compile(FILL PASS, options, FXPORT_STATUS_OK);
    assert(strstr(first_text(compilation), "@group(3) @binding(0)"));
    fxport_compilation_free(compilation);
}

static void files_say_what_they_are(void) {
    FxportOptions *options = fxport_options_new();
    assert(fxport_options_add_target(options, "spirv") == FXPORT_STATUS_OK);
    assert(fxport_options_add_target(options, "glsl") == FXPORT_STATUS_OK);
    FxportCompilation *compilation = compile("float Gain = 2;" FILL PASS, options, FXPORT_STATUS_OK);
    assert(fxport_compilation_file_count(compilation) == 4);

    const FxportFile *spirv = fxport_compilation_file(compilation, 0);
    assert(!strcmp(spirv->target, "spirv") && !spirv->stage && *(const uint32_t *)spirv->content == 0x07230203);
    const FxportFile *glsl = fxport_compilation_file(compilation, 2);
    assert(!strcmp(glsl->stage, "fragment") && strlen((const char *)glsl->content) == glsl->size);
    const FxportFile *manifest = fxport_compilation_file(compilation, 3);
    assert(!manifest->target && manifest->content == fxport_compilation_manifest(compilation));
    assert(strstr(fxport_compilation_manifest(compilation), spirv->name));
    assert(!fxport_compilation_file(compilation, 4) && strstr(fxport_last_error(), "the count is 4"));

    const char *reflection = fxport_compilation_reflection(compilation);
    assert(strstr(reflection, "\"Gain\"") && reflection == fxport_compilation_reflection(compilation));
    assert(!strcmp(fxport_compilation_messages(compilation), ""));
    fxport_compilation_free(compilation);
}

static void diagnostics_have_their_places(void) {
    FxportCompilation *compilation = compile("\nfloat4 Fill() : COLOR { return Gian; }" PASS,
                                             fxport_options_new(), FXPORT_STATUS_REJECTED);
    assert(fxport_compilation_diagnostic_count(compilation) == 1);
    const FxportDiagnostic *error = fxport_compilation_diagnostic(compilation, 0);
    assert(error->severity == FXPORT_SEVERITY_ERROR && strstr(error->message, "Gian"));
    assert(!strcmp(error->path, "fx/a.fx") && error->line == 2 && error->column == 32);
    assert(strstr(fxport_compilation_messages(compilation), "return Gian;"));
    assert(!fxport_compilation_file_count(compilation) && !fxport_compilation_diagnostic(compilation, 1));
    assert(!fxport_compilation_manifest(compilation) && !fxport_compilation_reflection(compilation));
    fxport_compilation_free(compilation);

    compilation = compile("float4 Fill(float4 c : COLOR) : COLOR { float2 two = c; return two.x; }" PASS,
                          fxport_options_new(), FXPORT_STATUS_OK);
    assert(fxport_compilation_diagnostic(compilation, 0)->severity == FXPORT_SEVERITY_WARNING);
    fxport_compilation_free(compilation);
}

static void settings_reach_the_compiler(void) {
    const char *source = "float4x4 M; string Name = \"\x89\x65\"; float4 Fill() : COLOR { return M[0] * GAIN; }";
    const double on = 1, source_alpha = 5;
    FxportCompilation *compilations[2];
    for (int half_pixel = 0; half_pixel < 2; half_pixel++) {
        FxportOptions *options = fxport_options_new();
        assert(fxport_options_define(options, "GAIN", "0.375") == FXPORT_STATUS_OK);
        assert(fxport_options_set_entry(options, "Fill", "ps_3_0") == FXPORT_STATUS_OK);
        assert(fxport_options_set_encoding(options, "shift_jis") == FXPORT_STATUS_OK);
        assert(fxport_options_set_row_major(options, true) == FXPORT_STATUS_OK);
        assert(fxport_options_set_half_pixel(options, half_pixel) == FXPORT_STATUS_OK);
        assert(fxport_options_set_state(options, "alphablendenable", 0, &on, 1) == FXPORT_STATUS_OK);
        assert(fxport_options_set_state(options, "SrcBlend", 0, &source_alpha, 1) == FXPORT_STATUS_OK);
        compilations[half_pixel] = compile(source, options, FXPORT_STATUS_OK);
    }
    const char *reflection = fxport_compilation_reflection(compilations[0]);
    assert(strstr(reflection, "ps_3_0") && strstr(reflection, "\"row_major\": true"));
    assert(strstr(reflection, "\xe5\xbd\xb1"));
    assert(strstr(fxport_compilation_manifest(compilations[0]), "src-alpha"));
    assert(strstr(first_text(compilations[0]), "0.375"));
    assert(strcmp(first_text(compilations[0]), first_text(compilations[1])));
    fxport_compilation_free(compilations[0]);
    fxport_compilation_free(compilations[1]);
}

static void answer(void *asked, const char *path, FxportInclude *include) {
    strcat(strcat((char *)asked, path), " ");
    REFUSED(fxport_include_set_content(include, NULL, 1), "`content` is null");
    if (!strcmp(path, "lib/sub/fill.fxh")) fxport_include_set_content(include, FILL, strlen(FILL));
    if (!strcmp(path, "fx/empty.fxh")) fxport_include_set_content(include, NULL, 0);
    if (!strcmp(path, "fx/locked.fxh")) fxport_include_set_error(include, "the archive is locked");
}

static FxportCompilation *compile_with_includes(const char *source, char *asked, FxportStatus expected) {
    FxportOptions *options = fxport_options_new();
    assert(fxport_options_add_include_folder(options, "lib") == FXPORT_STATUS_OK);
    assert(fxport_options_set_include_callback(options, answer, asked) == FXPORT_STATUS_OK);
    return compile(source, options, expected);
}

static void includes_come_from_the_callback(void) {
    char asked[256] = "";
    FxportCompilation *compilation = compile_with_includes(
        "#include \"empty.fxh\"\n#include \"sub\\fill.fxh\"\n" PASS, asked, FXPORT_STATUS_OK);
    assert(!strcmp(asked, "fx/empty.fxh fx/sub/fill.fxh lib/sub/fill.fxh "));
    assert(strstr(first_text(compilation), "0.625"));
    fxport_compilation_free(compilation);

    compilation = compile_with_includes("#include \"locked.fxh\"\n", asked, FXPORT_STATUS_REJECTED);
    assert(strstr(fxport_compilation_messages(compilation), "the archive is locked"));
    fxport_compilation_free(compilation);
}

static void bad_arguments_are_refused(void) {
    FxportOptions *options = fxport_options_new();
    REFUSED(fxport_options_define(NULL, "A", "1"), "`options` is null");
    REFUSED(fxport_options_define(options, "A", NULL), "`value` is null");
    REFUSED(fxport_options_define(options, "\xff", "1"), "`name` is not UTF-8");
    REFUSED(fxport_options_define(options, "", "1"), "a macro's name");
    REFUSED(fxport_options_add_include_folder(options, NULL), "`folder` is null");
    REFUSED(fxport_options_set_include_callback(options, NULL, NULL), "`callback` is null");
    REFUSED(fxport_options_set_entry(options, "main", NULL), "`profile` is null");
    REFUSED(fxport_options_set_row_major(NULL, true), "`options` is null");
    REFUSED(fxport_options_set_encoding(options, "morse"), "not an encoding");
    REFUSED(fxport_options_add_target(options, "dxbc"), "unknown target");
    REFUSED(fxport_options_set_half_pixel(NULL, true), "`options` is null");
    REFUSED(fxport_options_set_state(options, "Shininess", 0, NULL, 0), "is not a state");
    REFUSED(fxport_options_set_state(options, "ZEnable", 0, NULL, 0), "needs a value");
    REFUSED(fxport_include_set_content(NULL, "", 0), "`include` is null");
    REFUSED(fxport_include_set_error(NULL, ""), "`include` is null");

    FxportCompilation *compilation = (FxportCompilation *)options;
    REFUSED(fxport_compile(NULL, "", 0, options, &compilation), "`path` is null");
    assert(!compilation);
    REFUSED(fxport_compile("a.fx", NULL, 1, options, &compilation), "`content` is null");
    REFUSED(fxport_compile("a.fx", "", SIZE_MAX, options, &compilation), "cannot have");
    REFUSED(fxport_compile("a.fx", "", 0, NULL, &compilation), "`options` is null");
    REFUSED(fxport_compile("a.fx", "", 0, options, NULL), "`compilation` is null");

    assert(!fxport_compilation_file_count(NULL) && !fxport_compilation_file(NULL, 0));
    assert(!fxport_compilation_diagnostic_count(NULL) && !fxport_compilation_diagnostic(NULL, 0));
    assert(!fxport_compilation_manifest(NULL) && !fxport_compilation_reflection(NULL));
    assert(!fxport_compilation_messages(NULL));
    fxport_compilation_free(NULL);
    fxport_options_free(NULL);

    /* None of the refusals changed the options. */
    compilation = compile(FILL PASS, options, FXPORT_STATUS_OK);
    assert(!strcmp(fxport_compilation_file(compilation, 0)->name, "T-P.wgsl"));
    fxport_compilation_free(compilation);
}

int main(int count, char **arguments) {
    assert(count == 2 && !strcmp(fxport_version(), arguments[1]));
    assert(!strcmp(fxport_last_error(), ""));
    files_say_what_they_are();
    bindings_reach_the_files();
    diagnostics_have_their_places();
    settings_reach_the_compiler();
    includes_come_from_the_callback();
    bad_arguments_are_refused();
    return 0;
}
