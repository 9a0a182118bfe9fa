// The source pane: a tab for each file, the code editor, and the list of problems.

import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { basicSetup, EditorView } from "codemirror";
import type { Diagnostic, Label } from "fxport";
import { create, find } from "./dom.ts";
import { hlsl, wgsl } from "./languages.ts";
import type { Project } from "./project.ts";

const LOOK = [basicSetup, oneDark, EditorView.lineWrapping];

export class Editor {
  #view = new EditorView({ parent: find("#editor") });
  /** Each file keeps its cursor and its history while another is shown. */
  #states = new Map<string, EditorState>();
  #shown = "";
  #tabs: string[] = [];
  #diagnostics: Diagnostic[] = [];

  constructor(
    private project: Project,
    private readonly onEdit: () => void,
  ) {}

  /** Forgets what it knew of the files at `changed`, and shows the main effect. */
  open(project: Project, changed: Iterable<string>): void {
    if (project !== this.project) [this.#tabs, this.#diagnostics, this.#states] = [[], [], new Map()];
    for (const path of changed) this.#states.delete(project.locate(path) ?? path);
    this.project = project;
    this.#show(project.main);
  }

  /** Marks the problems, and gives each of these files a tab. Without a list, the tabs stay. */
  report(paths: string[] | undefined, diagnostics: Diagnostic[]): void {
    const blamed = diagnostics.flatMap(({ labels }) => labels.map(({ file }) => file));
    this.#tabs = [
      ...new Set([...(paths ?? this.#tabs), ...blamed].flatMap((path) => this.project.locate(path) ?? [])),
    ];
    this.#diagnostics = diagnostics;
    find("#problems").replaceChildren(...diagnostics.map((diagnostic) => this.#listed(diagnostic)));
    this.#decorate();
  }

  #show(path: string): void {
    this.#shown = path;
    this.#view.setState(this.#states.get(path) ?? this.#newState(path));
    this.#decorate();
  }

  #newState(path: string): EditorState {
    const isBinary = this.project.isBinary(path);
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      this.#states.set(path, state);
      if (!docChanged) return;
      this.project.files.set(path, state.doc.toString());
      this.onEdit();
    });
    return EditorState.create({
      doc: isBinary ? "// This is a compiled effect, which has no source to edit." : this.project.text(path),
      extensions: [LOOK, hlsl, lintGutter(), listener, EditorState.readOnly.of(isBinary)],
    });
  }

  #decorate(): void {
    const tab = (path: string) => {
      const properties = {
        title: path,
        ariaCurrent: `${path === this.#shown}`,
        onclick: () => this.#show(path),
      };
      return create("button", properties, path.split("/").at(-1)!);
    };
    find("#files").replaceChildren(...[...new Set([this.project.main, ...this.#tabs, this.#shown])].map(tab));
    const { state } = this.#view;
    const marks = this.#diagnostics.flatMap(({ severity, labels, ...rest }) => {
      const place = labels.find(({ file }) => this.project.locate(file) === this.#shown);
      return place ? [{ ...range(state.doc, place), severity, message: wording(rest, place) }] : [];
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  #listed(diagnostic: Diagnostic): HTMLElement {
    const place = diagnostic.labels.at(0);
    const go = () => {
      const path = place && this.project.locate(place.file);
      if (!path) return;
      this.#show(path);
      this.#view.dispatch({
        selection: { anchor: range(this.#view.state.doc, place).from },
        scrollIntoView: true,
      });
      this.#view.focus();
    };
    const where = place ? `${place.file}:${place.line}:${place.column}: ` : "";
    const text = `${where}${diagnostic.severity}: ${wording(diagnostic, place)}`;
    return create("li", {}, create("button", { className: diagnostic.severity, onclick: go }, text));
  }
}

function wording({ message, help }: Pick<Diagnostic, "message" | "help">, place?: Label): string {
  return [message, place?.text, help].filter(Boolean).join("\n  ");
}

/** The compiler counts characters, and the editor UTF-16 units. `#line` can name a line that is not there. */
function range(text: Text, { line, column, end_line, end_column }: Label) {
  const offset = (number: number, column: number) => {
    const line = text.line(Math.min(Math.max(number, 1), text.lines));
    return (
      line.from +
      Array.from(line.text)
        .slice(0, column - 1)
        .join("").length
    );
  };
  const from = offset(line, column);
  return { from, to: Math.max(from, offset(end_line, end_column)) };
}

/** The pane of WGSL. It keeps its place when its text changes. */
export function createPortView(): (code: string) => void {
  const extensions = [LOOK, wgsl, EditorState.readOnly.of(true)];
  const view = new EditorView({ parent: find("#port"), extensions });
  return (insert) => {
    const old = view.state.doc.toString();
    let [from, kept] = [0, 0];
    const most = Math.min(old.length, insert.length);
    while (from < most && old[from] === insert[from]) from++;
    while (from + kept < most && old.at(-1 - kept) === insert.at(-1 - kept)) kept++;
    view.dispatch({
      changes: { from, to: old.length - kept, insert: insert.slice(from, insert.length - kept) },
    });
  };
}
