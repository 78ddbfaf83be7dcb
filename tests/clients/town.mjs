// Serves tests/fixtures/town, five pages whose faults need judgement.
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";

import { listen, root } from "./harness.mjs";

const FOLDER = join(root, "tests/fixtures/town");
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".pdf": "application/pdf",
  ".svg": "image/svg+xml",
};

export const PLANTED = JSON.parse(await readFile(join(FOLDER, "faults.json"), "utf8"));

/** Resolves with `{ origin, close, edits }`. Each `[path, from, to]` in `edits` changes a page as it is served. */
export async function serveTown() {
  const edits = [];
  const server = await listen(async (request, response) => {
    const path = request.url.split("?")[0].replace(/\/$/, "/index.html");
    let body = await readFile(join(FOLDER, path)).catch(() => null);
    if (!body) return response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
    for (const [, from, to] of edits.filter(([edited]) => [path, "*"].includes(edited) && path.endsWith(".html")))
      body = String(body).replace(from, to);
    response.writeHead(200, { "content-type": TYPES[extname(path)] }).end(body);
  });
  return { ...server, edits };
}

/** Every open question by sample, each with the captions of its `pictures`, and what reading them cost. */
export async function readQuestions(mcp, audit) {
  const read = { questions: [], calls: 0, characters: 0 };
  let pageToken;
  do {
    const { content, isError } = await mcp.call("list_open_questions", { ...audit, by: "sample", pageToken });
    if (isError) throw new Error(content[0].text);
    const answer = JSON.parse(content[0].text);
    const captions = content.filter((_, at) => content[at + 1]?.type === "image").map(({ text }) => text);
    const pictured = (question) => ({ ...question, pictures: captions.filter((text) => text.startsWith(question.id)) });
    read.questions.push(...answer.questions.map(pictured));
    read.calls += 1;
    read.characters += content.reduce((sum, { text = "" }) => sum + text.length, 0);
    pageToken = answer.nextPageToken;
  } while (pageToken);
  return read;
}
