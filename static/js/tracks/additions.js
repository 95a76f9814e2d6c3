/** The list of what members have added to a track, and taking any of it back. */

import { send } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { span } from "../shared/format.js";
import { creditOf } from "./wording.js";

/**
 * @param {import("./saving.js").TrackSaver} saver
 * @param {import("../viewer/player.js").Player} player
 */
export function showAdditions(saver, player) {
  const newestFirst = saver.track.additions.toReversed();
  showList(find("#additions"), newestFirst, "#addition", (row, addition) => {
    const { seek, credit, when, remove } = slotsOf(row);
    say(credit, (credit.title = creditOf(addition)));
    say(when, addition.is_cut_off ? "cut off" : span([addition.start, addition.end]));
    say(remove, addition.is_yours ? "Undo" : "Overrule");
    seek.onclick = () => player.show(addition.first_frame);
    remove.onclick = ({ detail: clicks }) =>
      clicks < 2 && saver.save(() => send("DELETE", `${saver.path}additions/${addition.id}/`));
  });
}
