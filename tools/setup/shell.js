// Running other programs, and telling the user what is going on.
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Downloads live outside the checkout, so that clones share them. */
export const cache =
  process.env.TEXEL_CACHE ??
  path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'texel');

/** A failure whose message tells the user all that they need: shown without a stack. */
export class UserError extends Error {}

/** This machine lacks a driver, a browser or a program that some tests need. */
export class MissingTool extends UserError {}

/** @param {string} message */
export function announce(message) {
  console.log(`\n==> ${message}`);
}

/**
 * @param {string} name
 * @returns {string | undefined} the program's full path, if it is on PATH
 */
export function which(name) {
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.statSync(file, {throwIfNoEntry: false})?.isFile());
}

/**
 * Runs a program with its output shown.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {boolean} whether it succeeded
 */
export function attempt(program, args, options = {}) {
  return spawnSync(program, args, {cwd: root, stdio: 'inherit', ...options}).status === 0;
}

/**
 * As `attempt`, for a program that has to succeed.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  if (!attempt(program, args, options)) {
    throw new UserError(`${path.basename(program)} failed; its output is above.`);
  }
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {string} what the program printed; empty if it could not start
 */
export function outputOf(program, args, options = {}) {
  return String(spawnSync(program, args, {cwd: root, ...options}).stdout ?? '');
}
