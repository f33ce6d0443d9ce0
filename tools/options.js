import {parseArgs} from 'node:util';
import {UserError} from './setup/shell.js';

/** A word stands for itself; anything else is JSON. */
const flagValue = (/** @type {string} */ text) =>
  /^(?!true$|false$)[a-z]/.test(text ?? '') ? text : JSON.parse(text);

/**
 * Reads a command's options, with `--only=REGEX` and `--flags=NAME:VALUE,...` among them.
 * @param {string[]} args
 * @param {Record<string, string | boolean>} defaults the command's own options
 * @returns {{names: string[], options: Record<string, any> & {only: string, flags: Record<string, unknown>}}}
 */
export function readOptions(args, defaults) {
  const specs = Object.entries({only: '', flags: '', ...defaults}).map(([name, value]) => [
    name,
    {type: typeof value, default: value},
  ]);
  try {
    const parsed = parseArgs({args, allowPositionals: true, options: Object.fromEntries(specs)});
    const values = /** @type {Record<string, any>} */ (parsed.values);
    const pairs = String(values.flags)
      .split(',')
      .filter(Boolean)
      .map((pair) => pair.split(':'));
    const flags = Object.fromEntries(pairs.map(([name, value]) => [name, flagValue(value)]));
    RegExp(values.only);
    return {names: parsed.positionals, options: {...values, only: values.only, flags}};
  } catch (error) {
    throw new UserError(
      `${/** @type {Error} */ (error).message}\nThe options are ${specs.map(([name]) => `--${name}`).join(', ')}.`,
    );
  }
}
