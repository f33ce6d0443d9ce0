/**
 * Sends the calls of a method to `handle`, until the returned function is called. `proceed` makes
 * the call as it would have been made.
 */
export function intercept<Self>(
  owner: Self,
  name: string,
  handle: (proceed: () => unknown, args: unknown[], self: Self) => unknown,
): () => void {
  const methods = owner as Record<string, (...args: unknown[]) => unknown>;
  const original = methods[name];
  const isInherited = !Object.getOwnPropertyDescriptor(owner, name);
  methods[name] = function (this: Self, ...args) {
    return handle(() => original.apply(this, args), args, this);
  };
  return () => {
    if (isInherited) delete methods[name];
    else methods[name] = original;
  };
}
