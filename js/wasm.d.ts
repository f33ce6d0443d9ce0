// What the build links in; see tools/build/module.js.

declare module 'texel:glue' {
  /** Runs Emscripten's glue code, which fills `module` in when `start` is called. */
  export default function runGlue(
    module: object,
    Worker: new () => object,
  ): {
    imports: WebAssembly.Imports;
    start(instance: WebAssembly.Instance, module: WebAssembly.Module): void;
  };
  /** The same code as text, for workers. */
  export const workerScript: string;
  /** Which of the module's bytes says whether its memory is shared. */
  export const memoryFlagsAt: number;
}

declare module 'texel:wasm' {
  /** The module's bytes as text. Each is given by its rank in `byFrequency`. */
  const spelling: {
    /** The code of the character for 0, and how many characters there are. */
    first: number;
    digits: number;
    /** Lower ranks are one character. Each higher character starts a rank of two. */
    singles: number;
    byFrequency: number[];
    length: number;
    text: string;
  };
  export default spelling;
}

declare module 'texel:kernels' {
  /** The module's `kernelTable()`, read at build time so that an import need not compile it. */
  const table: Array<[name: string, returnsList?: true]>;
  export default table;
}

declare const PACKAGE_VERSION: string;
