// Sets Jasmine up in a page. Import it before any file with specs.
import jasmineRequire from 'jasmine-core/lib/jasmine-core/jasmine.js';

const jasmine = jasmineRequire.core(jasmineRequire);
Object.assign(globalThis, jasmineRequire.interface(jasmine, jasmine.getEnv()));
globalThis.jasmine.DEFAULT_TIMEOUT_INTERVAL = 300_000;

/**
 * Runs the specs whose full names `includes` accepts, reports each failure, and gives the counts.
 * `prepare` gets each spec's name before it runs, and may give a note for its failure.
 */
export async function runSpecs(includes, report, prepare = () => '') {
  let note = '';
  const counts = {passed: 0, failed: 0};
  const noteFailures = ({fullName, failedExpectations}) => {
    if (failedExpectations.length === 0) return;
    counts.failed++;
    const message = failedExpectations[0].message.slice(0, 400);
    report(`FAIL ${fullName ?? 'outside any spec'}${note}: ${message}`);
  };
  const env = jasmine.getEnv();
  env.configure({random: false, specFilter: (spec) => includes(spec.getFullName())});
  env.addReporter({
    specStarted({fullName}) {
      note = prepare(fullName);
    },
    specDone(result) {
      if (result.status === 'passed') counts.passed++;
      noteFailures(result);
    },
    suiteDone: noteFailures,
    jasmineDone: noteFailures,
  });
  await env.execute();
  return counts;
}
