// The checks of public functions' arguments, for callers that no compiler has checked.

function describe(value: unknown): string {
  if (typeof value === 'string') return `the string ${JSON.stringify(value.slice(0, 40))}`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  const {dataId, constructor} = value as {dataId?: object; constructor?: {name: string}};
  // A bundler may have renamed the class of tensors.
  return dataId ? 'a tensor' : `an instance of ${constructor?.name ?? 'Object'}`;
}

/** Unless `isRight`, throws an error such as "warmUp: expected a function, not a tensor". */
export function expectArgument(
  isRight: unknown,
  caller: string,
  expected: string,
  value: unknown,
): asserts isRight {
  if (!isRight) throw new TypeError(`${caller}: expected ${expected}, not ${describe(value)}`);
}

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null;

export function expectFunction(caller: string, value: unknown): void {
  expectArgument(typeof value === 'function', caller, 'a function', value);
}

/** `types` has the type of each option, for when it is given. */
export function expectOptions(
  caller: string,
  options: unknown,
  types: Record<string, 'boolean' | 'function' | 'number'>,
): void {
  const expected = `options such as {${Object.keys(types).join(', ')}}`;
  expectArgument(isObject(options) && !Array.isArray(options), caller, expected, options);
  for (const [name, type] of Object.entries(types)) {
    const value: unknown = options[name as keyof object];
    expectArgument(
      value == null || typeof value === type,
      caller,
      `${name} to be a ${type}`,
      value,
    );
  }
}
