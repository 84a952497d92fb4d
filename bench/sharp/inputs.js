// Makes the benchmark's other kinds of original from photographs, small and large.
// Usage: node inputs.js SHARED_IMAGES TO
import { copyFile, mkdir, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";

const [shared, to] = process.argv.slice(2);

/** @typedef {import("sharp").Sharp} Sharp */

/**
 * @param {string} path
 * @param {number} side the longest
 * @returns {Sharp}
 */
const photograph = (path, side) => sharp(path, { autoOrient: true }).resize(side, side, { fit: "inside" });

/**
 * A window with text and a picture, with rounded corners and a shadow on nothing.
 * @param {string} path
 * @param {number} width
 * @returns {Promise<Sharp>}
 */
async function screenshot(path, width) {
  const lines = Array.from(
    { length: 30 },
    (_, i) => `<text x="70" y="${120 + 17 * i}" font-size="12" fill="#223">${i + 1}. The quick brown fox jumps over ${i * 7919} lazy dogs</text>`,
  );
  const picture = await sharp(path).resize(720, 540).jpeg().toBuffer();
  return sharp(
    Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${width * 0.7}" viewBox="0 0 1000 700">
      <filter id="shadow"><feGaussianBlur stdDeviation="12"/></filter>
      <rect x="40" y="50" width="920" height="620" opacity="0.5" filter="url(#shadow)"/>
      <rect x="40" y="40" width="920" height="620" rx="12" fill="#f6f6f8"/>
      <rect x="60" y="56" width="880" height="28" rx="6" fill="#36c"/>${lines.join("")}
      <image x="560" y="110" width="360" height="270" href="data:image/jpeg;base64,${picture.toString("base64")}"/></svg>`),
  );
}

/**
 * A pan across a photograph.
 * @param {string} path
 * @param {number} width
 * @returns {Promise<Sharp>}
 */
async function animation(path, width) {
  const [frames, pace, height] = [12, 6, width * 0.75];
  const wide = await sharp(path).resize(width + frames * pace, height).png().toBuffer();
  const pan = Array.from({ length: frames }, (_, i) => sharp(wide).extract({ left: i * pace, top: 0, width, height }).toBuffer());
  return sharp(await Promise.all(pan), { join: { animated: true } });
}

const quality = 90;

/** @type {Record<string, {ext: string, sides: number[], make: (path: string, side: number) => Promise<Sharp>}>} */
const kinds = {
  jpeg: { ext: "jpg", sides: [1000, 3600], make: async (path, side) => photograph(path, side).jpeg({ quality }) },
  tiny: { ext: "jpg", sides: [320, 1000], make: async (path, side) => photograph(path, side).jpeg({ quality }) },
  rotated: { ext: "jpg", sides: [1000, 3600], make: async (path, side) => photograph(path, side).withMetadata({ orientation: 6 }).jpeg({ quality }) },
  progressive: { ext: "jpg", sides: [1000, 3600], make: async (path, side) => photograph(path, side).jpeg({ quality, progressive: true }) },
  p3: { ext: "jpg", sides: [1000, 3600], make: async (path, side) => photograph(path, side).withIccProfile("p3").jpeg({ quality }) },
  cmyk: { ext: "jpg", sides: [1000, 3600], make: async (path, side) => photograph(path, side).toColourspace("cmyk").withIccProfile("cmyk").jpeg({ quality }) },
  png: { ext: "png", sides: [800, 2400], make: async (path, side) => photograph(path, side).png({ adaptiveFiltering: true }) },
  screenshot: { ext: "png", sides: [1000, 2880], make: async (path, side) => (await screenshot(path, side)).png({ adaptiveFiltering: true }) },
  gif: { ext: "gif", sides: [240, 640], make: async (path, side) => (await animation(path, side)).gif({ effort: 1 }) },
};

/**
 * @param {string} name
 * @returns {Promise<string>} the path of a new folder
 */
async function folder(name) {
  await mkdir(join(to, name), { recursive: true });
  return join(to, name);
}

const photographs = (await readdir(join(shared, "camera"))).sort().filter((_, i) => i % 10 === 4);
for (const [kind, { ext, sides, make }] of Object.entries(kinds)) {
  for (const [i, size] of ["small", "large"].entries()) {
    for (const [n, name] of photographs.entries()) {
      const image = await make(join(shared, "camera", name), sides[i]);
      await image.toFile(join(await folder(`${kind}-${size}`), `${n}.${ext}`));
    }
  }
}

// sharp cannot write HEIC, so these are real files.
for (const name of await readdir(join(shared, "formats/heic"))) {
  const path = join(shared, "formats/heic", name);
  await copyFile(path, join(await folder((await stat(path)).size < 100_000 ? "heic-small" : "heic-large"), name));
}

const mark = `<svg xmlns="http://www.w3.org/2000/svg" width="160" height="60"><rect width="160" height="60" rx="20" fill="#fff" opacity="0.6"/><circle cx="30" cy="30" r="18" fill="#c33"/></svg>`;
await sharp(Buffer.from(mark)).toFile(join(to, "watermark.png"));
