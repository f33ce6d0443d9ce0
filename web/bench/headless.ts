// The page of `npm run bench`.
import {runBenchmark} from './measure.js';
import type {Options} from './measure.js';
import {LEGEND, RESULT_HEADER, chart, faults, resultRows, summary} from './report.js';

export {runTuning} from './tuning.js';

export async function run(options: Options, log: (text: string) => Promise<void>) {
  await log(RESULT_HEADER);
  const report = await runBenchmark(options, {onResults: (results) => log(resultRows(results))});
  await log(`\n${LEGEND}\n\n${summary(report)}`);
  const svg = new XMLSerializer().serializeToString(chart(report.results));
  return {report, svg, faults: faults(report)};
}
