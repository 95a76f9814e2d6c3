/** A time zone's offset from UTC, by the server's rules where it has sent them: see base.html. */

/** @typedef {{until: number, rules: {zones: string[], changes: [number, number][]}[]}} Offsets */

/** @type {Map<string, Intl.DateTimeFormat>} */
const browsersOwn = new Map();
/** @type {Map<string, [number, number][]>} */
const changesByZone = new Map();

/**
 * @param {number} at Milliseconds since 1970.
 * @param {string} zone
 * @returns {number} Milliseconds ahead of UTC.
 */
export function offsetAt(at, zone) {
  const sent = /** @type {{zoneOffsets?: Offsets}} */ (globalThis).zoneOffsets;
  if (sent && at < sent.until * 1000) {
    const changes =
      changesByZone.get(zone) ??
      sent.rules.find(({ zones }) => zones.includes(zone))?.changes ??
      [];
    changesByZone.set(zone, changes);
    const change = changes.filter(([from]) => from * 1000 <= at).at(-1);
    if (change) return change[1] * 1000;
  }
  const format =
    browsersOwn.get(zone) ??
    new Intl.DateTimeFormat("en-GB", { timeZone: zone, timeZoneName: "longOffset" });
  browsersOwn.set(zone, format);
  const [, sign, hours, minutes] = format.format(at).match(/GMT(\D)(\d\d):(\d\d)/) ?? [];
  return sign ? (sign === "+" ? 60_000 : -60_000) * (Number(hours) * 60 + Number(minutes)) : 0;
}
