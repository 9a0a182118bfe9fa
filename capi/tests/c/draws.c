/* Calls every function for drawing, rightly and wrongly, without a GPU. It is both C and C++. */

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include <fxport.h>

#define OK(call) assert((call) == FXPORT_STATUS_OK)
#define SAYS(reason) strstr(fxport_last_error(), reason)
#define REFUSED(call, reason) assert((call) == FXPORT_STATUS_INVALID_ARGUMENT && SAYS(reason))
#define FLAT FXPORT_TEXTURE_KIND_FLAT, FXPORT_TEXTURE_FORMAT_COLOR

static const char source[] =
    "float4 Tint; int Count; float4x3 Bone; texture Picture;"
    "sampler Smooth = sampler_state { Texture = <Picture>; MinFilter = Linear; AddressV = Mirror; };"
    "float4 Place(float4 p : POSITION, inout float2 uv : TEXCOORD, float3 n : NORMAL) : POSITION { return p + n.x; }"
    "float4 Shade(float2 uv : TEXCOORD) : COLOR { return tex2D(Smooth, uv) * Tint; }"
    "technique Empty {} technique Main {"
    "  pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Shade(); }"
    "  pass { AlphaBlendEnable = true; SrcBlend = DestColor; BlendOp = Subtract; CullMode = Cw; ZFunc = Greater;"
    "         StencilEnable = true; StencilPass = Incr; StencilRef = 3; } }";

static FxportEffect *new_effect(void) {
    FxportEffect *effect;
    OK(fxport_effect_new("a.fx", source, strlen(source), NULL, &effect));
    OK(fxport_effect_set_technique(effect, "Main"));
    return effect;
}

static FxportDevice *new_device(const char *target, const char *bindings) {
    FxportDevice *device = fxport_device_new(target, bindings);
    OK(fxport_device_set_half_pixel(device, false));
    OK(fxport_device_set_viewport(device, 0, 0, 640, 480));
    OK(fxport_device_set_vertex_layout(device, "uint4 BLENDINDICES, float2 TEXCOORD, float3 POSITION0"));
    return device;
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert(file);
    fputs(text, file);
    fclose(file);
}

