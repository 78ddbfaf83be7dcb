// Serves the stand-in for Ara. Each line of input is a JSON string holding an expression, which may use `ara` and
// `WRITE_RESULTS`; each line of output is its value as JSON.
import { createInterface } from "node:readline";
import { compileFunction } from "node:vm";
import { WRITE_RESULTS, startAra } from "../../../tests/clients/ara/index.mjs";

const ara = await startAra();
for await (const line of createInterface({ input: process.stdin })) {
  const evaluate = compileFunction(`return ${JSON.parse(line)}`, ["ara", "WRITE_RESULTS"]);
  console.log(JSON.stringify((await evaluate(ara, WRITE_RESULTS)) ?? null));
}
await ara.close();
