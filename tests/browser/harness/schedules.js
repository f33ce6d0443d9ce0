// Running work under each of its schedules, by way of `useTuning`.
import * as tf from '@tensorflow/tfjs-core';
import {explain, useTuning} from '../../../dist/index.js';

const pick = (renderer, choices) => useTuning({version: 1, renderer, choices});

/**
 * Calls `check(label)` until every work of `fn` has had each of its schedules, and gives their
 * names. Afterwards the planner chooses again.
 */
export async function forEachSchedule(fn, check) {
  const {renderer, passes} = await explain(() => tf.tidy(fn));
  const menus = [...new Map(passes.map(({work, schedules}) => [work, schedules]))].filter(
    ([work]) => work,
  );
  const pickEach = (nameOf) => {
    const choices = menus.map(([work, schedules]) => ({work, schedule: nameOf(schedules)}));
    pick(renderer, choices);
    return choices.map(({schedule}) => schedule).join(', ');
  };
  try {
    const most = Math.max(1, ...menus.map(([, schedules]) => schedules.length));
    for (let rank = 0; rank < most; rank++) {
      await check(pickEach((schedules) => (schedules[rank] ?? schedules[0]).name));
    }
  } finally {
    pickEach(() => 'none');
  }
  return menus.flatMap(([, schedules]) => schedules.map(({name}) => name));
}
