/** Brightness and contrast. They are a filter on the screen, and never reach any pixels. */

import { find, say } from "../shared/dom.js";
import { bindKeys } from "../shared/shortcuts.js";

export function connectLevels() {
  const [panel, button] = [find("#levels"), find("#adjust")];
  const sliders = [find("input#brightness"), find("input#contrast")];
  const apply = () => {
    const factors = sliders.map((slider) => 2 ** slider.valueAsNumber);
    const isAdjusted = factors.some((factor) => factor !== 1);
    const filter = `brightness(${factors[0]}) contrast(${factors[1]})`;
    find("#panes").style.setProperty("--levels", isAdjusted ? filter : "none");
    button.classList.toggle("adjusted", isAdjusted);
    sliders.forEach((slider, place) => {
      slider.ariaValueText = `${Math.round(100 * factors[place])}%`;
      say(find(`[for="${slider.id}"] + output`), slider.ariaValueText);
    });
  };
  /** @type {(place: number, steps: number) => () => void} */
  const nudge = (place, steps) => () => {
    sliders[place].stepUp(steps);
    apply();
  };
  const reset = () => {
    for (const slider of sliders) slider.value = "0";
    apply();
  };
  panel.addEventListener("input", apply);
  find("#reset-levels").addEventListener("click", reset);
  bindKeys(button, { 5: reset, 6: nudge(0, -2), 7: nudge(0, 2), 8: nudge(1, -2), 9: nudge(1, 2) });
  reset();
}
