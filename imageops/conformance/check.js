// Runs reprint on a folder of test images, and compares each version with sharp's.
// Usage: node check.js REPRINT IMAGES [SHEET.png]
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import sharp from "sharp";

const side = 128;
const background = "#808080";
const allowedError = { cmyk: 8, other: 4 };
// PNG shows the pixels as they are. JPEG takes another path through reprint, which stays in YCbCr.
const formats = { png: {}, jpeg: { quality: 95 } };
// What npm's sharp cannot read is converted first, upright and with its profile.
const converters = [
  { pattern: /\.hei[cf]$/i, command: ["vips", "copy"], to: "tif" },
  { pattern: /\.bmp$/i, command: ["convert", "-define", "bmp:ignore-filesize=true"], to: "png" },
  { pattern: /animated[^/]*\.avif$/i, command: ["avifdec"], to: "png" },
];

/** @typedef {{data: Buffer, info: {width: number, height: number}}} Pixels */

/**
 * @param {Buffer | string} file
 * @returns {Promise<Pixels>}
 */
function pixelsOf(file) {
  return sharp(file).flatten({ background }).toColourspace("srgb").raw().toBuffer({ resolveWithObject: true });
}

/**
 * @param {string} path of an original
 * @param {string} folder for a converted copy
 * @returns {string} the path of what sharp can read
 */
function readable(path, folder) {
  const converter = converters.find(({ pattern }) => pattern.test(path));
  if (!converter) return path;
  const copy = join(folder, `converted.${converter.to}`);
  // sharp points VIPSHOME at its own libvips, which would hide the HEIC module from the system's.
  execFileSync(converter.command[0], [...converter.command.slice(1), path, copy], { env: { ...process.env, VIPSHOME: undefined } });
  return copy;
}

/**
 * @param {string} input from readable
 * @param {boolean} autoOrient
 * @param {"png" | "jpeg"} format
 * @returns {Promise<{file: Buffer, allowed: number}>}
 */
async function judge(input, autoOrient, format) {
  const original = sharp(input, { autoOrient, failOn: "none" });
  const { space, autoOrient: shown } = await original.metadata();
  const scale = Math.min(side / shown.width, side / shown.height, 1);
  const [width, height] = [shown.width, shown.height].map((n) => Math.max(Math.round(n * scale), 1));
  // sharp's own shrink on load shifts the picture by a fraction of a pixel.
  original.resize(width, height, { fit: "fill", fastShrinkOnLoad: false }).toColourspace("srgb");
  if (format === "jpeg") original.flatten({ background });
  return { file: await original.toFormat(format, formats[format]).toBuffer(), allowed: allowedError[space] ?? allowedError.other };
}

/**
 * @param {Pixels} a
 * @param {Pixels} b
 * @returns {number} in levels of 255, or Infinity where the sizes differ
 */
function meanError(a, b) {
  if (a.info.width !== b.info.width || a.info.height !== b.info.height) return Infinity;
  return a.data.reduce((sum, level, i) => sum + Math.abs(level - b.data[i]), 0) / a.data.length;
}

/**
 * @param {string[]} files
 * @param {string} path
 */
async function writeSheet(files, path) {
  const columns = 14;
  const step = side + 4;
  const size = { width: columns * step, height: Math.ceil(files.length / columns) * step };
  await sharp({ create: { ...size, channels: 3, background } })
    .composite(files.map((input, i) => ({ input, left: (i % columns) * step, top: Math.floor(i / columns) * step })))
    .toFile(path);
}

sharp.cache(false); // Converted copies share a name.
const [reprint, images, sheet] = process.argv.slice(2);
const originals = readdirSync(images, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name))
  .sort();
const work = mkdtempSync(join(tmpdir(), "conformance-"));
const [from, to] = [join(work, "from"), join(work, "to")];
mkdirSync(from);
// Numbers keep names from clashing, and the one extension shows that files are read by content.
originals.forEach((path, n) => copyFileSync(path, join(from, `${n}.jpg`)));
const box = `limit:${side}x${side}`;
const job = ["--from", from, "--to", to, "--size", `png=${box},format=png`, "--size", `jpeg=${box},quality=95,background=${background}`];
const run = spawnSync(reprint, ["run", ...job], { encoding: "utf8" });
if (run.status !== 0 && run.status !== 3) throw new Error(`reprint stopped: ${run.error ?? run.stderr}`);

for (const failure of JSON.parse(execFileSync(reprint, ["failures", "--json", ...job], { encoding: "utf8" })).failures) {
  console.log(`refused  ${relative(images, originals[parseInt(failure.original)])}: ${failure.reason}`);
}
const results = [];
for (const [n, path] of originals.entries()) {
  const input = readable(path, work);
  for (const format of Object.keys(formats)) {
    const version = join(to, `${format}_${n}.${format === "png" ? "png" : "jpg"}`);
    if (!existsSync(version)) continue;
    const name = relative(images, path);
    const wanted = await judge(input, input === path, format).catch((error) => console.log(`unjudged ${name}: ${error.message.split("\n")[0]}`));
    if (!wanted) continue;
    results.push({ name, format, version, allowed: wanted.allowed, error: meanError(await pixelsOf(version), await pixelsOf(wanted.file)) });
  }
}
if (sheet) await writeSheet(results.filter((r) => r.format === "png").map((r) => r.version), sheet);
rmSync(work, { recursive: true });

const failed = results.filter((r) => r.error > r.allowed);
for (const r of results.sort((a, b) => b.error - a.error).slice(0, failed.length + 10)) {
  console.log(`${r.error > r.allowed ? "DIFFERS " : "matches "} ${r.error.toFixed(2)}  ${r.name} as ${r.format}`);
}
console.log(`${results.length - failed.length} passed, ${failed.length} failed`);
process.exitCode = failed.length > 0 ? 1 : 0;
