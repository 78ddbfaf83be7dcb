// The pages of tests/fixtures/rules state their own verdicts: `data-fails` and `data-passes` list rule ids.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { listen, root } from "./harness.mjs";

const FOLDER = join(root, "tests/fixtures/rules");

/** A rule id for each time that `data-<verdict>` names it. */
export const marked = (html, verdict) =>
  [...html.matchAll(new RegExp(`data-${verdict}="([^"]+)"`, "g"))].flatMap(([, ids]) => ids.split(" "));

export const fixtures = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".html"))
  .map((name) => ({ name, html: readFileSync(join(FOLDER, name), "utf8") }));

/** A WAV file: one channel of 8-bit samples. */
function tone(seconds) {
  const rate = 8000;
  const samples = Buffer.alloc(rate * seconds).map((_, at) => 128 + 40 * Math.sin(at / 3));
  const header = Buffer.from("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x01\0\x08\0data....", "latin1");
  header.writeUInt32LE(samples.length + 36, 4);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate, 28);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}

export function serveFixtures() {
  const files = new Map([
    ...fixtures.map(({ name, html }) => [`/${name}`, ["text/html", Buffer.from(html)]]),
    ...[2, 60].map((seconds) => [`/tone-${seconds}.wav`, ["audio/wav", tone(seconds)]]),
    ["/picture.svg", ["image/svg+xml", readFileSync(join(FOLDER, "picture.svg"))]],
  ]);
  return listen((request, response) => {
    const [type, body] = files.get(request.url) ?? [];
    if (body) response.writeHead(200, { "content-type": type, "content-length": body.length }).end(body);
    else response.writeHead(404).end();
  });
}
