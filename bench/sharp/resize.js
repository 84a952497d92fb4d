// The benchmark's job on sharp, with reprint's flags.
// It prints the CPU seconds that the job took, without the program's start.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join, parse } from "node:path";
import { parseArgs } from "node:util";
import { parseSize, render } from "./render.js";

const { values: flags } = parseArgs({
  options: { from: { type: "string" }, to: { type: "string" }, size: { type: "string", multiple: true } },
});
const versions = flags.size.map(parseSize);
const start = process.cpuUsage();
await mkdir(flags.to, { recursive: true });
const names = (await readdir(flags.from)).values();
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    for (const name of names) {
      const files = await render(await readFile(join(flags.from, name)), versions);
      for (const [i, version] of versions.entries()) {
        await writeFile(join(flags.to, `${version.name}_${parse(name).name}.${version.format}`), files[i]);
      }
    }
  }),
);
const { user, system } = process.cpuUsage(start);
console.log((user + system) / 1e6);
