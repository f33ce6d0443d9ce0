// JavaScript's RegExp, lent to the StaticRegexReplace kernel.

/**
 * Gives the new text in UTF-8, or an error message as a string. It never throws: the module calls
 * it, and an exception must not unwind through WebAssembly.
 */
export function replaceMatches(
  text: Uint8Array,
  pattern: Uint8Array,
  rewrite: Uint8Array,
  isGlobal: boolean,
): Uint8Array | string {
  try {
    const decoder = new TextDecoder('utf-8', {ignoreBOM: true});
    const expression = new RegExp(decoder.decode(pattern), isGlobal ? 'g' : '');
    return new TextEncoder().encode(
      decoder.decode(text).replace(expression, decoder.decode(rewrite)),
    );
  } catch (error) {
    // The module takes only Latin-1 in a string, and the message may quote the pattern.
    return String(error).replace(/[^ -~]/g, '?');
  }
}
