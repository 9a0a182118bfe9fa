// Ties the panes together: each change to the files compiles the effect again.

import { type CompiledEffect, CompileError, type Content, type Diagnostic, Effect, targets } from "fxport";
import { find, messageOf, offer } from "./dom.ts";
import { download } from "./download.ts";
import { createPortView, Editor } from "./editor.ts";
import { GALLERY } from "./gallery.ts";
import { onFiles } from "./opening.ts";
import { Preview, type Setup } from "./preview.ts";
import { Project } from "./project.ts";

/** In milliseconds. A pause in typing is longer. */
const TYPING_DELAY = 250;

const [galleryMenu, effectMenu, targetMenu] = ["#gallery", "#effect", "#target"].map(find<HTMLSelectElement>);
const downloadButton = find<HTMLButtonElement>("#download");

let project = new Project(new Map());
/** Absent while the files do not compile. */
let compiled: CompiledEffect | undefined;
let isEdited = false;
let builds = 0;
let timer: ReturnType<typeof setTimeout> | undefined;

const [preview, showPort] = [new Preview(), createPortView()];
const editor = new Editor(project, () => {
  isEdited = downloadButton.disabled = true;
  builds++;
  clearTimeout(timer);
  timer = setTimeout(build, TYPING_DELAY);
});

async function build(): Promise<void> {
  const [own, path] = [++builds, project.main];
  const read = (path: string) => project.read(path);
  try {
    const effect = await Effect.compile(read(path) ?? "", { path, read });
    if (own !== builds) return;
    void preview.show(effect, project);
    compiled = effect.compiled;
    editor.report(compiled.dependencies, [...effect.warnings, ...port(compiled)]);
  } catch (error) {
    if (own !== builds) return;
    compiled = undefined;
    preview.reject();
    editor.report(undefined, diagnosticsOf(error));
  }
  find("#stale").hidden = Boolean(compiled) || find("#port .cm-content").textContent === "";
  downloadButton.disabled = !compiled;
}

/** Shows the port, and gives what there is to say of it. The other targets may work even if it fails. */
function port(effect: CompiledEffect): Diagnostic[] {
  try {
    const { wgsl, warnings } = effect.port();
    showPort(wgsl);
    return warnings;
  } catch (error) {
    showPort("");
    return diagnosticsOf(error);
  }
}

function diagnosticsOf(error: unknown): Diagnostic[] {
  if (error instanceof CompileError) return error.diagnostics;
  const message = messageOf(error);
  return [{ severity: "error", message, labels: [], notes: [], help: null, rendered: message }];
}

function report(error: unknown): void {
  editor.report(undefined, diagnosticsOf(error));
}

/** Starts on another effect. */
function start(setup: Setup = {}): void {
  preview.reset(setup);
  showPort("");
  refresh([]);
}

function refresh(changed: Iterable<string>): void {
  offer(effectMenu, project.effects, project.main);
  find("#effect-row").hidden = effectMenu.length < 2;
  editor.open(project, changed);
  void build();
}

/** `entry` is the gallery's name for the files, if they are its own. */
function replaceProject(files: Map<string, Content>, entry = ""): void {
  if (!isEdited || confirm("Discard your edits?")) {
    [project, isEdited, galleryMenu.dataset.shown] = [new Project(files), false, entry];
    start(GALLERY[entry]);
  }
  galleryMenu.value = galleryMenu.dataset.shown!;
}

function openGallery(entry: string): void {
  replaceProject(new Map([[`${entry}.fx`, GALLERY[entry].source]]), entry);
}

/** A new effect starts a new project. Anything else joins the one that is open, as does a missing include. */
function openFiles(files: Map<string, Content>): void {
  if (Project.holdsEffect(files, Boolean(compiled))) return replaceProject(files);
  project.add(files);
  refresh(files.keys());
}

onFiles(openFiles, report);
galleryMenu.append(...Object.keys(GALLERY).map((entry) => new Option(entry)));
galleryMenu.onchange = () => openGallery(galleryMenu.value);
effectMenu.onchange = () => {
  project.main = effectMenu.value;
  start();
};
downloadButton.onclick = () => {
  try {
    download(compiled!, targetMenu.value);
  } catch (error) {
    report(error);
  }
};
addEventListener("beforeunload", (event) => isEdited && event.preventDefault());
openGallery(Object.keys(GALLERY)[0]);
targets().then(
  (names) => targetMenu.append(...names.map((name) => new Option(`converted to ${name}`, name))),
  report,
);
