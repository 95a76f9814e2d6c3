/**
 * The query page of a chosen, dropped or pasted picture. The browser never decodes the file:
 * it may not know the format, or may turn it another way than the search will.
 */

import { fetchPicture } from "../shared/api.js";
import { find, say } from "../shared/dom.js";
import { acceptDrops, acceptPicks } from "../shared/drop-zone.js";
import { Workbench } from "./workbench.js";

const workbench = new Workbench({ needsBox: false });
let latestLoad = 0;

/**
 * @param {string} name
 * @param {Promise<ImageBitmap>} decoding
 * @param {import("./workbench.js").Source} source
 */
async function load(name, decoding, source) {
  const thisLoad = ++latestLoad;
  const { viewport } = workbench;
  find("#no-picture").hidden = viewport.content.hidden = true;
  viewport.tell("Reading the picture…", { busy: true });
  workbench.editor.set(null);
  workbench.withhold("Choose a picture to search.");
  say(find("#source-name"), name);
  say(find("#source-facts"), "The picture is not added to the library.");
  try {
    const picture = await decoding;
    if (thisLoad !== latestLoad) return;
    say(find("#source-facts"), `${picture.width} × ${picture.height} · Not added to the library`);
    workbench.show(picture, source);
    // Enter should now search, and not open the picker again.
    find("#choose-picture").blur();
  } catch (error) {
    if (thisLoad === latestLoad) viewport.tell(/** @type {Error} */ (error).message);
  }
}

/** @param {File | undefined} file */
function loadFile(file) {
  if (file) load(file.name, fetchPicture("pictures/decode/", { image: file }), { image: file });
}

find("#choose-picture").addEventListener("click", () => find("input#picture-file").click());
acceptPicks(find("input#picture-file"), ([file]) => loadFile(file));
acceptDrops(({ files }) => loadFile(files[0]));
document.addEventListener("paste", (event) => loadFile(event.clipboardData?.files[0]));
workbench.withhold("Choose a picture to search.");

const earlier = await workbench.resumeSearch();
if (earlier?.query.image) {
  const decoding = fetchPicture(earlier.query.image);
  await load("The picture of an earlier search", decoding, { search: earlier.id });
  workbench.editor.set(earlier.query.box);
}
