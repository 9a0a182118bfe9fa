#include "host.h"

#define MAX_ATTRIBUTES 16

struct Host {
    SDL_GPUDevice *gpu;
    HostVertices vertices;
    SDL_GPUTextureFormat color_format, depth_format;
    /* SDL's properties serve as hash tables, from fxport's ids to SDL's objects. */
    SDL_PropertiesID pipelines, samplers;
    /* What a sampler without a texture reads, by FxportTextureKind. */
    SDL_GPUTexture *blanks[3];
};

/* SDL's names for fxport's enums, in their order. */
static const SDL_GPUBlendFactor factors[] = {
    SDL_GPU_BLENDFACTOR_ZERO,
    SDL_GPU_BLENDFACTOR_ONE,
    SDL_GPU_BLENDFACTOR_SRC_COLOR,
    SDL_GPU_BLENDFACTOR_ONE_MINUS_SRC_COLOR,
    SDL_GPU_BLENDFACTOR_SRC_ALPHA,
    SDL_GPU_BLENDFACTOR_ONE_MINUS_SRC_ALPHA,
    SDL_GPU_BLENDFACTOR_DST_COLOR,
    SDL_GPU_BLENDFACTOR_ONE_MINUS_DST_COLOR,
    SDL_GPU_BLENDFACTOR_DST_ALPHA,
    SDL_GPU_BLENDFACTOR_ONE_MINUS_DST_ALPHA,
    SDL_GPU_BLENDFACTOR_SRC_ALPHA_SATURATE,
    SDL_GPU_BLENDFACTOR_CONSTANT_COLOR,
    SDL_GPU_BLENDFACTOR_ONE_MINUS_CONSTANT_COLOR,
};
static const SDL_GPUBlendOp operations[] = {
    SDL_GPU_BLENDOP_ADD, SDL_GPU_BLENDOP_SUBTRACT, SDL_GPU_BLENDOP_REVERSE_SUBTRACT,
    SDL_GPU_BLENDOP_MIN, SDL_GPU_BLENDOP_MAX,
};
static const SDL_GPUCompareOp comparisons[] = {
    SDL_GPU_COMPAREOP_NEVER,
    SDL_GPU_COMPAREOP_LESS,
    SDL_GPU_COMPAREOP_EQUAL,
    SDL_GPU_COMPAREOP_LESS_OR_EQUAL,
    SDL_GPU_COMPAREOP_GREATER,
    SDL_GPU_COMPAREOP_NOT_EQUAL,
    SDL_GPU_COMPAREOP_GREATER_OR_EQUAL,
    SDL_GPU_COMPAREOP_ALWAYS,
};
static const SDL_GPUStencilOp stencil_operations[] = {
    SDL_GPU_STENCILOP_KEEP,
    SDL_GPU_STENCILOP_ZERO,
    SDL_GPU_STENCILOP_REPLACE,
    SDL_GPU_STENCILOP_INVERT,
    SDL_GPU_STENCILOP_INCREMENT_AND_CLAMP,
    SDL_GPU_STENCILOP_DECREMENT_AND_CLAMP,
    SDL_GPU_STENCILOP_INCREMENT_AND_WRAP,
    SDL_GPU_STENCILOP_DECREMENT_AND_WRAP,
};
static const SDL_GPUCullMode culls[] = {SDL_GPU_CULLMODE_NONE, SDL_GPU_CULLMODE_FRONT, SDL_GPU_CULLMODE_BACK};
static const SDL_GPUFilter filters[] = {SDL_GPU_FILTER_NEAREST, SDL_GPU_FILTER_LINEAR};
static const SDL_GPUSamplerMipmapMode mipmap_modes[] = {
    SDL_GPU_SAMPLERMIPMAPMODE_NEAREST,
    SDL_GPU_SAMPLERMIPMAPMODE_LINEAR,
};
static const SDL_GPUSamplerAddressMode addresses[] = {
    SDL_GPU_SAMPLERADDRESSMODE_CLAMP_TO_EDGE,
    SDL_GPU_SAMPLERADDRESSMODE_REPEAT,
    SDL_GPU_SAMPLERADDRESSMODE_MIRRORED_REPEAT,
};
static const SDL_GPUTextureType types[] = {SDL_GPU_TEXTURETYPE_2D, SDL_GPU_TEXTURETYPE_CUBE, SDL_GPU_TEXTURETYPE_3D};

