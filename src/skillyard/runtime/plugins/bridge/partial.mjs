// A stand-in for an API of which Skillyard serves only a part.

// An object with the members of `served`. Any other member, at any depth, is a function that
// reports its own name and fails, so that the user learns which call the plugin needed.
export function partialApi(path, served, note) {
  function refuse() {
    const message = `Skillyard cannot serve \`${path}\``
    note("warning", message)
    throw new Error(message)
  }
  return new Proxy(refuse, {
    get(_, key) {
      // With a `then`, `await` would take the object for a promise.
      if (typeof key !== "string" || key === "then") return undefined
      const value = served?.[key]
      const isBranch = value === undefined || value?.constructor === Object
      return isBranch ? partialApi(`${path}.${key}`, value, note) : value
    },
  })
}
