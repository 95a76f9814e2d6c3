/** Everything that the video page adds to the plain player. */

import { find } from "../shared/dom.js";
import { bindKeys } from "../shared/shortcuts.js";
import { ActivityBar } from "./activity.js";
import { Bookmarks } from "./bookmarks.js";
import { Cameras } from "./cameras.js";
import { connectGoTo } from "./go-to.js";
import { connectLevels } from "./levels.js";
import { Saving } from "./saving.js";
import { connectSpeed } from "./speed.js";

/**
 * @param {import("./camera-player.js").CameraPlayer} main
 * @param {string[]} cameraNames Those to show beside it.
 * @returns {{cameras: Cameras, refresh: () => void}} Refreshing shows what has changed meanwhile.
 */
export function connectPlayer(main, cameraNames) {
  const [cameras, bookmarks] = [new Cameras(main, cameraNames), new Bookmarks(main)];
  const activity = main.video.kind === "video" ? new ActivityBar(main) : null;
  new Saving(main);
  connectLevels();
  if (main.video.kind === "video") {
    connectSpeed(main);
    connectGoTo(main);
    find("#previous-file").addEventListener("click", () => main.goToFile(-1));
    find("#next-file").addEventListener("click", () => main.goToFile(1));
  }
  bindKeys(find("#transport"), {
    home: () => main.player.seek(0),
    end: () => main.player.seek(main.player.lastFrame),
  });
  const refresh = () => {
    bookmarks.refresh();
    activity?.refresh();
  };
  return { cameras, refresh };
}
