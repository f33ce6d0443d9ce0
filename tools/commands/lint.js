// npm run lint [-- --fix] [FILE...]
import {execFile} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {promisify} from 'node:util';
import {inParallel} from '../in_parallel.js';
import {UserError, announce, attempt, outputOf, root, run} from '../setup/shell.js';
import {linter, toolchain} from '../setup/toolchain.js';

/** The compiler flags for clang-tidy: Emscripten's, which suit the native tests as well. */
function tidyFlags() {
  const {env, includeFolders} = toolchain();
  const flags = [
    '-std=c++20',
    '-Isrc',
    '-Itests/native',
    ...outputOf('em++', ['-fwasm-exceptions', '--cflags'], {env}).trim().split(/\s+/),
    ...includeFolders.map((folder) => `-idirafter${folder}`),
  ];
  // Parsing the standard library again for each file would take half of the time.
  const precompiled = path.join(root, 'build/lint.pch');
  fs.mkdirSync(path.dirname(precompiled), {recursive: true});
  const header = ['-xc++-header', 'src/core/precompiled.h', '-fpch-instantiate-templates'];
  run(linter('clang'), ['--no-default-config', ...flags, ...header, '-o', precompiled]);
  return [...flags, '-include-pch', precompiled];
}

/** @param {string[]} files */
async function clangTidy(files) {
  if (files.length === 0) return true;
  const flags = tidyFlags();
  let isClean = true;
  await inParallel(files, (file) => {
    const args = ['--quiet', file, '--', ...flags];
    return promisify(execFile)(linter('clang-tidy'), args, {cwd: root}).catch((error) => {
      console.log(error.stdout || error.message);
      isClean = false;
    });
  });
  return isClean;
}

/** @param {string[]} args with `--fix`, files are formatted and nothing is checked */
export async function main(args) {
  const {env} = toolchain();
  const named = args.filter((arg) => arg !== '--fix');
  const listed = () =>
    outputOf('git', ['ls-files', '--cached', '--others', '--exclude-standard']).split('\n');
  const files = (named.length > 0 ? named : listed()).filter((file) =>
    fs.existsSync(path.join(root, file)),
  );
  const cpp = files.filter((file) => /\.(cpp|h)$/.test(file));
  const scripts = files.filter((file) => /\.(js|ts|css|html)$/.test(file));
  /** @type {(program: string, options: string[], inputs: string[]) => boolean} */
  const over = (program, options, inputs) =>
    inputs.length === 0 || attempt(program, [...options, ...inputs], {env});

  /** @type {Record<string, () => boolean | Promise<boolean>>} */
  const steps = args.includes('--fix')
    ? {
        'clang-format': () => over(linter('clang-format'), ['-i'], cpp),
        Prettier: () => over('npx', ['prettier', '--write', '--log-level=warn'], scripts),
      }
    : {
        'clang-format': () => over(linter('clang-format'), ['--dry-run', '--Werror'], cpp),
        Prettier: () => over('npx', ['prettier', '--check'], scripts),
        ESLint: () =>
          over(
            'npx',
            ['eslint'],
            scripts.filter((file) => /\.[jt]s$/.test(file)),
          ),
        'tsc --strict': () =>
          ['.', 'tools', 'web'].every((project) =>
            attempt('npx', ['tsc', '-p', project, '--noEmit']),
          ),
        'clang-tidy': () => clangTidy(cpp.filter((file) => file.endsWith('.cpp'))),
      };
  const failed = [];
  for (const [name, step] of Object.entries(steps)) {
    announce(name);
    if (!(await step())) failed.push(name);
  }
  if (failed.length > 0) {
    throw new UserError(`Failed: ${failed.join(', ')}. \`npm run lint -- --fix\` formats.`);
  }
}
