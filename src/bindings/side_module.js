// Starts a small module on this one's memory, and gives a pointer to its function `entry`;
// null if this engine lacks some instruction in it.
addToLibrary({
  linkSideModule__deps: ['$wasmTable'],
  linkSideModule: (address, size) => {
    const bytes = HEAPU8.slice(address, address + size);
    if (wasmMemory.buffer[Symbol.toStringTag] === 'SharedArrayBuffer') {
      // The import has to say so, in the flags that follow its name and kind.
      const before = 'memory\x02';
      bytes[String.fromCharCode(...bytes).indexOf(before) + before.length] |= 2;
    }
    if (!WebAssembly.validate(bytes)) return 0;
    const module = new WebAssembly.Module(bytes);
    const {exports} = new WebAssembly.Instance(module, {env: {memory: wasmMemory}});
    return wasmTable.grow(1, exports.entry);
  },
});
