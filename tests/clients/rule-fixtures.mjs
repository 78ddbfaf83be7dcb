// The pages in a rule's folder, `cases.html` and `cases-NAME.html`, state their own verdicts.
//
// An element lists rule ids in:
//   data-fails           It has a definite finding of each, at the default settings and at the widest.
//   data-fails-thorough  It has one only with `thorough`, WCAG AAA and best practices.
//   data-passes          It is a near miss. No element may have a finding that it does not list, marked or not.
//
// For an audit, it lists what the page's own rule gives:
//   data-fault           The faults that it is in, each by its `check`, or in an rgaa/ rule by its message's key.
//   data-suspected       The messages of an rgaa/ rule under which a person is asked about it.
//
// A page may have these meta tags:
//   a11yfarm                Further arguments of `analyze`, as JSON: {"igtTools": ["keyboard"]}
//   a11yfarm-gaps           The kinds of gap that it must have. Otherwise it may have none.
//   a11yfarm-model-rejects  It is scanned with a stand-in for a model, which finds this text alternative wrong.
//
// It may load /picture.svg, /tone-2.wav and /tone-60.wav, which last that many seconds.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";

import { listen, root } from "./harness.mjs";

const FOLDER = join(root, "rules");
const START_TAG = /<([a-z][\w-]*)((?:"[^"]*"|'[^']*'|[^'">])*)>/g;
const MARK = /\sdata-(fails|fails-thorough|passes)="([^"]*)"/g;
const AUDIT_MARK = /\sdata-(fault|suspected)="([^"]*)"/g;
const META = /<meta name="(a11yfarm[\w-]*)" content=(["'])(.*?)\2>/gs;

const files = readdirSync(FOLDER, { recursive: true }).sort();

/** The id of each rule, which is the path of its folder. */
export const rules = files.filter((path) => posix.basename(path) === "rule.toml").map((path) => posix.dirname(path));

/** Only an audit runs these. */
export const isAuditOnly = (rule) => rule.startsWith("rgaa/");

/** Each marked element also gets its line and column, so that a finding's markup tells which element it is about. */
function readPage(path) {
  const written = readFileSync(join(FOLDER, path), "utf8");
  const [marks, auditMarks] = [[], []];
  const html = written.replace(START_TAG, (tag, name, attributes, offset) => {
    const lines = written.slice(0, offset).split("\n");
    const place = `${lines.length}:${lines.at(-1).length + 1}`;
    const own = [...attributes.matchAll(MARK)].flatMap(([, verdict, ids]) =>
      ids.split(" ").map((rule) => ({ verdict, rule, place })),
    );
    const audited = [...attributes.matchAll(AUDIT_MARK)].flatMap(([, verdict, checks]) =>
      checks.split(" ").map((check) => ({ verdict, check, place })),
    );
    marks.push(...own);
    auditMarks.push(...audited);
    return own.length + audited.length > 0 ? `<${name} data-place="${place}"${attributes}>` : tag;
  });
  const meta = Object.fromEntries([...written.matchAll(META)].map(([, name, , content]) => [name, content]));
  return {
    path,
    rule: posix.dirname(path),
    html,
    marks,
    auditMarks,
    args: JSON.parse(meta.a11yfarm ?? "{}"),
    gaps: meta["a11yfarm-gaps"]?.split(" ") ?? [],
    modelRejects: meta["a11yfarm-model-rejects"],
  };
}

/** As `{ path, rule, html, marks: [{ verdict, rule, place }], auditMarks: [{ verdict, check, place }], args, gaps, modelRejects }`. */
export const pages = files.filter((path) => /^cases(-.+)?\.html$/.test(posix.basename(path))).map(readPage);

/** The `place` of the marked element that this markup starts with. For any other element, its start tag. */
export function placeOf(markup) {
  const [tag] = markup.match(START_TAG) ?? [markup];
  return tag.match(/ data-place="([\d:]+)"/)?.[1] ?? tag;
}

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

/** Resolves with `{ origin, close }`. A page is at `${origin}/${path}`. */
export function servePages() {
  const served = new Map([
    ...pages.map(({ path, html }) => [`/${path}`, ["text/html", Buffer.from(html)]]),
    ...[2, 60].map((seconds) => [`/tone-${seconds}.wav`, ["audio/wav", tone(seconds)]]),
    ["/picture.svg", ["image/svg+xml", readFileSync(join(root, "tests/fixtures/picture.svg"))]],
  ]);
  return listen((request, response) => {
    const [type, body] = served.get(request.url) ?? [];
    if (body) response.writeHead(200, { "content-type": type, "content-length": body.length }).end(body);
    else response.writeHead(404).end();
  });
}
