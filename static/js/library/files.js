/** Listing the files that were picked or dropped, each with its path from what was chosen. */

/** @typedef {{path: string, file: ?File}} Found The file is null if it could not be opened. */

/**
 * @param {File[]} files
 * @returns {Found[]}
 */
export function pickedFiles(files) {
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/**
 * Call this during the drop event, after which the browser withdraws the items.
 * @param {DataTransfer} transfer
 * @returns {Promise<Found[]>}
 */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    // What is dragged from another program, and not from a disk, has no entry.
    return entry ? walk(entry) : pickedFiles([/** @type {File} */ (item.getAsFile())]);
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Found[]>}
 */
async function walk(entry) {
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) {
      const found = /** @type {FileSystemFileEntry} */ (entry);
      return [{ path, file: await new Promise(found.file.bind(found)) }];
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @type {() => Promise<FileSystemEntry[]>} */
    const nextBatch = () => new Promise(reader.readEntries.bind(reader));
    const children = [];
    // A reader gives a large folder a batch at a time, and ends with an empty one.
    for (let batch = await nextBatch(); batch.length; batch = await nextBatch()) {
      children.push(...batch);
    }
    return (await Promise.all(children.map(walk))).flat();
  } catch {
    return [{ path, file: null }];
  }
}

/** @param {File[]} files */
export function totalSize(files) {
  return files.reduce((sum, file) => sum + file.size, 0);
}
