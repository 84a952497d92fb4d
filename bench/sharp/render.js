// reprint's recipes on sharp. Each original is decoded once, shrinking on load, to raw pixels just large
// enough for every version. Callers run one image on each core, which costs less CPU than libvips's own threads.
import sharp from "sharp";

sharp.cache(false);
sharp.concurrency(1);

/**
 * @typedef {object} Version
 * @property {string} name
 * @property {"limit" | "fit" | "fill"} mode
 * @property {number} width
 * @property {number} height
 * @property {"jpeg" | "png" | "gif" | "webp" | "avif"} format
 * @property {boolean} smart
 * @property {string | undefined} watermark the path of a picture
 */

/** @typedef {{width: number, height: number}} Size */

/**
 * @param {string} text as reprint's --size takes it, such as card=fill:600x400,format=webp
 * @returns {Version}
 */
export function parseSize(text) {
  const match = /^(\w+)=(limit|fit|fill):(\d+)x(\d+)(?:,format=(\w+))?(,gravity=smart)?(?:,watermark\.image=([^,]+))?$/.exec(text);
  if (!match) throw new Error(`this peer cannot make ${text}`);
  const [, name, mode, width, height, format = "jpeg", smart, watermark] = match;
  return { name, mode, width: Number(width), height: Number(height), format, smart: Boolean(smart), watermark };
}

/**
 * @param {Version} version
 * @param {Size} shown
 * @returns {number} the version's scale against the original
 */
function scaleOf({ mode, width, height }, shown) {
  const scales = [width / shown.width, height / shown.height];
  return mode === "fill" ? Math.max(...scales) : Math.min(...scales, mode === "limit" ? 1 : Infinity);
}

/**
 * @param {Size} shown
 * @param {number} scale
 * @returns {number[]}
 */
function sizeAt(shown, scale) {
  return [shown.width, shown.height].map((side) => Math.max(Math.round(side * scale), 1));
}

/**
 * @param {import("sharp").Sharp} image
 * @param {Version} version
 * @param {Size} shown
 * @returns {Promise<Buffer>}
 */
function finish(image, version, shown) {
  if (version.mode === "fill") {
    image.resize(version.width, version.height, { position: version.smart ? sharp.strategy.attention : "centre" });
  } else {
    image.resize(...sizeAt(shown, scaleOf(version, shown)), { fit: "fill" });
  }
  if (version.watermark) image.composite([{ input: version.watermark, gravity: "southeast" }]);
  // sharp's default qualities are reprint's.
  return image.toFormat(version.format).toBuffer();
}

/**
 * @param {Buffer} buffer an original
 * @param {Version[]} versions
 * @returns {Promise<Buffer[]>} their files, in order
 */
export async function render(buffer, versions) {
  const original = sharp(buffer, { autoOrient: true });
  const { autoOrient: shown, pages = 1 } = await original.metadata();
  let open = () => sharp(buffer, { autoOrient: true, animated: pages > 1 });
  // Raw pixels would lose an animation's timing, and gain nothing for a single version.
  if (pages === 1 && versions.length > 1) {
    const finest = Math.min(Math.max(...versions.map((version) => scaleOf(version, shown))), 1);
    const { data, info } = await original
      .resize(...sizeAt(shown, finest), { fit: "fill" })
      .raw()
      .toBuffer({ resolveWithObject: true });
    open = () => sharp(data, { raw: { width: info.width, height: info.height, channels: info.channels } });
  }
  const files = [];
  for (const version of versions) files.push(await finish(open(), version, shown));
  return files;
}
