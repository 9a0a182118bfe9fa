/* fxport compiles Direct3D 9 effect files to WGSL, SPIR-V, GLSL, MSL and HLSL, and says how to draw with them.
 *
 * Strings are UTF-8 and end in NUL. Whatever you pass in is copied. Whatever an object hands out is its own, and
 * lasts until it is freed. A null pointer is an error, except to a function that frees or that says otherwise. */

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
    // The effect has errors; see the compilation's diagnostics, or else the last error.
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

enum FxportBlendFactor
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    FXPORT_BLEND_FACTOR_ZERO = 0,
    FXPORT_BLEND_FACTOR_ONE = 1,
    FXPORT_BLEND_FACTOR_SRC = 2,
    FXPORT_BLEND_FACTOR_ONE_MINUS_SRC = 3,
    FXPORT_BLEND_FACTOR_SRC_ALPHA = 4,
    FXPORT_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA = 5,
    FXPORT_BLEND_FACTOR_DST = 6,
    FXPORT_BLEND_FACTOR_ONE_MINUS_DST = 7,
    FXPORT_BLEND_FACTOR_DST_ALPHA = 8,
    FXPORT_BLEND_FACTOR_ONE_MINUS_DST_ALPHA = 9,
    FXPORT_BLEND_FACTOR_SRC_ALPHA_SATURATED = 10,
    FXPORT_BLEND_FACTOR_CONSTANT = 11,
    FXPORT_BLEND_FACTOR_ONE_MINUS_CONSTANT = 12,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportBlendFactor FxportBlendFactor;
#else
typedef int32_t FxportBlendFactor;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum FxportBlendOperation
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    FXPORT_BLEND_OPERATION_ADD = 0,
    FXPORT_BLEND_OPERATION_SUBTRACT = 1,
    FXPORT_BLEND_OPERATION_REVERSE_SUBTRACT = 2,
    FXPORT_BLEND_OPERATION_MIN = 3,
    FXPORT_BLEND_OPERATION_MAX = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportBlendOperation FxportBlendOperation;
#else
typedef int32_t FxportBlendOperation;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum FxportCompare
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    FXPORT_COMPARE_NEVER = 0,
    FXPORT_COMPARE_LESS = 1,
    FXPORT_COMPARE_EQUAL = 2,
    FXPORT_COMPARE_LESS_EQUAL = 3,
    FXPORT_COMPARE_GREATER = 4,
    FXPORT_COMPARE_NOT_EQUAL = 5,
    FXPORT_COMPARE_GREATER_EQUAL = 6,
    FXPORT_COMPARE_ALWAYS = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportCompare FxportCompare;
#else
typedef int32_t FxportCompare;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum FxportStencilOperation
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    FXPORT_STENCIL_OPERATION_KEEP = 0,
    FXPORT_STENCIL_OPERATION_ZERO = 1,
    FXPORT_STENCIL_OPERATION_REPLACE = 2,
    FXPORT_STENCIL_OPERATION_INVERT = 3,
    FXPORT_STENCIL_OPERATION_INCREMENT_CLAMP = 4,
    FXPORT_STENCIL_OPERATION_DECREMENT_CLAMP = 5,
    FXPORT_STENCIL_OPERATION_INCREMENT_WRAP = 6,
    FXPORT_STENCIL_OPERATION_DECREMENT_WRAP = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportStencilOperation FxportStencilOperation;
#else
typedef int32_t FxportStencilOperation;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The faces that are dropped.
enum FxportCull
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    FXPORT_CULL_NONE = 0,
    FXPORT_CULL_FRONT = 1,
    FXPORT_CULL_BACK = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportCull FxportCull;
#else
typedef int32_t FxportCull;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum FxportFill
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    FXPORT_FILL_SOLID = 0,
    FXPORT_FILL_WIREFRAME = 1,
    FXPORT_FILL_POINT = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportFill FxportFill;
#else
typedef int32_t FxportFill;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Direct3D 9's three kinds of texture.
enum FxportTextureKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A 2D texture. `tex1D` reads one too.
    FXPORT_TEXTURE_KIND_FLAT = 0,
    // A cube map.
    FXPORT_TEXTURE_KIND_CUBE = 1,
    // A 3D texture.
    FXPORT_TEXTURE_KIND_VOLUME = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportTextureKind FxportTextureKind;
