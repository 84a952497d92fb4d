// The benchmark's job on sharp, with reprint's flags. Each original is decoded once, shrinking on load,
// to raw pixels just large enough for every version. One image runs on each core, which costs less CPU
// than libvips's own threads.
import { mkdir, readdir, readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import sharp from "sharp";

/** @typedef {{name: string, fill: boolean, width: number, height: number}} Version */

/**
 * @param {string} text such as card=fill:600x400
 * @returns {Version}
 */
function parseSize(text) {
  const match = /^(\w+)=(limit|fill):(\d+)x(\d+)$/.exec(text);
  if (!match) throw new Error(`this peer cannot make ${text}`);
  return { name: match[1], fill: match[2] === "fill", width: Number(match[3]), height: Number(match[4]) };
}

/**
 * @param {Version} version
 * @param {{width: number, height: number}} shown
 * @returns {number} the version's scale against the original
 */
function scaleOf(version, shown) {
  const scales = [version.width / shown.width, version.height / shown.height];
  return version.fill ? Math.max(...scales) : Math.min(...scales, 1);
}

/**
 * @param {string} name
 * @param {Version[]} versions
 * @returns {Promise<void>}
 */
async function makeVersions(name, versions) {
  const original = sharp(await readFile(join(flags.from, name)), { autoOrient: true });
  const shown = (await original.metadata()).autoOrient;
  /** @type {(scale: number) => number[]} */
  const sizeAt = (scale) => [shown.width, shown.height].map((side) => Math.max(Math.round(side * scale), 1));
  const finest = Math.min(Math.max(...versions.map((version) => scaleOf(version, shown))), 1);
  const { data, info } = await original
    .resize(...sizeAt(finest), { fit: "fill" })
    .raw()
    .toBuffer({ resolveWithObject: true });
  const raw = { width: info.width, height: info.height, channels: info.channels };
  for (const version of versions) {
    const size = version.fill ? [version.width, version.height] : sizeAt(scaleOf(version, shown));
    await sharp(data, { raw })
      .resize(...size, { fit: version.fill ? "cover" : "fill" })
      .jpeg({ quality: 80 })
      .toFile(join(flags.to, `${version.name}_${name}`));
  }
}

const { values: flags } = parseArgs({
  options: { from: { type: "string" }, to: { type: "string" }, size: { type: "string", multiple: true } },
});
sharp.cache(false);
sharp.concurrency(1);
await mkdir(flags.to, { recursive: true });
const versions = flags.size.map(parseSize);
const names = (await readdir(flags.from)).values();
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    for (const name of names) await makeVersions(name, versions);
  }),
);
