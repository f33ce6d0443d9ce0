// Seeded random programs, whose every read is compared with plain evaluation.
// For a longer run: npm test -- programs --flags=FIRST_SEED:100,SEEDS:500
import {useBackend} from './harness/backends.js';
import {chooser} from './harness/choices.js';
import {Page} from './programs/page.js';
import {optimizationNames, settingsFor} from './programs/settings.js';
import {World} from './programs/world.js';

const STEPS = 30;
/** A program that hangs the driver may take minutes for each try. */
const SHORTENING_MS = 180_000;

/** The engine's own, besides the optimizations. */
const MECHANISMS = [
  'hostForNow',
  'standIns',
  'waitingJobs',
  'overflow',
  'unpinning',
  'backups',
  'restores',
  'pauses',
  'modelReplays',
];

/** Gives the world as the program leaves it. */
async function play(settings, steps) {
  const world = await World.open(settings);
  const page = new Page(world);
  for (const step of steps) if (!world.failure) await page.step(step);
  await page.finish();
  world.close();
  return world;
}

/** Leaves out every step without which the program fails too. */
async function shortened(failure, settings, steps) {
  const deadline = performance.now() + SHORTENING_MS;
  for (let i = steps.length - 1; i >= 0 && performance.now() < deadline; i--) {
    const fewer = steps.toSpliced(i, 1);
    const shorter = (await play(settings, fewer)).failure;
    if (shorter) [failure, steps] = [shorter, fewer];
  }
  return failure;
}

export async function run({flags: {FIRST_SEED = 0, SEEDS = 12, ...flags}}, report) {
  await useBackend('texel');
  const optimizations = optimizationNames();
  const reached = new Map([...optimizations, ...MECHANISMS].map((name) => [name, 0]));
  const counts = {passed: 0, failed: 0};
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const choices = chooser(seed);
    const settings = settingsFor(seed, choices, optimizations);
    Object.assign(settings.flags, flags);
    const steps = Array.from({length: STEPS}, choices.newSeed);
    const world = await play(settings, steps);
    for (const [name, times] of reached) reached.set(name, times + world.timesReached(name));
    const {failure} = world;
    counts[failure ? 'failed' : 'passed']++;
    if (!failure) continue;
    report(`FAIL seed ${seed}: ${failure.fault}`);
    // Shortening takes as long as many programs, and later failures tend to have the same cause.
    if (counts.failed > 1) continue;
    const {fault, listing} = await shortened(failure, settings, steps);
    report(['In short:', ...listing, `// ${fault}`].join('\n  '));
  }

  report(`${SEEDS} random programs reached: ${[...reached].flat().join(' ')}`);
  const missed = [...reached.keys()].filter((name) => reached.get(name) === 0);
  if (missed.length > 0) report(`FAIL no program reached ${missed.join(', ')}`);
  counts[missed.length > 0 ? 'failed' : 'passed']++;
  return counts;
}
