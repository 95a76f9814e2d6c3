/** The tracks of a case, newest first. */

import { find } from "../shared/dom.js";
import { PagedList } from "../shared/paged-list.js";
import "../shared/shortcuts.js";
import { showTracks } from "./list.js";

/** @param {import("../shared/types.js").Track[]} tracks */
function showPage(tracks) {
  find("#no-tracks").hidden = tracks.length > 0;
  return showTracks(find("#tracks"), tracks);
}

new PagedList("tracks/", showPage, { case: document.body.dataset.case }).refresh();
