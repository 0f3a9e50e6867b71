// Finds and imports a plugin's code, and the helper packages that it expects to be there.
import { readFileSync, statSync } from "node:fs"
import * as modules from "node:module"
import { isAbsolute, join } from "node:path"
import { pathToFileURL } from "node:url"

const IS_BUN = "Bun" in globalThis

// The URL from which the helper packages are resolved, once any plugin has needed them.
let helpers

// Makes the host's helper package, and the zod that comes with it, importable from any plugin.
export async function useHelpers({ package: helper, folder }) {
  if (helpers) return
  helpers = pathToFileURL(join(folder, "package.json")).href
  if (!IS_BUN) {
    const [scope] = helper.split("/")
    modules.register("./loader.mjs", import.meta.url, { data: { helpers, scope } })
    return
  }
  for (const name of [helper, `${helper}/tool`, "zod"]) {
    const exports = await import(Bun.resolveSync(name, folder))
    Bun.plugin({ setup: (build) => build.module(name, () => ({ exports, loader: "object" })) })
  }
}

// The URL of the file to import, for a plugin that is a file or a package's folder.
export function entryOf(path) {
  if (!statSync(path).isDirectory()) return pathToFileURL(path).href
  const manifest = JSON.parse(readFileSync(join(path, "package.json"), "utf8"))
  if (!manifest.name) {
    // This is a folder of Skillyard's cache, with the plugin as its one dependency.
    const [dependency] = Object.keys(manifest.dependencies)
    return entryOf(join(path, "node_modules", dependency))
  }
  const { exports, main = "index.js" } = manifest
  const file = exportedFile(exports?.["./server"] ?? exports) ?? main
  return entryOf(join(path, file))
}

function exportedFile(target) {
  if (typeof target !== "object") return target
  return exportedFile(target["."] ?? target.import ?? target.default)
}

export async function importPlugin(entry, isModule) {
  if (!IS_BUN) {
    if (entry.endsWith(".ts") && !process.features.typescript) {
      throw new Error("TypeScript needs Bun, or Node 22.18 or later")
    }
    if (isModule) modules.register("./loader.mjs", import.meta.url, { data: { entry } })
  }
  return import(entry)
}

export async function importZod(entry) {
  const zod = modules.createRequire(helpers ?? entry).resolve("zod")
  // Bun answers with the bare name for a module that `useHelpers` registered.
  return import(isAbsolute(zod) ? pathToFileURL(zod) : zod)
}
