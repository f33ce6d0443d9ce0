// JavaScript's RegExp, lent to the StaticRegexReplace kernel.

/**
 * Gives the new text, or an error message, in UTF-8. It never throws: the module calls it,
 * and an exception must not unwind through WebAssembly.
 */
export function replaceMatches(
  text: Uint8Array,
  pattern: Uint8Array,
  rewrite: Uint8Array,
  isGlobal: boolean,
): {bytes: Uint8Array; isError: boolean} {
  const encoder = new TextEncoder();
  try {
    const decoder = new TextDecoder('utf-8', {ignoreBOM: true});
    // It takes no view of a memory that threads share.
    const decode = (bytes: Uint8Array): string => decoder.decode(bytes.slice());
    const expression = new RegExp(decode(pattern), isGlobal ? 'g' : '');
    const replaced = decode(text).replace(expression, decode(rewrite));
    return {bytes: encoder.encode(replaced), isError: false};
  } catch (error) {
    return {bytes: encoder.encode(String(error)), isError: true};
  }
}
