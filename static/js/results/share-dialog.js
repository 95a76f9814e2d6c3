/** Making, listing and revoking the links for people with no account. */

import { attempt, get, send } from "../shared/api.js";
import { copyText } from "../shared/clipboard.js";
import { find, findOptional, say, showList, slotsOf } from "../shared/dom.js";
import { clockTime, joined } from "../shared/format.js";

/** @import { Share } from "#api" */

/** @param {string} search Its id. */
export function openShares(search) {
  const dialog = find("dialog#share-dialog");
  const { form, days, make, list, status, error } = slotsOf(dialog, {
    days: "select",
    make: "button",
  });
  const path = /** @type {const} */ (`searches/${search}/shares/`);

  /** @type {(row: HTMLElement, share: Share) => void} */
  const fill = (row, share) => {
    const slots = slotsOf(row, { url: "input" });
    const expired = Date.parse(share.expires) <= Date.now();
    const expiry = `${expired ? "Expired" : "Works until"} ${clockTime(share.expires)}`;
    const dead = Boolean(share.revoked) || expired;
    say(slots.state, share.revoked ? "Revoked" : expiry, dead ? "" : "good");
    say(slots.made, joined(`Made ${clockTime(share.created)}`, share.created_by));
    slots.url.value = share.url;
    slots.url.hidden = slots.copy.hidden = slots.revoke.hidden = dead;
    slots.url.onfocus = () => slots.url.select();
    slots.copy.onclick = () => copyText(share.url, slots.copy);
    slots.revoke.onclick = async () => {
      await change(() => send("DELETE", `${path}${share.id}/`));
      make.focus();
    };
  };

  /** @param {() => Promise<unknown>} [action] */
  const change = (action) =>
    attempt(async () => {
      await action?.();
      const shares = await get(path);
      showList(list, shares, "#share-link", fill);
      say(status, shares.length ? "" : "No links have been made for this search.");
    }, error);

  form.onsubmit = async (event) => {
    event.preventDefault();
    make.disabled = true;
    let made = /** @type {?Share} */ (null);
    await change(async () => (made = await send("POST", path, { days: Number(days.value) })));
    make.disabled = false;
    (findOptional(`[data-key="${made?.id}"] [data-slot=copy]`, list) ?? make).focus();
  };
  say(status, "Loading…");
  dialog.showModal();
  change().then((loaded) => loaded || say(status, ""));
}
