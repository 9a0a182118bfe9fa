// Takes files from the file picker, and files and folders that are dropped on the page.

import { find } from "./dom.ts";

export function onFiles(
  open: (files: Map<string, Uint8Array>) => void,
  fail: (error: unknown) => void,
): void {
  const read = async (files: [string, File][]) => {
    const entries = files.map(
      async ([path, file]) => [path, new Uint8Array(await file.arrayBuffer())] as const,
    );
    if (files.length > 0) open(new Map(await Promise.all(entries)));
  };
  const picker = find<HTMLInputElement>("#picker");
  find("#open").onclick = () => picker.click();
  picker.onchange = () => {
    read(Array.from(picker.files ?? [], (file) => [file.name, file])).catch(fail);
    picker.value = "";
  };

  const hover = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return false;
    event.preventDefault();
    // The editor would paste a dropped file's text.
    event.stopPropagation();
    document.body.classList.toggle("dropping", event.type === "dragover");
    return true;
  };
  const drop = (event: DragEvent) => {
    if (!hover(event)) return;
    const found = Array.from(event.dataTransfer!.items, (item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesIn(entry) : file ? [[file.name, file] as [string, File]] : [];
    });
    Promise.all(found)
      .then((lists) => read(lists.flat()))
      .catch(fail);
  };
  addEventListener("dragover", hover, { capture: true });
  addEventListener("dragleave", hover, { capture: true });
  addEventListener("drop", drop, { capture: true });
}

async function filesIn(entry: FileSystemEntry): Promise<[string, File][]> {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [[entry.fullPath.slice(1), file]];
  }
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), [] as [string, File][]];
  // A folder gives its entries a hundred at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}
