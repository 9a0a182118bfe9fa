/* Draws the two passes of glow.fx with SDL3's GPU API, without a window, and checks the picture.
 *
 * Usage: program glow.fx [picture.bmp] */

#include <stdio.h>
#include <stdlib.h>

#include "host.h"

#define SIDE 64
#define FORMAT SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM

static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

#define SDL(call) ((call) ? (void)0 : fail(SDL_GetError()))
#define FX(call) ((call) == FXPORT_STATUS_OK ? (void)0 : fail(fxport_last_error()))

/* Two clockwise triangles: x, y, u and v. */
static const float quad[6][4] = {
    {-1, 1, 0, 0}, {1, 1, 1, 0}, {-1, -1, 0, 1}, {-1, -1, 0, 1}, {1, 1, 1, 0}, {1, -1, 1, 1},
};
static const char layout[] = "float2 POSITION, float2 TEXCOORD0";
static const SDL_GPUVertexAttribute elements[] = {
    {.format = SDL_GPU_VERTEXELEMENTFORMAT_FLOAT2, .offset = 0},
    {.format = SDL_GPU_VERTEXELEMENTFORMAT_FLOAT2, .offset = 8},
};

/* Red and green above, blue and grey below. */
static const Uint8 corners[] = {200, 0, 0, 255, 0, 200, 0, 255, 0, 0, 200, 255, 100, 100, 100, 255};
static const Uint8 half[] = {128, 0, 0, 255};

static void set_parameters(FxportEffect *effect, SDL_GPUTexture *picture, SDL_GPUTexture *sizes) {
    /* The picture takes three quarters of each side. */
    const float world[16] = {0.75f, 0, 0, 0, 0, 0.75f, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    FX(fxport_effect_set_technique(effect, "Glowing"));
    FX(fxport_effect_set_standard(effect, world, NULL, NULL, 0, 0, SIDE, SIDE));
    FX(fxport_effect_set_floats(effect, "Tint", (float[]){1, 0.5f, 1, 1}, 4));
    FX(fxport_effect_set_floats(effect, "Glow", (float[]){0.2f, 0.4f, 0}, 3));
    FX(fxport_effect_set_texture(effect, "Picture", picture, FXPORT_TEXTURE_KIND_FLAT, FXPORT_TEXTURE_FORMAT_COLOR));
    FX(fxport_effect_set_texture(effect, "Sizes", sizes, FXPORT_TEXTURE_KIND_FLAT, FXPORT_TEXTURE_FORMAT_COLOR));
}

static void draw_passes(FxportDevice *device, FxportEffect *effect, Host *host, SDL_GPUCommandBuffer *commands,
                        SDL_GPUTexture *target, SDL_GPUBuffer *vertices) {
    SDL_GPUColorTargetInfo color = {.texture = target, .clear_color = {0, 0, 0, 1}, .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, &color, 1, NULL);
    SDL_BindGPUVertexBuffers(pass, 0, &(SDL_GPUBufferBinding){vertices, 0}, 1);
    FX(fxport_device_set_viewport(device, 0, 0, SIDE, SIDE));
    FX(fxport_device_set_targets(device, 1, 0, false));
    FX(fxport_device_set_vertex_layout(device, layout));
    for (size_t index = 0; index < fxport_effect_pass_count(effect); index++) {
        FX(fxport_device_apply(device, effect, index));
        const FxportDraw *draw = fxport_device_prepare_draw(device);
        if (!draw) fail(fxport_last_error());
        SDL(host_bind(host, commands, pass, draw));
        SDL_DrawGPUPrimitives(pass, 6, 1, 0, 0);
    }
    SDL_EndGPURenderPass(pass);
}

static void check(Uint8 pixels[SIDE][SIDE][4]) {
    static const struct {
        int x, y, color[3];
    } expected[] = {
        {4, 4, {0, 0, 0}},      {12, 12, {200, 0, 0}},    {52, 12, {0, 100, 0}},
        {12, 52, {0, 0, 200}},  {52, 52, {100, 50, 100}}, {28, 28, {251, 102, 0}},
        {36, 36, {151, 152, 100}},
    };
    for (size_t index = 0; index < SDL_arraysize(expected); index++) {
        int x = expected[index].x, y = expected[index].y;
        for (int channel = 0; channel < 3; channel++) {
            if (abs(pixels[y][x][channel] - expected[index].color[channel]) > 1) {
                fprintf(stderr, "channel %d at (%d, %d) is %d\n", channel, x, y, pixels[y][x][channel]);
                fail("the picture is wrong");
            }
        }
    }
}

int main(int count, char **arguments) {
    if (count < 2) fail("usage: program glow.fx [picture.bmp]");
    SDL(SDL_Init(SDL_INIT_VIDEO));
    SDL_GPUDevice *gpu = SDL_CreateGPUDevice(SDL_GPU_SHADERFORMAT_SPIRV | SDL_GPU_SHADERFORMAT_MSL, true, NULL);
    SDL(gpu);
    SDL_GPUTextureCreateInfo info = {
        .format = FORMAT,
        .usage = SDL_GPU_TEXTUREUSAGE_COLOR_TARGET,
        .width = SIDE,
        .height = SIDE,
        .layer_count_or_depth = 1,
        .num_levels = 1,
    };
    SDL_GPUTexture *target = SDL_CreateGPUTexture(gpu, &info);
    SDL_GPUTexture *picture = host_texture(gpu, SDL_GPU_TEXTURETYPE_2D, 2, 2, corners);
    SDL_GPUTexture *sizes = host_texture(gpu, SDL_GPU_TEXTURETYPE_2D, 1, 1, half);
    SDL_GPUBuffer *vertices = host_buffer(gpu, quad, sizeof quad);
    Host *host = host_new(gpu, (HostVertices){sizeof quad[0], elements}, FORMAT, SDL_GPU_TEXTUREFORMAT_INVALID);
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(gpu);
    SDL(target && picture && sizes && vertices && host && commands);

    bool takes_spirv = SDL_GetGPUShaderFormats(gpu) & SDL_GPU_SHADERFORMAT_SPIRV;
    FxportDevice *device = fxport_device_new(takes_spirv ? "spirv" : "msl", "sdl3");
    FxportEffect *effect;
    FX(fxport_effect_load(arguments[1], NULL, &effect));
    set_parameters(effect, picture, sizes);
    draw_passes(device, effect, host, commands, target, vertices);

    static Uint8 pixels[SIDE][SIDE][4];
    SDL(host_read(gpu, commands, target, SIDE, SIDE, pixels));
    if (count > 2) {
        SDL_Surface *surface = SDL_CreateSurfaceFrom(SIDE, SIDE, SDL_PIXELFORMAT_RGBA32, pixels, 4 * SIDE);
        SDL(SDL_SaveBMP(surface, arguments[2]));
        SDL_DestroySurface(surface);
    }
    check(pixels);
    puts("the picture is right");

    fxport_effect_free(effect);
    fxport_device_free(device);
    host_free(host);
    SDL_ReleaseGPUBuffer(gpu, vertices);
    SDL_ReleaseGPUTexture(gpu, sizes);
    SDL_ReleaseGPUTexture(gpu, picture);
    SDL_ReleaseGPUTexture(gpu, target);
    SDL_DestroyGPUDevice(gpu);
    SDL_Quit();
    return 0;
}
