/* Turns fxport's draws into objects and commands of SDL3's GPU API. Copy this and host.c into your program. */

#ifndef HOST_H
#define HOST_H

#include <SDL3/SDL.h>
#include <fxport.h>

/* One vertex buffer of triangles. `elements` has the format and offset of each element of the device's layout. */
typedef struct HostVertices {
    Uint32 stride;
    const SDL_GPUVertexAttribute *elements;
} HostVertices;

/* The pipelines and samplers for one kind of vertex and one set of target formats. */
typedef struct Host Host;

/* `depth_format` is SDL_GPU_TEXTUREFORMAT_INVALID if there is no depth buffer. The elements must outlive the host. */
Host *host_new(SDL_GPUDevice *gpu, HostVertices vertices, SDL_GPUTextureFormat color_format,
               SDL_GPUTextureFormat depth_format);

void host_free(Host *host);

/* Binds all that a draw needs but its vertices and indices. If it fails, SDL_GetError() says why. */
bool host_bind(Host *host, SDL_GPUCommandBuffer *commands, SDL_GPURenderPass *pass, const FxportDraw *draw);

/* Makes a texture of RGBA bytes, every layer of which has these texels. */
SDL_GPUTexture *host_texture(SDL_GPUDevice *gpu, SDL_GPUTextureType type, Uint32 width, Uint32 height,
                             const void *texels);

/* Makes a vertex buffer. */
SDL_GPUBuffer *host_buffer(SDL_GPUDevice *gpu, const void *bytes, Uint32 size);

/* Submits the commands, and then copies a 2D texture of RGBA bytes to `texels`. */
bool host_read(SDL_GPUDevice *gpu, SDL_GPUCommandBuffer *commands, SDL_GPUTexture *texture, Uint32 width,
               Uint32 height, void *texels);

#endif