static void parameters_keep_their_values(void) {
    FxportEffect *effect = new_effect();
    assert(fxport_effect_technique_count(effect) == 2 && fxport_effect_pass_count(effect) == 2);
    assert(!strcmp(fxport_effect_technique_name(effect, 1), "Main") && !fxport_effect_technique_name(effect, 2));
    assert(strstr(fxport_effect_reflection(effect), "\"Tint\"") && !*fxport_effect_warnings(effect));

    const float matrix[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const int32_t count = 7;
    float read[12];
    OK(fxport_effect_set_matrices(effect, "Bone", matrix, 1));
    FxportEffect *clone = fxport_effect_clone(effect);
    OK(fxport_effect_set_ints(clone, "Count", &count, 1));
    OK(fxport_effect_get_floats(clone, "Bone", read, 12));
    assert(read[3] == 4 && read[11] == 14);
    OK(fxport_effect_get_floats(clone, "Count", read, 1));
    OK(fxport_effect_get_floats(effect, "Count", read + 1, 1));
    assert(read[0] == 7 && read[1] == 0);
    fxport_effect_free(clone);
    fxport_effect_free(effect);
}

static void a_draw_has_its_program_values_and_states(void) {
    FxportEffect *effect = new_effect();
    FxportDevice *device = new_device("wgsl", "bevy");
    const float tint[4] = {1, 0.5f, 0.25f, 1};
    int texture;
    OK(fxport_effect_set_floats(effect, "Tint", tint, 4));
    OK(fxport_effect_set_texture(effect, "Picture", &texture, FLAT));
    OK(fxport_device_apply(device, effect, 0));

    const FxportDraw *draw = fxport_device_prepare_draw(device);
    const FxportProgram *program = draw->program;
    assert(strstr((const char *)program->fragment->code, "@group(3) @binding(2)"));
    assert(!strcmp(program->vertex->entry_point, "vs_main") && program->vertex->uniform_group == 3);
    assert(program->vertex->sampler_count == 0 && program->fragment->sampler_count == 1);
    /* The layout has no normal, so the program does not ask for one. */
    assert(program->attribute_count == 2);
    for (size_t location = 0; location < 2; location++) {
        assert(!strcmp(program->attributes[location], draw->elements[location] == 1 ? "TEXCOORD0" : "POSITION0"));
    }
    assert(draw->uniform_size == sizeof tint && !memcmp(draw->uniforms, tint, sizeof tint));
    const FxportSampler *sampler = draw->samplers[0];
    assert(draw->sampler_count == 1 && sampler->texture == &texture && !strcmp(sampler->name, "Smooth"));
    assert(sampler->group == 3 && sampler->texture_binding == 1 && sampler->sampler_binding == 2);
    assert(sampler->min_filter == FXPORT_FILTER_LINEAR && sampler->address_v == FXPORT_ADDRESS_MODE_MIRROR_REPEAT);
    assert(!draw->pipeline->blend_enabled && draw->pipeline->write_masks[0] == 15 && !draw->pipeline->write_masks[1]);
    const uint64_t program_id = program->id, pipeline_id = draw->pipeline->id;

    OK(fxport_device_save(device));
    OK(fxport_device_apply(device, effect, 1));
    fxport_effect_free(effect);
    draw = fxport_device_prepare_draw(device);
    const FxportPipeline *state = draw->pipeline;
    assert(draw->program->id == program_id && state->id != pipeline_id);
    assert(state->color_blend.src_factor == FXPORT_BLEND_FACTOR_DST && state->cull == FXPORT_CULL_FRONT);
    assert(state->alpha_blend.operation == FXPORT_BLEND_OPERATION_SUBTRACT);
    assert(state->depth_compare == FXPORT_COMPARE_GREATER && draw->stencil_reference == 3);
    assert(state->stencil_back.pass_op == FXPORT_STENCIL_OPERATION_INCREMENT_WRAP);

    OK(fxport_device_restore(device));
    assert(fxport_device_prepare_draw(device)->pipeline->id == pipeline_id);
    fxport_device_free(device);
}

static void the_host_sets_states_too(void) {
    FxportDevice *device = new_device("glsl-es", "wgpu");
    const double wireframe = 2;
    int first, second;
    OK(fxport_device_set_state(device, "FillMode", 0, &wireframe, 1));
    OK(fxport_device_set_preset(device, "BlendState.Additive", 0));
    OK(fxport_device_set_preset(device, "SamplerState.AnisotropicClamp", 0));
    OK(fxport_device_set_texture(device, 0, &first, FLAT));
    OK(fxport_device_clear_shaders(device));
    const FxportDraw *draw = fxport_device_prepare_draw(device);
    assert(!strncmp((const char *)draw->program->vertex->code, "#version 300 es", 15));
    assert(draw->pipeline->fill == FXPORT_FILL_WIREFRAME && draw->pipeline->depth_write);
    assert(draw->pipeline->color_blend.dst_factor == FXPORT_BLEND_FACTOR_ONE && draw->pipeline->blend_enabled);
    assert(draw->samplers[0]->texture == &first && draw->samplers[0]->max_anisotropy == 4);

    OK(fxport_device_set_texture(device, 0, &second, FLAT));
    assert(fxport_device_prepare_draw(device)->samplers[0]->texture == &second);
    OK(fxport_device_set_targets(device, 1, 0, false));
    OK(fxport_device_set_primitive(device, FXPORT_PRIMITIVE_THIN));
    draw = fxport_device_prepare_draw(device);
    assert(!draw->pipeline->depth_write && draw->pipeline->cull == FXPORT_CULL_NONE);
    fxport_device_free(device);
}

static void a_failed_reload_keeps_the_last_good_effect(void) {
    FxportEffect *effect;
    float gain = 2;
    assert(fxport_effect_load("live.fx", NULL, &effect) == FXPORT_STATUS_REJECTED && !effect && SAYS("live.fx"));
    write_file("live.fx", "float Gain; technique Old { pass {} }");
    OK(fxport_effect_load("live.fx", NULL, &effect));
    OK(fxport_effect_set_floats(effect, "Gain", &gain, 1));
    write_file("live.fx", "float Gain = Lost;");
    assert(fxport_effect_reload(effect, "live.fx", NULL) == FXPORT_STATUS_REJECTED && SAYS("`Lost`"));
    assert(!strcmp(fxport_effect_technique_name(effect, 0), "Old"));
    write_file("live.fx", "float Other, Gain = 5; technique New { pass {} }");
    OK(fxport_effect_reload(effect, "live.fx", NULL));
    OK(fxport_effect_get_floats(effect, "Gain", &gain, 1));
    assert(gain == 2 && !strcmp(fxport_effect_technique_name(effect, 0), "New"));
    fxport_effect_free(effect);
}

static void bad_arguments_are_refused(void) {
    assert(!fxport_device_new("wgsl", "sdl3") && SAYS("SDL3") && !fxport_device_new("dxbc", "wgpu"));
    assert(!fxport_device_new("spirv", "unity") && !fxport_device_new(NULL, NULL));
    FxportEffect *effect = new_effect();
    FxportDevice *device = fxport_device_new("spirv", "sdl3");
    float numbers[16] = {0};
    const double nine = 9;
    assert(!fxport_device_prepare_draw(device) && SAYS("set_viewport"));
    REFUSED(fxport_device_set_viewport(device, 0, 0, 0, 1), "viewport cannot be");
    OK(fxport_device_set_viewport(device, 0, 0, 1, 1));
    assert(!fxport_device_prepare_draw(device) && SAYS("set_vertex_layout"));

    REFUSED(fxport_device_set_vertex_layout(device, "float5 POSITION"), "no vertex element");
    REFUSED(fxport_device_set_vertex_layout(device, "float2 COLOR, int COLOR0"), "twice");
    REFUSED(fxport_device_set_primitive(device, -1), "no `FxportPrimitive`");
    REFUSED(fxport_device_set_targets(device, 40, 0, true), "`color_count` is 40");
    REFUSED(fxport_device_set_state(device, "CullMode", 0, &nine, 1), "cannot take 9");
    REFUSED(fxport_device_set_state(device, "CullMode", 0, NULL, 0), "cannot take");
    REFUSED(fxport_device_set_preset(device, "Additive", 0), "no preset");
    REFUSED(fxport_device_set_preset(device, "SamplerState.PointWrap", 99), "no index 99");
    REFUSED(fxport_device_set_texture(device, 16, NULL, FLAT), "no index 16");
    REFUSED(fxport_device_restore(device), "no states are saved");
    REFUSED(fxport_device_apply(device, effect, 2), "no pass 2");
    REFUSED(fxport_device_apply(device, NULL, 0), "`effect` is null");
    REFUSED(fxport_device_apply(NULL, effect, 0), "`device` is null");

    REFUSED(fxport_effect_set_floats(effect, "tint", numbers, 4), "no parameter `tint`");
    REFUSED(fxport_effect_set_floats(effect, "Tint", numbers, 5), "cannot take 5 numbers");
    REFUSED(fxport_effect_set_matrices(effect, "Count", numbers, 1), "cannot take");
    REFUSED(fxport_effect_set_matrices(effect, "Bone", numbers, SIZE_MAX / 8), "cannot have");
    REFUSED(fxport_effect_get_floats(effect, "Tint", numbers, 5), "has 4");
    REFUSED(fxport_effect_get_floats(effect, "Tint", NULL, 4), "`values` is null");
    REFUSED(fxport_effect_set_texture(effect, "Tint", numbers, FLAT), "cannot take a texture");
    REFUSED(fxport_effect_set_texture(effect, "Picture", numbers, 3, 0), "no `FxportTextureKind`");
    REFUSED(fxport_effect_set_texture(effect, "Picture", numbers, 0, -1), "no `FxportTextureFormat`");
    REFUSED(fxport_effect_set_technique(effect, "Other"), "it has `Empty`, `Main`");
    REFUSED(fxport_effect_set_technique_index(effect, 2), "no technique");
    REFUSED(fxport_effect_set_standard(NULL, NULL, NULL, NULL, 0, 0, 1, 1), "`effect` is null");
    REFUSED(fxport_effect_load("a.fx", NULL, NULL), "`effect` is null");
    assert(!fxport_effect_clone(NULL) && !fxport_effect_pass_count(NULL) && !fxport_device_prepare_draw(NULL));
    fxport_effect_free(NULL);
    fxport_device_free(NULL);
    fxport_device_free(device);
    fxport_effect_free(effect);
}

int main(void) {
    parameters_keep_their_values();
    a_draw_has_its_program_values_and_states();
    the_host_sets_states_too();
    a_failed_reload_keeps_the_last_good_effect();
    bad_arguments_are_refused();
    return 0;
}
