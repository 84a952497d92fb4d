// The benchmark's job as a careful Node script would do it: keyset paging, kept-alive connections,
// one decode for each original, uploads side by side, and a bounded number of images in flight.
// It keeps no checkpoint.
import { Agent } from "node:http";
import { parseArgs } from "node:util";
import { GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import pg from "pg";
import { parseSize, render } from "../../sharp/render.js";

/** @typedef {{id: string, file: string}} Row */

const inFlight = 16;
const versions = parseArgs({ options: { size: { type: "string", multiple: true } } }).values.size.map(parseSize);
const Bucket = process.env.BUCKET;
const s3 = new S3Client({
  forcePathStyle: true,
  requestHandler: { httpAgent: new Agent({ keepAlive: true, maxSockets: inFlight * versions.length }) },
});
const database = new pg.Client(process.env.DATABASE_URL);

/** @returns {AsyncGenerator<Row>} */
async function* allRows() {
  for (let after = "0"; ; ) {
    const { rows } = await database.query("SELECT id, file FROM images WHERE id > $1 ORDER BY id LIMIT 1000", [after]);
    if (rows.length === 0) return;
    yield* rows;
    after = rows.at(-1).id;
  }
}

/**
 * @param {Row} row
 * @returns {Promise<void>}
 */
async function makeVersions(row) {
  const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key: `originals/${row.file}` }));
  const files = await render(await Body.transformToByteArray(), versions);
  await Promise.all(
    files.map((file, i) => {
      const Key = `versions/${row.id}/${versions[i].name}_${row.file}`;
      return s3.send(new PutObjectCommand({ Bucket, Key, Body: file, ContentType: "image/jpeg" }));
    }),
  );
}

await database.connect();
const rows = allRows();
let done = 0;
await Promise.all(
  Array.from({ length: inFlight }, async () => {
    for await (const row of rows) {
      await makeVersions(row);
      done++;
    }
  }),
);
await database.end();
s3.destroy();
console.log(JSON.stringify({ done }));
