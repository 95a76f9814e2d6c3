/** Going to a clock time, or to a position in a video that has none. */

import { find, say, slotsOf } from "../shared/dom.js";
import { position } from "../shared/format.js";
import { MomentField } from "../shared/moment.js";
import { readPosition } from "./positions.js";

/** @param {import("./camera-player.js").CameraPlayer} main */
export function connectGoTo(main) {
  const dialog = find("dialog#go-to-dialog");
  const slots = slotsOf(dialog, { clock: "fieldset", undated: "fieldset", position: "input" });
  const field = new MomentField(dialog, "go-to", { needsTime: true });
  field.require();
  slots.cancel.addEventListener("click", () => dialog.close());
  find("#go-to").addEventListener("click", () => {
    main.pause();
    const { moment } = main;
    slots.clock.hidden = slots.clock.disabled = moment === null;
    slots.undated.hidden = slots.undated.disabled = moment !== null;
    field.write(moment);
    slots.position.value = position(main.player.time);
    say(slots.error, "");
    dialog.showModal();
    const input = moment === null ? slots.position : field.time;
    input.focus();
    input.select();
  });
  find("form", dialog).addEventListener("submit", async (event) => {
    event.preventDefault();
    const options = { notice: slots.error };
    const toPosition = () => ({
      video: main.video.id,
      seconds: readPosition(slots.position.value, main.video.duration),
    });
    const going = slots.clock.hidden
      ? main.go(toPosition, options)
      : main.goToTime(field.read(), options);
    if (await going) dialog.close();
  });
}
