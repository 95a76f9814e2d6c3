/** The video page's button for "When did this change?". */

import { workbench } from "../query/video-page.js";
import { ROOT } from "../shared/api.js";
import { find } from "../shared/dom.js";

find("#ask-changes").addEventListener("click", () => {
  const { video, frame, box } = /** @type {Record<string, string>} */ (workbench.query);
  location.assign(`${ROOT}videos/${video}/changes/?frame=${frame}&box=${box}`);
});
