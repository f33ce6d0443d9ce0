// A benchmark's results as Markdown and as a chart.
import type {Report, Result} from './measure.js';

const TOLERANCE = 2e-3;

const geometricMean = (values: number[]): number =>
  Math.exp(values.reduce((sum, x) => sum + Math.log(x), 0) / values.length);

const row = (cells: Array<string | number>): string =>
  `| ${cells.map((cell, i) => (i < 2 ? String(cell).padEnd(i ? 13 : 16) : String(cell).padStart(8))).join(' | ')} |`;

const header = (names: string[]): string =>
  `${row(names)}\n${row(names.map((_, i) => (i < 2 ? '---' : '---:')))}`;

export const RESULT_HEADER = header([
  'Workload',
  'Backend',
  'Warm ms',
  'Speed-up',
  'First ms',
  'Draws',
  'Programs',
  'Peak MiB',
  'Error',
]);

export const LEGEND = `- Backend: the first is the baseline. \`webgl\` is stock, the WebGL backend of TensorFlow.js.
- Warm ms: the median time of a step, from new input to values read. \`texel\` is held to the GPU.
- Speed-up: the baseline's warm time over this one.
- First ms: the start, the first step, and what the next two take over a warm one.
  \`texel\` may compute these on the CPU, while its programs compile.
- Draws, Programs, Peak MiB: WebGL draws in a warm step, programs linked, and most texture memory.
- Error: the relative distance of the outputs from the baseline's. Over ${TOLERANCE} is wrong.
- A group's row has the geometric means of its gains over the baseline, and its worst speed-up.`;

const baselineOf = (results: Result[], {workload}: Result): Result =>
  results.find((other) => other.workload === workload) as Result;

export function resultRows(results: Result[]): string {
  return results
    .map((result) => {
      const {workload, backend, warmMs, firstMs, draws, programs, peakMiB, error} = result;
      const gain = baselineOf(results, result).warmMs / warmMs;
      return row([
        workload,
        backend,
        warmMs.toFixed(1),
        gain.toFixed(2),
        firstMs.toFixed(0),
        draws,
        programs,
        peakMiB.toFixed(1),
        error.toExponential(0),
      ]);
    })
    .join('\n');
}

/** Why some of Texel's figures do not count. An error of NaN never agrees. */
export function faults({results, options}: Report): string[] {
  return results.flatMap(({workload, backend, error, draws}) => {
    if (!backend.startsWith('texel')) return [];
    if (!options.floor && !(error <= TOLERANCE)) {
      return `${workload} on ${backend} differs from the baseline`;
    }
    return draws === 0 && backend !== 'texel-cpu' ? `${workload} on ${backend} drew nothing` : [];
  });
}

/** Geometric means of the gains over the baseline, and all else that a reader needs to know. */
export function summary(report: Report): string {
  const {results, options, peakGflops} = report;
  const lines = [
    header([
      'Group',
      'Backend',
      'Warm',
      'Worst',
      options.floor ? 'Thread' : 'First',
      'Draws',
      'Programs',
      'Memory',
    ]),
  ];
  for (const group of new Set(results.map((result) => result.group))) {
    for (const backend of options.backends.slice(1)) {
      const own = results.filter((result) => result.group === group && result.backend === backend);
      if (own.length === 0) continue;
      const gains = (key: 'warmMs' | 'threadMs' | 'firstMs' | 'draws' | 'programs' | 'peakMiB') =>
        own.map((result) => baselineOf(results, result)[key] / result[key]);
      const third = options.floor ? 'threadMs' : 'firstMs';
      const means = ([third, 'draws', 'programs', 'peakMiB'] as const).map((key) =>
        geometricMean(gains(key)),
      );
      const figures = [geometricMean(gains('warmMs')), Math.min(...gains('warmMs')), ...means];
      lines.push(
        row([
          group,
          backend,
          ...figures.map((gain) => (Number.isFinite(gain) ? `${gain.toFixed(2)}x` : '-')),
        ]),
      );
    }
  }
  if (options.floor) {
    lines.push(
      '',
      'No draw had vertices. Thread is the gain in the time up to the start of the reads.',
    );
  }
  lines.push('', `Renderer: ${report.renderer}; measured peak ${peakGflops.toFixed(1)} GFLOP/s`);
  for (const {workload, backend, gflops, draws} of results) {
    if (gflops && draws > 0) {
      lines.push(
        `- ${workload} on ${backend}: ${gflops.toFixed(1)} GFLOP/s, ${((100 * gflops) / peakGflops).toFixed(0)}% of the peak`,
      );
    }
  }
  lines.push(...report.skipped.map((reason) => `- Skipped ${reason}`));
  lines.push(...faults(report).map((fault) => `- WRONG: ${fault}`));
  return lines.join('\n');
}

/** Texel's warm speed-up for each workload, as bars on a logarithmic scale. */
export function chart(results: Result[]): SVGElement {
  const add = (parent: Element | null, tag: string, attributes: object, text = ''): SVGElement => {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) {
      element.setAttribute(name, String(value));
    }
    element.textContent = text;
    return parent?.appendChild(element) ?? element;
  };
  const bars = results
    .filter(({backend}) => backend === 'texel')
    .map((result) => ({
      name: result.workload,
      gain: baselineOf(results, result).warmMs / result.warmMs,
    }));
  const logarithms = [0, 1, ...bars.map(({gain}) => Math.log2(gain))];
  const [low, high] = [Math.min(...logarithms), Math.max(...logarithms)];
  const xOf = (gain: number): number => 130 + (290 * (Math.log2(gain) - low)) / (high - low);
  const height = 36 + 22 * bars.length;
  const title = 'Warm speed-up over stock (log scale)';
  const svg = add(null, 'svg', {
    viewBox: `0 0 480 ${height}`,
    role: 'img',
    'aria-label': title,
    'font-family': 'system-ui, sans-serif',
    'font-size': 13,
    style: 'color-scheme: light dark; fill: light-dark(#1d2430, #e6eaf0)',
  });
  add(svg, 'rect', {width: 480, height, rx: 8, style: 'fill: light-dark(#fff, #222831)'});
  add(svg, 'text', {x: 130, y: 19, 'font-weight': 600}, title);
  bars.forEach(({name, gain}, i) => {
    const y = 30 + 22 * i;
    const [left, right] = [Math.min(xOf(1), xOf(gain)), Math.max(xOf(1), xOf(gain))];
    add(svg, 'text', {x: 122, y: y + 12, 'text-anchor': 'end'}, name);
    add(svg, 'rect', {
      x: left,
      y,
      width: right - left + 1,
      height: 16,
      style: `fill: light-dark(${gain >= 1 ? '#0b6bcb, #6cb4ff' : '#c2410c, #ff9c8f'})`,
    });
    add(svg, 'text', {x: right + 6, y: y + 12}, `${gain.toFixed(1)}x`);
  });
  return svg;
}
