// The RGAA's numbering and Ara's three audit types, read from the project's catalogue.
import { readFileSync, readdirSync } from "node:fs";

const DATA = new URL("../../../libs/rgaa/criteria/", import.meta.url);

function readTopic(file) {
  const [head, ...blocks] = readFileSync(new URL(file, DATA), "utf8").split(/^\[\[criteria\]\]$/m);
  const criteria = blocks.map((block) => {
    const [, topic, criterium] = block.match(/^id = "(\d+)\.(\d+)"/m);
    const audits = JSON.parse(block.match(/^audits = (\[.*\])/m)[1]);
    return { topic: Number(topic), criterium: Number(criterium), audits };
  });
  return { number: criteria[0].topic, name: head.match(/^name\.fr = "(.*)"/m)[1], criteria };
}

export const TOPICS = readdirSync(DATA)
  .filter((file) => /^\d+\.toml$/.test(file))
  .sort()
  .map(readTopic);

const ALL = TOPICS.flatMap((topic) => topic.criteria);
const select = (wanted) => ALL.filter(({ audits }) => wanted(audits)).map(({ topic, criterium }) => ({ topic, criterium }));
const FAST = select((audits) => audits.includes("FAST"));

/** Each type's `{topic, criterium}` list in Ara's order: `COMPLEMENTARY` starts with the `FAST` ones. */
export const CRITERIA = {
  FAST,
  COMPLEMENTARY: [...FAST, ...select((audits) => audits.includes("COMPLEMENTARY") && !audits.includes("FAST"))],
  FULL: select(() => true),
};

/** A criterion's id, such as `"10.7"`. */
export const criterionId = ({ topic, criterium }) => `${topic}.${criterium}`;
