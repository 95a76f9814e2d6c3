/** The tracks of a case, newest first. */

import { PagedList } from "../shared/paged-list.js";
import "../shared/shortcuts.js";
import { find } from "../shared/dom.js";
import { showTracks } from "./list.js";

/** @import { TrackSummary } from "#api" */

/** @param {TrackSummary[]} tracks */
function showPage(tracks) {
  find("#no-tracks").hidden = tracks.length > 0;
  return showTracks(find("#tracks"), tracks);
}

new PagedList("tracks/", showPage, { case: document.body.dataset.case }).refresh();
