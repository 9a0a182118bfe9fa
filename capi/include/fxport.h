/* fxport compiles Direct3D 9 effect files to WGSL, SPIR-V, GLSL, MSL and HLSL.
 *
 * Strings are UTF-8 and end in NUL. Whatever you pass in is copied. Whatever a compilation hands out is its own,
 * and lasts until it is freed. A null pointer is an error, except to a function that frees. */

#ifndef FXPORT_H
#define FXPORT_H

/* Generated from the Rust source by scripts/c-header. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call went. Take a value that you do not know for a failure.
enum FxportStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It worked.
    FXPORT_STATUS_OK = 0,
    // The effect has errors; see the compilation's diagnostics.
    FXPORT_STATUS_REJECTED = 1,
    // An argument is null, not UTF-8 or out of range. Nothing was changed.
    FXPORT_STATUS_INVALID_ARGUMENT = 2,
    // A bug in fxport. The library is still fit for use.
    FXPORT_STATUS_INTERNAL_ERROR = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportStatus FxportStatus;
#else
typedef int32_t FxportStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How serious a diagnostic is.
enum FxportSeverity
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The effect is rejected.
    FXPORT_SEVERITY_ERROR = 0,
    // The effect compiles, but may not do what its author meant.
    FXPORT_SEVERITY_WARNING = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportSeverity FxportSeverity;
#else
typedef int32_t FxportSeverity;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The files and diagnostics of one effect.
typedef struct FxportCompilation FxportCompilation;

// Takes an include callback's answer.
typedef struct FxportInclude FxportInclude;

// Settings for any number of compilations, which may run on several threads at once.
typedef struct FxportOptions FxportOptions;

// A shader or the manifest. Later versions may add fields at the end.
typedef struct FxportFile {
    // The name that the manifest knows it by. It has no folders, and is safe on every file system.
    const char *name;
    // "wgsl", "spirv", "glsl", "msl" or "hlsl"; null for the manifest.
    const char *target;
    // "vertex" or "fragment" for GLSL; null for a file that holds both.
    const char *stage;
    // Text, or SPIR-V's words. It is aligned for `uint32_t`, and a NUL follows it.
    const void *content;
    // In bytes, without that NUL.
    size_t size;
} FxportFile;

// An error or a warning. Later versions may add fields at the end.
typedef struct FxportDiagnostic {
    // Whether it rejects the effect.
    FxportSeverity severity;
    // What is wrong, in one line.
    const char *message;
    // How to mend it; null if that is not known.
    const char *help;
    // The file at fault; null if there is no place, and then the line and column are 0.
    const char *path;
    // Counted from 1.
    size_t line;
    // Counted from 1, in characters.
    size_t column;
} FxportDiagnostic;

// Asked for each path that an `#include` may stand for, on the thread that called `fxport_compile`.
//
// The path is a searched folder joined with the name in the effect, with slashes. It may hold "..", and its
// letter case is the effect's. Answer through `include`, or do nothing if there is no such file. Both pointers
// last until the callback returns.
typedef void (*FxportIncludeCallback)(void *user_data, const char *path, struct FxportInclude *include);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *fxport_version(void);

// Why the last failed call on this thread failed, or "". The text lasts until the next such failure.
const char *fxport_last_error(void);

// Compiles an effect held in memory: source text or a compiled binary. `path` names it in diagnostics, and
// includes are found from it.
//
// After `FXPORT_STATUS_OK` or `FXPORT_STATUS_REJECTED`, `*compilation` is yours to free. Otherwise it is null.
//
// # Safety
// The string ends in NUL, `content` points to `size` bytes, and `compilation` can be written to.
FxportStatus fxport_compile(const char *path,
                            const void *content,
                            size_t size,
                            const struct FxportOptions *options,
                            struct FxportCompilation **compilation);

// Frees a compilation, and all that it handed out.
void fxport_compilation_free(struct FxportCompilation *compilation);

// How many files there are: none for a rejected effect.
size_t fxport_compilation_file_count(const struct FxportCompilation *compilation);

// One of the files that `fxport convert` would write, of which the manifest is the last. Null past the end.
const struct FxportFile *fxport_compilation_file(const struct FxportCompilation *compilation, size_t index);

// The JSON that says how to draw with the files. Null for a rejected effect.
const char *fxport_compilation_manifest(const struct FxportCompilation *compilation);

// The JSON that `fxport reflect` prints: parameters, annotations, passes and states. Null for a rejected effect.
const char *fxport_compilation_reflection(const struct FxportCompilation *compilation);

// How many errors and warnings there are.
size_t fxport_compilation_diagnostic_count(const struct FxportCompilation *compilation);

// One error or warning. Null past the end.
const struct FxportDiagnostic *fxport_compilation_diagnostic(const struct FxportCompilation *compilation,
                                                             size_t index);

// All errors and warnings as the command line prints them, with their source lines; "" if there are none.
const char *fxport_compilation_messages(const struct FxportCompilation *compilation);

// Answers with the file's content.
//
// # Safety
// `content` points to `size` bytes.
FxportStatus fxport_include_set_content(struct FxportInclude *include, const void *content, size_t size);

// Answers that the file cannot be read. If no other path will do, the message goes in the diagnostic.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_include_set_error(struct FxportInclude *include, const char *message);

// No macros, includes read from disk, and WGSL as the one target.
struct FxportOptions *fxport_options_new(void);

// Frees options. Compilations made with them live on.
void fxport_options_free(struct FxportOptions *options);

// Defines a macro, like fxc's `/D`.
//
// # Safety
// The strings end in NUL.
FxportStatus fxport_options_define(struct FxportOptions *options, const char *name, const char *value);

// Adds a folder to search for includes, after those of the including files.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_options_add_include_folder(struct FxportOptions *options, const char *folder);

// Reads includes through `callback`, and nothing from disk. `user_data` is passed on to it, and may be null.
//
// # Safety
// The callback neither throws nor jumps out. If threads share these options, it can run on them at once.
FxportStatus fxport_options_set_include_callback(struct FxportOptions *options,
                                                 FxportIncludeCallback callback,
                                                 void *user_data);

// Compiles one function as a bare shader for a profile such as "ps_2_0", like fxc's `/E` and `/T`.
//
// # Safety
// The strings end in NUL.
FxportStatus fxport_options_set_entry(struct FxportOptions *options,
                                      const char *function,
                                      const char *profile);

// Makes `row_major` the default packing, like fxc's `/Zpr`.
FxportStatus fxport_options_set_row_major(struct FxportOptions *options, bool row_major);

// Sets the encoding of source files that have no byte-order mark, such as "shift_jis". It starts as "utf-8".
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_options_set_encoding(struct FxportOptions *options, const char *label);

// Adds a language to write: "wgsl", "spirv", "glsl", "msl" or "hlsl". The first replaces the default.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_options_add_target(struct FxportOptions *options, const char *target);

// Whether geometry shifts by half a pixel, to Direct3D 9's pixel centres. At first it does.
FxportStatus fxport_options_set_half_pixel(struct FxportOptions *options, bool half_pixel);

// Sets a state that each technique starts from, as `name[index] = values;` would, in Direct3D 9's numbers.
//
// # Safety
// The string ends in NUL, and `values` points to `count` numbers.
FxportStatus fxport_options_set_state(struct FxportOptions *options,
                                      const char *name,
                                      uint32_t index,
                                      const double *values,
                                      size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FXPORT_H */