#else
typedef int32_t FxportTextureKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a sampler reads outside its texture. The shader adds border colours and mirror-once.
enum FxportAddressMode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    FXPORT_ADDRESS_MODE_CLAMP_TO_EDGE = 0,
    FXPORT_ADDRESS_MODE_REPEAT = 1,
    FXPORT_ADDRESS_MODE_MIRROR_REPEAT = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportAddressMode FxportAddressMode;
#else
typedef int32_t FxportAddressMode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a sampler mixes texels, or levels.
enum FxportFilter
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    FXPORT_FILTER_NEAREST = 0,
    FXPORT_FILTER_LINEAR = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportFilter FxportFilter;
#else
typedef int32_t FxportFilter;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What is drawn.
enum FxportPrimitive
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Triangle lists and strips.
    FXPORT_PRIMITIVE_TRIANGLES = 0,
    // Lines, and points of one pixel.
    FXPORT_PRIMITIVE_THIN = 1,
    // Points with a size. Step the vertex buffers once an instance, and draw a strip of four vertices for each.
    FXPORT_PRIMITIVE_SQUARES = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportPrimitive FxportPrimitive;
#else
typedef int32_t FxportPrimitive;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a texture's channels are to read, so that it stands for a Direct3D 9 format.
enum FxportTextureFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Four 8-bit channels, or DXT. Under `SrgbTexture` the shader decodes them.
    FXPORT_TEXTURE_FORMAT_COLOR = 0,
    // Four channels of any other type.
    FXPORT_TEXTURE_FORMAT_RGBA = 1,
    // (r, 1, 1, 1), as in `D3DFMT_R32F`.
    FXPORT_TEXTURE_FORMAT_RED = 2,
    // (r, g, 1, 1), as in `D3DFMT_G16R16`.
    FXPORT_TEXTURE_FORMAT_RED_GREEN = 3,
    // (r, g, b, 1), as in `D3DFMT_X8R8G8B8`.
    FXPORT_TEXTURE_FORMAT_RGB = 4,
    // (r, r, r, 1), as in `D3DFMT_L8`.
    FXPORT_TEXTURE_FORMAT_LUMINANCE = 5,
    // (r, r, r, g), as in `D3DFMT_A8L8`.
    FXPORT_TEXTURE_FORMAT_LUMINANCE_ALPHA = 6,
    // (0, 0, 0, r), as in `D3DFMT_A8`.
    FXPORT_TEXTURE_FORMAT_ALPHA = 7,
    // A depth texture, read as a hardware shadow map.
    FXPORT_TEXTURE_FORMAT_SHADOW = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FxportTextureFormat FxportTextureFormat;
#else
typedef int32_t FxportTextureFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The files and diagnostics of one effect.
typedef struct FxportCompilation FxportCompilation;

// Direct3D 9's device without a GPU: its states, textures, shaders and constants.
typedef struct FxportDevice FxportDevice;

// An effect, its parameter values and its current technique, like `ID3DXEffect`.
typedef struct FxportEffect FxportEffect;

// Takes an include callback's answer.
typedef struct FxportInclude FxportInclude;

// Settings for any number of compilations, which may run on several threads at once.
typedef struct FxportOptions FxportOptions;

