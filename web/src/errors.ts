// What the package throws, besides a plain `Error` for a wrong name or value.

/** An error or a warning, as `fxport check --message-format json` prints it. */
export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  /** The first is the place at fault. A compiled binary has no places. */
  labels: Label[];
  notes: string[];
  help: string | null;
  /** All of the above as the command line shows it, with the source lines. */
  rendered: string;
}

/** A stretch of source text. Lines and columns count from 1, columns in characters. */
export interface Label {
  file: string;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  text: string;
}

/** The compiler rejected an effect, or one of its passes. */
export class CompileError extends Error {
  override readonly name = "CompileError";

  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map(({ rendered }) => rendered).join("\n\n"));
  }
}

/** There is no GPU to draw with, or it refused or lost our work. */
export class GpuError extends Error {
  override readonly name = "GpuError";
}

/** @internal A diagnostic that has no place. */
export function placeless(severity: Diagnostic["severity"], message: string): Diagnostic {
  return { severity, message, labels: [], notes: [], help: null, rendered: `${severity}: ${message}` };
}

/** @internal */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** @internal Runs WebAssembly that may reject an effect, which it does by throwing JSON text. */
export function compiling<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (typeof error === "string") throw new CompileError(JSON.parse(error));
    // Firefox has a name of its own for a full stack.
    if (error instanceof RangeError || (error instanceof Error && error.name === "InternalError")) {
      throw new CompileError([placeless("error", "the effect nests too deeply for this JavaScript engine")]);
    }
    throw error;
  }
}

/**
 * @internal Runs `work` at once, and fails with the first error that the device reports for it.
 * The scopes are closed before anything else runs, so the host's own errors stay the host's.
 */
export async function catchingGpuErrors<T>(device: GPUDevice, work: () => T): Promise<T> {
  const filters = ["validation", "internal", "out-of-memory"] as const;
  for (const filter of filters) device.pushErrorScope(filter);
  let result, answers;
  try {
    result = work();
  } finally {
    answers = Promise.all(filters.map(() => device.popErrorScope()));
  }
  const error = (await answers).find(Boolean);
  if (error) throw new GpuError(error.message, { cause: error });
  return result;
}