Host *host_new(SDL_GPUDevice *gpu, HostVertices vertices, SDL_GPUTextureFormat color_format,
               SDL_GPUTextureFormat depth_format) {
    Host *host = SDL_malloc(sizeof *host);
    if (!host) return NULL;
    *host = (Host){gpu, vertices, color_format, depth_format, SDL_CreateProperties(), SDL_CreateProperties(), {0}};
    for (int kind = 0; kind < 3; kind++) {
        host->blanks[kind] = host_texture(gpu, types[kind], 1, 1, (Uint8[]){0, 0, 0, 255});
        if (!host->blanks[kind]) {
            host_free(host);
            return NULL;
        }
    }
    return host;
}

void host_free(Host *host) {
    SDL_DestroyProperties(host->pipelines);
    SDL_DestroyProperties(host->samplers);
    for (int kind = 0; kind < 3; kind++) SDL_ReleaseGPUTexture(host->gpu, host->blanks[kind]);
    SDL_free(host);
}

static SDL_GPUShader *new_shader(SDL_GPUDevice *gpu, const FxportShader *shader, SDL_GPUShaderStage stage) {
    bool takes_spirv = SDL_GetGPUShaderFormats(gpu) & SDL_GPU_SHADERFORMAT_SPIRV;
    SDL_GPUShaderCreateInfo info = {
        .code = shader->code,
        .code_size = shader->size,
        .entrypoint = shader->entry_point,
        .format = takes_spirv ? SDL_GPU_SHADERFORMAT_SPIRV : SDL_GPU_SHADERFORMAT_MSL,
        .stage = stage,
        .num_samplers = shader->sampler_count,
        .num_uniform_buffers = shader->uniform_buffer_count,
    };
    return SDL_CreateGPUShader(gpu, &info);
}

static SDL_GPUStencilOpState stencil_face(FxportStencilFace face) {
    return (SDL_GPUStencilOpState){
        .fail_op = stencil_operations[face.fail_op],
        .pass_op = stencil_operations[face.pass_op],
        .depth_fail_op = stencil_operations[face.depth_fail_op],
        .compare_op = comparisons[face.compare],
    };
}

static SDL_GPUGraphicsPipeline *new_pipeline(const Host *host, const FxportDraw *draw) {
    const FxportProgram *program = draw->program;
    const FxportPipeline *state = draw->pipeline;
    if (program->attribute_count > MAX_ATTRIBUTES || state->fill == FXPORT_FILL_POINT) {
        SDL_SetError("SDL cannot draw %s: it has too many inputs, or fills with points", program->label);
        return NULL;
    }
    SDL_GPUVertexAttribute attributes[MAX_ATTRIBUTES];
    for (Uint32 location = 0; location < program->attribute_count; location++) {
        attributes[location] = host->vertices.elements[draw->elements[location]];
        attributes[location].location = location;
    }
    SDL_GPUVertexBufferDescription buffer = {.pitch = host->vertices.stride};
    SDL_GPUColorTargetDescription target = {
        .format = host->color_format,
        .blend_state = {
            .enable_blend = state->blend_enabled,
            .src_color_blendfactor = factors[state->color_blend.src_factor],
            .dst_color_blendfactor = factors[state->color_blend.dst_factor],
            .color_blend_op = operations[state->color_blend.operation],
            .src_alpha_blendfactor = factors[state->alpha_blend.src_factor],
            .dst_alpha_blendfactor = factors[state->alpha_blend.dst_factor],
            .alpha_blend_op = operations[state->alpha_blend.operation],
            .enable_color_write_mask = true,
            .color_write_mask = state->write_masks[0],
        },
    };
    bool has_depth = host->depth_format != SDL_GPU_TEXTUREFORMAT_INVALID;
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = new_shader(host->gpu, program->vertex, SDL_GPU_SHADERSTAGE_VERTEX),
        .fragment_shader = new_shader(host->gpu, program->fragment, SDL_GPU_SHADERSTAGE_FRAGMENT),
        .vertex_input_state = {&buffer, 1, attributes, (Uint32)program->attribute_count},
        .primitive_type = SDL_GPU_PRIMITIVETYPE_TRIANGLELIST,
        .rasterizer_state = {
            .fill_mode = state->fill == FXPORT_FILL_SOLID ? SDL_GPU_FILLMODE_FILL : SDL_GPU_FILLMODE_LINE,
            .cull_mode = culls[state->cull],
            .front_face = SDL_GPU_FRONTFACE_CLOCKWISE,
            .enable_depth_bias = state->depth_bias_slope_scale != 0,
            .depth_bias_slope_factor = state->depth_bias_slope_scale,
            .enable_depth_clip = true,
        },
        .depth_stencil_state = {
            .enable_depth_test = has_depth,
            .compare_op = comparisons[state->depth_compare],
            .enable_depth_write = state->depth_write,
            .enable_stencil_test = state->stencil_enabled,
            .front_stencil_state = stencil_face(state->stencil_front),
            .back_stencil_state = stencil_face(state->stencil_back),
            .compare_mask = state->stencil_read_mask,
            .write_mask = state->stencil_write_mask,
        },
        .target_info = {&target, 1, host->depth_format, has_depth, 0, 0, 0},
    };
    SDL_GPUGraphicsPipeline *pipeline = NULL;
    if (info.vertex_shader && info.fragment_shader) pipeline = SDL_CreateGPUGraphicsPipeline(host->gpu, &info);
    SDL_ReleaseGPUShader(host->gpu, info.vertex_shader);
    SDL_ReleaseGPUShader(host->gpu, info.fragment_shader);
    return pipeline;
}

