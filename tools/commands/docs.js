// npm run docs: writes docs/kernels.md from the C++ registry.
import fs from 'node:fs';
import path from 'node:path';
import {buildCpp} from '../build/cmake.js';
import {kernelsIn} from '../build/module.js';
import {root} from '../setup/shell.js';

export function kernelsPage() {
  const kernels = kernelsIn(buildCpp('wasm'));
  const rows = kernels
    .map(({name, runsOnHost}) => `| \`${name}\` | ${runsOnHost ? 'host' : 'GPU'} |`)
    .sort();
  return `# Kernels

\`npm run docs\` writes this page from the registry. All ${kernels.length} kernels run on both backends; on
\`texel-cpu\`, always on the host. On \`texel\`:

- **GPU** kernels never read back. They still run on the host when their inputs are there and all is
  smaller than \`TEXEL_HOST_THRESHOLD\`, and when they move or compare strings.
- **host** kernels read their inputs back, because they work on strings or because the shape of
  their output depends on the data.

| Kernel | Runs on |
| --- | --- |
${rows.join('\n')}
`;
}

export async function main() {
  fs.writeFileSync(path.join(root, 'docs/kernels.md'), kernelsPage());
}
