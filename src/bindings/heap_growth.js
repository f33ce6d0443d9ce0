// With workers, Emscripten asks before each access to the heap whether another thread has grown it.
// That took a twentieth of a frame's time on the GPU's path. So only the page's thread may grow the
// heap, and it need not ask. A worker allocates nothing but a few bytes as it starts.
/* global ENVIRONMENT_IS_WASM_WORKER, growMemory:writable, growMemViews:writable */
/* exported growMemory, growMemViews */
if (ENVIRONMENT_IS_WASM_WORKER) growMemory = () => 0;
else growMemViews = () => {};