static SDL_GPUSampler *new_sampler(SDL_GPUDevice *gpu, const FxportSampler *sampler) {
    SDL_GPUSamplerCreateInfo info = {
        .min_filter = filters[sampler->min_filter],
        .mag_filter = filters[sampler->mag_filter],
        .mipmap_mode = mipmap_modes[sampler->mipmap_filter],
        .address_mode_u = addresses[sampler->address_u],
        .address_mode_v = addresses[sampler->address_v],
        .address_mode_w = addresses[sampler->address_w],
        .min_lod = sampler->lod_min_clamp,
        .max_lod = sampler->lod_max_clamp,
        .enable_anisotropy = sampler->max_anisotropy > 1,
        .max_anisotropy = (float)sampler->max_anisotropy,
        .enable_compare = sampler->compares,
        .compare_op = SDL_GPU_COMPAREOP_LESS_OR_EQUAL,
    };
    return SDL_CreateGPUSampler(gpu, &info);
}

static void SDLCALL release_pipeline(void *gpu, void *pipeline) {
    SDL_ReleaseGPUGraphicsPipeline(gpu, pipeline);
}

static void SDLCALL release_sampler(void *gpu, void *sampler) {
    SDL_ReleaseGPUSampler(gpu, sampler);
}

static SDL_GPUGraphicsPipeline *find_pipeline(const Host *host, const FxportDraw *draw) {
    char key[17];
    SDL_GPUGraphicsPipeline *pipeline =
        SDL_GetPointerProperty(host->pipelines, SDL_ulltoa(draw->pipeline->id, key, 16), NULL);
    if (pipeline || !(pipeline = new_pipeline(host, draw))) return pipeline;
    bool is_kept = SDL_SetPointerPropertyWithCleanup(host->pipelines, key, pipeline, release_pipeline, host->gpu);
    return is_kept ? pipeline : NULL;
}

static SDL_GPUSampler *find_sampler(const Host *host, const FxportSampler *wanted) {
    char key[17];
    SDL_GPUSampler *sampler = SDL_GetPointerProperty(host->samplers, SDL_ulltoa(wanted->state_id, key, 16), NULL);
    if (sampler || !(sampler = new_sampler(host->gpu, wanted))) return sampler;
    bool is_kept = SDL_SetPointerPropertyWithCleanup(host->samplers, key, sampler, release_sampler, host->gpu);
    return is_kept ? sampler : NULL;
}

bool host_bind(Host *host, SDL_GPUCommandBuffer *commands, SDL_GPURenderPass *pass, const FxportDraw *draw) {
    SDL_GPUGraphicsPipeline *pipeline = find_pipeline(host, draw);
    if (!pipeline) return false;
    SDL_BindGPUGraphicsPipeline(pass, pipeline);

    for (size_t index = 0; index < draw->sampler_count; index++) {
        const FxportSampler *sampler = draw->samplers[index];
        SDL_GPUTextureSamplerBinding binding = {
            .texture = sampler->texture ? sampler->texture : host->blanks[sampler->kind],
            .sampler = find_sampler(host, sampler),
        };
        if (!binding.sampler) return false;
        if (sampler->in_vertex_stage) {
            SDL_BindGPUVertexSamplers(pass, sampler->texture_binding, &binding, 1);
        } else {
            SDL_BindGPUFragmentSamplers(pass, sampler->texture_binding, &binding, 1);
        }
    }
    if (draw->uniform_size > 0) {
        SDL_PushGPUVertexUniformData(commands, 0, draw->uniforms, (Uint32)draw->uniform_size);
        SDL_PushGPUFragmentUniformData(commands, 0, draw->uniforms, (Uint32)draw->uniform_size);
    }
    const float *constant = draw->blend_constant;
    SDL_SetGPUBlendConstants(pass, (SDL_FColor){constant[0], constant[1], constant[2], constant[3]});
    SDL_SetGPUStencilReference(pass, (Uint8)draw->stencil_reference);
    return true;
}

/* A copy of some bytes on their way to the GPU. */
typedef struct Upload {
    SDL_GPUTransferBuffer *bytes;
    SDL_GPUCommandBuffer *commands;
    SDL_GPUCopyPass *pass;
} Upload;

