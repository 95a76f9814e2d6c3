/** The video page's button that starts a zone on the frame in view, from its box if it has one. */

import { workbench } from "../query/video-page.js";
import { ROOT } from "../shared/api.js";
import { find } from "../shared/dom.js";

find("#draw-zone").addEventListener("click", () => {
  const { video, frame, box } = /** @type {Record<string, string>} */ (workbench.query);
  // While it plays, no frame is held.
  const place = new URLSearchParams({
    ...(video && { frame }),
    ...(workbench.editor.box && { box }),
  });
  location.assign(`${video ? `${ROOT}videos/${video}/` : ""}zones/new/?${place}`);
});
