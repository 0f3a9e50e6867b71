// Gives Node two habits of the host's own runtime: a plugin's `.js` may be an ES module whatever
// the nearest package.json says, and the host's helper package needs no install.
const entries = new Set()
let helpers
let scope

export function initialize(data) {
  helpers = data.helpers ?? helpers
  scope = data.scope ?? scope
  entries.add(data.entry)
}

export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context)
  } catch (error) {
    const [first] = specifier.split("/")
    if (helpers && (first === scope || first === "zod")) {
      return next(specifier, { ...context, parentURL: helpers })
    }
    if (specifier.startsWith(".")) return next(`${specifier}.js`, context)
    throw error
  }
}

export function load(url, context, next) {
  return next(url, entries.has(url) ? { ...context, format: "module" } : context)
}
