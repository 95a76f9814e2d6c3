/** Making something and going to its page, once however often the button is pressed. */

/** The old page stays, and takes clicks, for a moment after it has been told to go. */
const LEAVING_MS = 5000;

/** @type {?Promise<void>} */
let leaving = null;
addEventListener("pageshow", () => (leaving = null));

/** @param {() => Promise<string>} make Gives the address. It is not called if one is under way. */
export function leaveFor(make) {
  leaving ??= make().then(
    (address) => {
      location.assign(address);
      setTimeout(() => (leaving = null), LEAVING_MS);
    },
    (error) => {
      leaving = null;
      throw error;
    },
  );
  return leaving;
}
