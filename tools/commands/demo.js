// npm run demo [-- --port=N]
import {serve} from '../browser/server.js';
import {readOptions} from '../options.js';
import {UserError, announce} from '../setup/shell.js';
import {main as build} from './build.js';

/** @param {string[]} args */
export async function main(args) {
  const {port} = readOptions(args, {port: '8080'}).options;
  await build(['--no-types']);
  const {origin} = await serve(Number(port)).catch((error) => {
    throw new UserError(
      `Cannot serve on port ${port}: ${error.message}\nChoose another: npm run demo -- --port=8081`,
    );
  });
  announce(`The demo is at ${origin}/ (Ctrl+C stops it)`);
}