// A shader or the manifest. Later versions may add fields at the end.
typedef struct FxportFile {
    // The name that the manifest knows it by. It has no folders, and is safe on every file system.
    const char *name;
    // "wgsl", "spirv", "glsl", "glsl-es", "msl", "hlsl", "fxb", "xnb" or "cso"; null for the manifest.
    const char *target;
    // "vertex" or "fragment" for GLSL and for SDL3's SPIR-V; null for a file that holds both.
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

// One stage of a program. Later versions may add fields at the end.
typedef struct FxportShader {
    // Text, or SPIR-V's words. It is aligned for `uint32_t`, and a NUL follows it. Both stages may share it.
    const void *code;
    // In bytes, without that NUL.
    size_t size;
    // The function to start from.
    const char *entry_point;
    // How many of a draw's samplers this stage reads.
    uint32_t sampler_count;
    // 1, or 0 if the program has no uniforms.
    uint32_t uniform_buffer_count;
    // The bind group or descriptor set in which that buffer has binding 0.
    uint32_t uniform_group;
} FxportShader;

// A vertex shader and a fragment shader that fit each other. Later versions may add fields at the end.
typedef struct FxportProgram {
    // Equal for the same code. Keep your shader objects under it.
    uint64_t id;
    // The names of the effect's two functions, for messages.
    const char *label;
    // The vertex stage.
    const struct FxportShader *vertex;
    // The fragment stage.
    const struct FxportShader *fragment;
    // The semantic of each vertex input, such as "TEXCOORD0". Its position here is its location.
    const char *const *attributes;
    // How many there are.
    size_t attribute_count;
    // A bit for each colour target that it writes.
    uint32_t color_targets;
} FxportProgram;

// How to blend the colour, or the alpha.
typedef struct FxportBlend {
    FxportBlendFactor src_factor;
    FxportBlendFactor dst_factor;
    FxportBlendOperation operation;
} FxportBlend;

// The stencil test of front faces, or of back faces.
typedef struct FxportStencilFace {
    FxportCompare compare;
    FxportStencilOperation fail_op;
    FxportStencilOperation depth_fail_op;
    FxportStencilOperation pass_op;
} FxportStencilFace;

// The states that belong in a pipeline object. Front faces are clockwise. Later versions may add fields at
// the end.
typedef struct FxportPipeline {
    // Equal for draws with the same program, vertex layout and fields below. Keep your pipeline object under it,
    // together with your target formats, topology and vertex offsets if those vary.
    uint64_t id;
    // The same for every colour target.
    bool blend_enabled;
    struct FxportBlend color_blend;
    struct FxportBlend alpha_blend;
    // For each colour target: red is 1, green 2, blue 4 and alpha 8.
    uint8_t write_masks[4];
    FxportCompare depth_compare;
    bool depth_write;
    // The shaders add the constant bias.
    float depth_bias_slope_scale;
    bool stencil_enabled;
    struct FxportStencilFace stencil_front;
    struct FxportStencilFace stencil_back;
    uint8_t stencil_read_mask;
    uint8_t stencil_write_mask;
    FxportCull cull;
    FxportFill fill;
    // For multisampled targets only.
    uint32_t sample_mask;
} FxportPipeline;

// A texture that a draw reads, and how to sample it. Later versions may add fields at the end.
typedef struct FxportSampler {
    // The sampler's name in its effect.
    const char *name;
    // Whether the vertex stage reads it, and not the fragment stage.
    bool in_vertex_stage;
    // The bind group or descriptor set.
    uint32_t group;
    // The texture's binding. For SDL3 it is the slot of both, in their stage.
    uint32_t texture_binding;
    // The sampler's binding.
    uint32_t sampler_binding;
    // What you bound. If it is null, bind a texture of this kind whose one texel is (0, 0, 0, 1).
    void *texture;
    // The kind of texture that the shader declares.
    FxportTextureKind kind;
    // Equal when the fields below are. Keep your sampler object under it.
    uint64_t state_id;
    FxportAddressMode address_u;
    FxportAddressMode address_v;
    FxportAddressMode address_w;
    FxportFilter mag_filter;
    FxportFilter min_filter;
    FxportFilter mipmap_filter;
    float lod_min_clamp;
    float lod_max_clamp;
    // From 1, which is none, to 16.
    uint32_t max_anisotropy;
    // Whether it reads a shadow map, comparing by "less or equal".
    bool compares;
} FxportSampler;

// All that one draw needs. Later versions may add fields at the end.
typedef struct FxportDraw {
    // The shaders.
    const struct FxportProgram *program;
    // The states that go with them into a pipeline object.
    const struct FxportPipeline *pipeline;
    // For each of the program's attributes, the position of its element in the vertex layout.
    const uint32_t *elements;
    // The textures and samplers of both stages.
    const struct FxportSampler *const *samplers;
    // How many there are.
    size_t sampler_count;
    // The content of the uniform buffer, which is the same for both stages.
    const void *uniforms;
    // In bytes. If it is 0, there is no buffer.
    size_t uniform_size;
    // `BlendFactor`, as red, green, blue and alpha.
    float blend_constant[4];
    // `StencilRef`.
    uint32_t stencil_reference;
} FxportDraw;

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

// A device with Direct3D 9's default states, except that `Lighting` is off. It is yours to free.
//
// `target` is the shaders' language, as for `fxport_options_add_target`, and `bindings` is as for
// `fxport_options_set_bindings`.
//
// # Safety
// The strings end in NUL.
struct FxportDevice *fxport_device_new(const char *target, const char *bindings);

// Frees a device, and all that it handed out.
void fxport_device_free(struct FxportDevice *device);

// Says where you draw, in pixels. A draw needs it, for the shift to Direct3D 9's pixel centres.
FxportStatus fxport_device_set_viewport(struct FxportDevice *device,
                                        float x,
                                        float y,
                                        float width,
                                        float height);

// Says what your vertices hold, as in "float3 POSITION, float2 TEXCOORD0, uint4 BLENDINDICES". A draw needs it.
//
// Each type is the one in which your API hands the element to a shader: `float`, `int` or `uint`, with 1 to 4
// components. An input that the layout lacks reads as it did in Direct3D 9.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_device_set_vertex_layout(struct FxportDevice *device,
                                             const char *layout);

