// What the build links in; see tools/build/module.js.

declare module 'texel:glue' {
  /** Runs Emscripten's glue code, which fills `module` in when `start` is called. */
  export default function runGlue(module: object): {
    imports: WebAssembly.Imports;
    start(instance: WebAssembly.Instance): void;
  };
}

declare module 'texel:wasm' {
  export default function bytes(): Uint8Array<ArrayBuffer>;
}

declare module 'texel:kernels' {
  /** The module's `kernelTable()`, read at build time so that an import need not compile it. */
  const table: Array<[name: string, returnsList?: true]>;
  export default table;
}

declare const PACKAGE_VERSION: string;
