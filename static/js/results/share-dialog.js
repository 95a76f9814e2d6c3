/** Choosing what a link for people with no account is to hold, and making it. */

import { attempt, get, send } from "../shared/api.js";
import { find, findOptional, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { count, joined } from "../shared/format.js";
import { showLinks } from "../shared/links.js";
import { isStrong } from "./order.js";
import { JUDGEMENTS, whenOf } from "./wording.js";

/** @import { Share, SharedHit } from "#api" */
/** @typedef {Record<string, SharedHit[]>} Groups By name. The first that has any is offered. */

/** @param {SharedHit} hit */
const isConfirmed = ({ verdict }) => verdict === "confirmed";

/**
 * @param {SharedHit[]} hits All of a search's.
 * @param {SharedHit[]} selected
 * @param {SharedHit[]} listed Those that pass the page's filters.
 * @returns {Groups}
 */
export function groupsOfSearch(hits, selected, listed) {
  return {
    Selected: selected,
    Confirmed: hits.filter(isConfirmed),
    [hits.some(isConfirmed) ? "Confirmed and likely" : "Likely"]: hits.filter(isStrong),
    None: [],
    "Listed, and not rejected": listed.filter(({ verdict }) => verdict !== "rejected"),
  };
}

/**
 * @param {`${"searches" | "subjects"}/${string}/`} address
 * @param {Groups} groups
 */
export function openShares(address, groups) {
  const dialog = find("dialog#share-dialog");
  const slots = slotsOf(dialog, {
    days: "select",
    group: "select",
    make: "button",
    redact: "input",
  });
  const { make, list, status, error } = slots;
  const path = /** @type {const} */ (`${address}shares/`);
  /** @type {Set<number>} */
  let chosen = new Set();

  const showCount = () => {
    say(slots.count, `The link will hold ${count(chosen.size, "sighting")}`);
    make.disabled = !chosen.size;
  };
  const showGroup = () => {
    const hits = groups[slots.group.value] ?? [];
    chosen = new Set(hits.map(({ id }) => id));
    showList(slots.choices, hits, "#share-choice", (row, hit) => {
      const { tick, crop } = slotsOf(row, { tick: "input", crop: "img" });
      row.title = joined(hit.camera, whenOf(hit), JUDGEMENTS[hit.verdict][0]);
      tick.setAttribute("aria-label", row.title);
      showImage(crop, hit.crop);
      tick.checked = true;
      tick.onchange = () => {
        if (!chosen.delete(hit.id)) chosen.add(hit.id);
        showCount();
      };
    });
    showCount();
  };

  /** @param {Share} share */
  const revoke = async ({ id }) => {
    await change(() => send("DELETE", `${path}${id}/`));
    (make.disabled ? slots.days : make).focus();
  };
  /** @param {() => Promise<unknown>} [action] */
  const change = (action) =>
    attempt(async () => {
      await action?.();
      const shares = await get(path);
      showLinks(list, shares, revoke);
      say(status, shares.length ? "" : "No links have been made yet.");
    }, error);

  slots.form.onsubmit = async (event) => {
    event.preventDefault();
    make.disabled = true;
    const [days, redact] = [Number(slots.days.value), slots.redact.checked];
    let made = /** @type {?Share} */ (null);
    await change(
      async () => (made = await send("POST", path, { days, redact, hits: [...chosen] })),
    );
    showCount();
    (findOptional(`[data-key="${made?.id}"] [data-slot=copy]`, list) ?? make).focus();
  };
  const offered = Object.entries(groups).filter(([name, hits]) => hits.length || name === "None");
  slots.group.replaceChildren(
    ...offered.map(([name, { length }]) => new Option(length ? `${name} (${length})` : name, name)),
  );
  slots.group.hidden = offered.length < 2;
  slots.group.onchange = showGroup;
  slots.redact.checked = true;
  showGroup();
  say(status, "Loading…");
  dialog.showModal();
  change().then((loaded) => loaded || say(status, ""));
}