// Says what is drawn, as an `FxportPrimitive`. At first it is triangles.
FxportStatus fxport_device_set_primitive(struct FxportDevice *device, int32_t primitive);

// Says what you draw into. At first it is one 8-bit colour target and a depth and stencil buffer.
//
// `wide_colors` has a bit for each colour target that is not of 8 bits, and so ignores `SrgbWriteEnable`.
FxportStatus fxport_device_set_targets(struct FxportDevice *device,
                                       uint32_t color_count,
                                       uint32_t wide_colors,
                                       bool has_depth);

// Whether geometry shifts by half a pixel, to Direct3D 9's pixel centres. At first it does.
FxportStatus fxport_device_set_half_pixel(struct FxportDevice *device, bool half_pixel);

// Sets a state as `name[index] = values;` would in an effect, in Direct3D 9's numbers.
//
// # Safety
// The string ends in NUL, and `values` points to `count` numbers.
FxportStatus fxport_device_set_state(struct FxportDevice *device,
                                     const char *name,
                                     uint32_t index,
                                     const double *values,
                                     size_t count);

// Sets one of XNA's presets, such as "BlendState.Additive" or "SamplerState.PointClamp". Only the last kind
// heeds `sampler`.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_device_set_preset(struct FxportDevice *device, const char *name, uint32_t sampler);

// Binds a texture, or null, to a sampler register: 0 to 15, or 257 to 260 for the vertex stage.
//
// The other arguments are those of `fxport_effect_set_texture`.
FxportStatus fxport_device_set_texture(struct FxportDevice *device,
                                       uint32_t sampler,
                                       void *texture,
                                       int32_t kind,
                                       int32_t format);

// Returns both stages to fixed function.
FxportStatus fxport_device_clear_shaders(struct FxportDevice *device);

// Saves the states, textures and shaders, as `ID3DXEffect::Begin` does. Calls may nest 256 deep.
FxportStatus fxport_device_save(struct FxportDevice *device);

// Goes back to what was last saved, as `ID3DXEffect::End` does.
FxportStatus fxport_device_restore(struct FxportDevice *device);

// Applies a pass of the effect's current technique, with the values that its parameters have now.
//
// This is `BeginPass` and `CommitChanges` in one. The states that the pass does not name stay as they are.
FxportStatus fxport_device_apply(struct FxportDevice *device, struct FxportEffect *effect, size_t pass);

// What a draw under the present states needs; null if it cannot be drawn.
//
// The record, and all that it points to, lasts until this is next called for the device.
const struct FxportDraw *fxport_device_prepare_draw(struct FxportDevice *device);

// Compiles a file: source text or a compiled binary. `options` may be null; only those for reading count.
//
// After `FXPORT_STATUS_OK`, `*effect` is yours to free. Otherwise it is null, and the last error has the messages.
//
// # Safety
// The string ends in NUL, and `effect` can be written to.
FxportStatus fxport_effect_load(const char *path,
                                const struct FxportOptions *options,
                                struct FxportEffect **effect);

// The same for an effect held in memory. `path` names it in messages, and includes are found from it.
//
// # Safety
// The string ends in NUL, `content` points to `size` bytes, and `effect` can be written to.
FxportStatus fxport_effect_new(const char *path,
                               const void *content,
                               size_t size,
                               const struct FxportOptions *options,
                               struct FxportEffect **effect);

