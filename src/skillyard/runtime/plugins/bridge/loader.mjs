// Gives Node two habits of the host's own runtime: a plugin's `.js` may be an ES module whatever
// the nearest package.json says, and `@opencode-ai/plugin` needs no install.
const entries = new Set()
let helpers

export function initialize(data) {
  helpers = data.helpers ?? helpers
  entries.add(data.entry)
}

export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context)
  } catch (error) {
    if (helpers && /^(@opencode-ai\/|zod\b)/.test(specifier)) {
      return next(specifier, { ...context, parentURL: helpers })
    }
    if (specifier.startsWith(".")) return next(`${specifier}.js`, context)
    throw error
  }
}

export function load(url, context, next) {
  return next(url, entries.has(url) ? { ...context, format: "module" } : context)
}
