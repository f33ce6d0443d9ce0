// The two reports on a visitor's device: how fast Texel is there, and whether it is right.
import {Advice, NO_WEBGL2} from '../advice.js';
import {runBenchmark} from '../bench/measure.js';
import type {Result} from '../bench/measure.js';
import {LEGEND, RESULT_HEADER, chart, resultRows, summary} from '../bench/report.js';
import {openFrame} from '../frame.js';
import {rendererName} from '../renderer.js';
import type * as Contender from './contender.js';
import {element, nextPaint, show, showError} from './page.js';

export type Kind = 'bench' | 'check';

function publish(kind: Kind, report: string): void {
  element(`${kind}-report`).textContent = report;
  show(`${kind}-copied`, '');
  element(`${kind}-result`).hidden = false;
}

function requireWebGL2(): void {
  if (rendererName() === 'no WebGL2') throw new Advice(NO_WEBGL2);
}

export async function benchmark(only: string, signal: AbortSignal): Promise<void> {
  element('bench-result').hidden = true;
  element('chart').replaceChildren();
  element('progress').removeAttribute('value');
  show('bench-status', "Measuring this GPU's top speed…");
  await nextPaint();
  signal.throwIfAborted();
  requireWebGL2();
  const soFar: Result[] = [];
  const report = await runBenchmark(
    {only, backends: ['webgl', 'texel'], seconds: 1, big: false, sync: false, flags: {}},
    {
      signal,
      onStart(workload, done, total) {
        Object.assign(element('progress'), {value: done, max: total});
        show(
          'bench-status',
          `Measuring ${workload}, ${done + 1} of ${total}. Keep this tab in front.`,
        );
      },
      onResults(results) {
        soFar.push(...results);
        element('chart').replaceChildren(chart(soFar));
      },
    },
  );
  const table = `${RESULT_HEADER}\n${resultRows(report.results)}`;
  publish('bench', [summary(report), table, LEGEND, report.browser].join('\n\n'));
  show('bench-status', `Done, on ${report.renderer}.`);
}

export async function checkDevice(signal: AbortSignal): Promise<void> {
  element('check-result').hidden = true;
  element('check-progress').removeAttribute('value');
  show('check-status', 'Checking…');
  requireWebGL2();
  const page = await openFrame<typeof Contender>('/web/demo/contender.html', signal);
  const report = await page.selfCheck({
    onProgress(done, total) {
      signal.throwIfAborted();
      Object.assign(element('check-progress'), {value: done, max: total});
    },
  });
  signal.throwIfAborted();
  publish('check', JSON.stringify(report, null, 1));
  if (report.failure) {
    throw new Advice(
      'Texel cannot use this GPU, and computes on the CPU here. Please send us the report.',
    );
  }
  const wrong = report.results.filter(({passed}) => !passed).map(({kernel}) => kernel);
  if (wrong.length > 0) {
    throw new Advice(`This GPU gets ${wrong.join(', ')} wrong. Please send us the report.`);
  }
  show('check-status', `All ${report.results.length} checks passed, on ${report.renderer}.`);
}

export async function copyReport(kind: Kind): Promise<void> {
  try {
    await navigator.clipboard.writeText(element(`${kind}-report`).textContent ?? '');
    show(`${kind}-copied`, 'The report is on the clipboard.');
  } catch {
    showError(
      `${kind}-copied`,
      new Advice('The browser refused to copy. Select the report and copy it by hand.'),
    );
  }
}