static bool begin_upload(SDL_GPUDevice *gpu, const void *bytes, Uint32 size, Upload *upload) {
    SDL_GPUTransferBufferCreateInfo info = {.usage = SDL_GPU_TRANSFERBUFFERUSAGE_UPLOAD, .size = size};
    if (!(upload->bytes = SDL_CreateGPUTransferBuffer(gpu, &info))) return false;
    void *mapped = SDL_MapGPUTransferBuffer(gpu, upload->bytes, false);
    if (!mapped || !(upload->commands = SDL_AcquireGPUCommandBuffer(gpu))) {
        SDL_ReleaseGPUTransferBuffer(gpu, upload->bytes);
        return false;
    }
    SDL_memcpy(mapped, bytes, size);
    SDL_UnmapGPUTransferBuffer(gpu, upload->bytes);
    upload->pass = SDL_BeginGPUCopyPass(upload->commands);
    return true;
}

static bool end_upload(SDL_GPUDevice *gpu, Upload upload) {
    SDL_EndGPUCopyPass(upload.pass);
    bool submitted = SDL_SubmitGPUCommandBuffer(upload.commands);
    SDL_ReleaseGPUTransferBuffer(gpu, upload.bytes);
    return submitted;
}

SDL_GPUTexture *host_texture(SDL_GPUDevice *gpu, SDL_GPUTextureType type, Uint32 width, Uint32 height,
                             const void *texels) {
    SDL_GPUTextureCreateInfo info = {
        .type = type,
        .format = SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM,
        .usage = SDL_GPU_TEXTUREUSAGE_SAMPLER,
        .width = width,
        .height = height,
        .layer_count_or_depth = type == SDL_GPU_TEXTURETYPE_CUBE ? 6 : 1,
        .num_levels = 1,
    };
    SDL_GPUTexture *texture = SDL_CreateGPUTexture(gpu, &info);
    Upload upload;
    if (texture && begin_upload(gpu, texels, 4 * width * height, &upload)) {
        SDL_GPUTextureTransferInfo source = {.transfer_buffer = upload.bytes};
        SDL_GPUTextureRegion region = {.texture = texture, .w = width, .h = height, .d = 1};
        for (; region.layer < info.layer_count_or_depth; region.layer++) {
            SDL_UploadToGPUTexture(upload.pass, &source, &region, false);
        }
        if (end_upload(gpu, upload)) return texture;
    }
    SDL_ReleaseGPUTexture(gpu, texture);
    return NULL;
}

SDL_GPUBuffer *host_buffer(SDL_GPUDevice *gpu, const void *bytes, Uint32 size) {
    SDL_GPUBufferCreateInfo info = {.usage = SDL_GPU_BUFFERUSAGE_VERTEX, .size = size};
    SDL_GPUBuffer *buffer = SDL_CreateGPUBuffer(gpu, &info);
    Upload upload;
    if (buffer && begin_upload(gpu, bytes, size, &upload)) {
        SDL_GPUTransferBufferLocation source = {.transfer_buffer = upload.bytes};
        SDL_UploadToGPUBuffer(upload.pass, &source, &(SDL_GPUBufferRegion){buffer, 0, size}, false);
        if (end_upload(gpu, upload)) return buffer;
    }
    SDL_ReleaseGPUBuffer(gpu, buffer);
    return NULL;
}

bool host_read(SDL_GPUDevice *gpu, SDL_GPUCommandBuffer *commands, SDL_GPUTexture *texture, Uint32 width,
               Uint32 height, void *texels) {
    SDL_GPUTransferBufferCreateInfo info = {.usage = SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD, .size = 4 * width * height};
    SDL_GPUTextureTransferInfo destination = {.transfer_buffer = SDL_CreateGPUTransferBuffer(gpu, &info)};
    if (!destination.transfer_buffer) return false;
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    SDL_GPUTextureRegion region = {.texture = texture, .w = width, .h = height, .d = 1};
    SDL_DownloadFromGPUTexture(pass, &region, &destination);
    SDL_EndGPUCopyPass(pass);
    bool is_done = SDL_SubmitGPUCommandBuffer(commands) && SDL_WaitForGPUIdle(gpu);
    const void *mapped = is_done ? SDL_MapGPUTransferBuffer(gpu, destination.transfer_buffer, false) : NULL;
    if (mapped) {
        SDL_memcpy(texels, mapped, info.size);
        SDL_UnmapGPUTransferBuffer(gpu, destination.transfer_buffer);
    }
    SDL_ReleaseGPUTransferBuffer(gpu, destination.transfer_buffer);
    return mapped != NULL;
}
