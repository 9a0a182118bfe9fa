// Where an effect's includes and textures come from.

/** A file's text or bytes. */
export type Content = string | Uint8Array;

/**
 * Gives the file at a path, or `undefined` if there is none. The path is a searched folder joined with a name in the
 * effect. An effect may name any path at all, so give out only what it is meant to see.
 */
export type Reader = (path: string) => Content | undefined | Promise<Content | undefined>;

/** Reads from files in memory. As on Windows, letter case and the kind of slash do not matter. */
export function readFrom(files: Record<string, Content>): Reader {
  const byKey = new Map(Object.entries(files).map(([path, content]) => [pathKey(path), content]));
  return (path) => byKey.get(pathKey(path));
}

/** Equal for paths that name the same file on Windows. */
export function pathKey(path: string): string {
  const parts: string[] = [];
  for (const part of path.toLowerCase().split(/[/\\]/)) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/** @internal Reads from the server that an effect came from, and from no other. */
export function readBeside(effect: URL): Reader {
  return async (path) => {
    const url = URL.parse(path.split("/").map(encodeURIComponent).join("/"), effect);
    if (url?.origin !== effect.origin) return undefined;
    const response = await fetch(url);
    return response.status === 404 || isPage(response) ? undefined : bytesOf(response, url);
  };
}

/** @internal */
export async function download(url: URL): Promise<Uint8Array> {
  const response = await fetch(url).catch((cause) => {
    throw new Error(`cannot load ${url}: ${cause.message}`, { cause });
  });
  return bytesOf(response, url);
}

async function bytesOf(response: Response, url: URL): Promise<Uint8Array> {
  if (!response.ok) throw new Error(`cannot load ${url}: the server answered ${response.status}`);
  if (isPage(response)) throw new Error(`cannot load ${url}: the server answered with a web page`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Many servers answer for a missing file with their front page. */
function isPage({ ok, headers }: Response): boolean {
  return ok && (headers.get("content-type") ?? "").startsWith("text/html");
}

/** @internal Resolves an address as `fetch` does. */
export function addressOf(url: string | URL): URL {
  return new URL(url, globalThis.document?.baseURI ?? globalThis.location?.href);
}

/** @internal */
export function fileName(url: URL): string {
  const name = url.pathname.slice(url.pathname.lastIndexOf("/") + 1);
  return name.replace(/(%[\da-f]{2})+/gi, (escapes) => new URLSearchParams(`=${escapes}`).get("") ?? "");
}

/** @internal */
export function toBytes(content: Content): Uint8Array {
  return typeof content === "string" ? new TextEncoder().encode(content) : content;
}
