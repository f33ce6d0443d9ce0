// A package whose root is `tfjs-backend-texel/webgl`, since npm's `overrides` cannot name a subpath.
import fs from 'node:fs';
import path from 'node:path';
import {root} from '../setup/shell.js';

/**
 * @param {Record<string, any>} main the package.json of Texel itself
 * @returns {Array<[name: string, text: string]>}
 */
export function dropInFiles({name, version, license, peerDependencies}) {
  const manifest = {
    name: `${name}-drop-in`,
    version,
    description: 'Texel in the place of @tensorflow/tfjs-backend-webgl',
    license,
    type: 'module',
    main: './index.cjs',
    module: './index.js',
    types: './index.d.cts',
    sideEffects: true,
    exports: {
      '.': {import: './index.js', require: './index.cjs'},
      './package.json': './package.json',
    },
    dependencies: {[name]: version},
    peerDependencies,
  };
  const reExport = `export * from '${name}/webgl';\n`;
  const override = {
    overrides: {'@tensorflow/tfjs-backend-webgl': `npm:${manifest.name}@${version}`},
  };
  const readme = `# ${manifest.name}

Puts \`${name}\` in the place of TensorFlow.js's WebGL backend, with no change to an app's
source. Add this to its package.json:

\`\`\`json
${JSON.stringify(override, null, 2)}
\`\`\`
`;
  return [
    ['package.json', `${JSON.stringify(manifest, null, 2)}\n`],
    ['index.js', reExport],
    ['index.cjs', `module.exports = require('${name}/webgl');\n`],
    ['index.d.ts', reExport],
    ['index.d.cts', reExport],
    ['README.md', readme],
    ['LICENSE', fs.readFileSync(path.join(root, 'LICENSE'), 'utf8')],
  ];
}