// A copy with values of its own, which draws with the same programs. It is yours to free.
struct FxportEffect *fxport_effect_clone(const struct FxportEffect *effect);

// Frees an effect. A device keeps the shaders and values that were applied to it.
void fxport_effect_free(struct FxportEffect *effect);

// Compiles a file in place of the effect's code, and keeps the values, textures and technique that still fit.
//
// If the file is rejected, the effect stays as it was. Otherwise the strings that it handed out are gone.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_effect_reload(struct FxportEffect *effect,
                                  const char *path,
                                  const struct FxportOptions *options);

// The compiler's warnings as the command line prints them; "" if there are none.
const char *fxport_effect_warnings(const struct FxportEffect *effect);

// The JSON that `fxport reflect` prints: parameters, annotations, passes and states.
const char *fxport_effect_reflection(const struct FxportEffect *effect);

// How many techniques there are.
size_t fxport_effect_technique_count(const struct FxportEffect *effect);

// A technique's name, which may be "". Null past the end.
const char *fxport_effect_technique_name(const struct FxportEffect *effect, size_t index);

// Makes the technique with this name current. At first, the first one is.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_effect_set_technique(struct FxportEffect *effect, const char *name);

// Makes the technique at this index current.
FxportStatus fxport_effect_set_technique_index(struct FxportEffect *effect, size_t index);

// How many passes the current technique has.
size_t fxport_effect_pass_count(const struct FxportEffect *effect);

// Sets a parameter's leading numbers whatever its shape, matrices row by row, like `SetFloatArray`.
//
// `name` may be a path, such as `Lights[2].Colour`. The numbers are converted to the parameter's type.
//
// # Safety
// The string ends in NUL, and `values` points to `count` numbers.
FxportStatus fxport_effect_set_floats(struct FxportEffect *effect,
                                      const char *name,
                                      const float *values,
                                      size_t count);

// The same with integers, like `SetIntArray` and `SetBoolArray`.
//
// # Safety
// The string ends in NUL, and `values` points to `count` numbers.
FxportStatus fxport_effect_set_ints(struct FxportEffect *effect,
                                    const char *name,
                                    const int32_t *values,
                                    size_t count);

// Sets a matrix, or an array's leading matrices, from `count` matrices of 4 × 4 laid out as `D3DMATRIX` is.
//
// A smaller matrix takes the top left corner, as with `SetMatrixArray`.
//
// # Safety
// The string ends in NUL, and `values` points to 16 × `count` numbers.
FxportStatus fxport_effect_set_matrices(struct FxportEffect *effect,
                                        const char *name,
                                        const float *values,
                                        size_t count);

// Reads a parameter's `count` leading numbers, matrices row by row.
//
// # Safety
// The string ends in NUL, and `values` has room for `count` numbers.
FxportStatus fxport_effect_get_floats(const struct FxportEffect *effect,
                                      const char *name,
                                      float *values,
                                      size_t count);

// Binds one of your textures, or null, to a texture parameter or to a sampler.
//
// `texture` is any pointer, and only comes back in draws. `kind` is an `FxportTextureKind`, and `format` an
// `FxportTextureFormat`.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_effect_set_texture(struct FxportEffect *effect,
                                       const char *name,
                                       void *texture,
                                       int32_t kind,
                                       int32_t format);

// Sets every parameter that has a standard semantic, such as `WorldViewProjection`, `Time` or `ViewportPixelSize`.
//
// A null matrix is the identity. Times are in seconds, and sizes in pixels.
//
// # Safety
// Each matrix is null or points to 16 numbers, laid out as `D3DMATRIX` is.
FxportStatus fxport_effect_set_standard(struct FxportEffect *effect,
                                        const float *world,
                                        const float *view,
                                        const float *projection,
                                        float time,
                                        float elapsed_time,
                                        uint32_t viewport_width,
                                        uint32_t viewport_height);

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

// Adds a language to write: "wgsl", "spirv", "glsl", "glsl-es", "msl", "hlsl", "fxb", "xnb" or "cso". The first replaces the default.
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_options_add_target(struct FxportOptions *options,
                                       const char *target);

// Says where resources are bound: "wgpu", which is the default, "bevy", "bevy2d", "sdl3", or groups as in "1,2".
//
// # Safety
// The string ends in NUL.
FxportStatus fxport_options_set_bindings(struct FxportOptions *options,
                                         const char *bindings);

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
