// Loads OpenCode plugins and calls their hooks for Skillyard. One JSON request a line.
import { readFileSync, statSync } from "node:fs"
import * as modules from "node:module"
import { basename, extname, isAbsolute, join } from "node:path"
import { createInterface } from "node:readline"
import { pathToFileURL } from "node:url"
import { contextV1, contextV2 } from "./contexts.mjs"

const [directory, worktree] = process.argv.slice(2)
const write = process.stdout.write.bind(process.stdout)
const send = (message, then) => write(`\x1e${JSON.stringify(message)}\n`, then)
const plugins = new Map()
const isBun = "Bun" in globalThis
let helpers

process.chdir(directory)
for (const failure of ["uncaughtException", "unhandledRejection"]) {
  process.on(failure, (error) => {
    const plugin = [...plugins.keys()].find((name) => error?.stack?.includes(basename(name)))
    send({ crash: String(error?.message ?? error), plugin }, () => process.exit(1))
  })
}

function entryOf(path) {
  if (!statSync(path).isDirectory()) return pathToFileURL(path).href
  const manifest = JSON.parse(readFileSync(join(path, "package.json"), "utf8"))
  if (!manifest.name) return entryOf(join(path, "node_modules", Object.keys(manifest.dependencies)[0]))
  const pick = (to) => (typeof to === "object" ? pick(to["."] ?? to.import ?? to.default) : to)
  const { exports, main = "index.js" } = manifest
  return entryOf(join(path, pick(exports?.["./server"] ?? exports) ?? main))
}

async function useHelpers(folder) {
  helpers = pathToFileURL(join(folder, "package.json")).href
  if (!isBun) return modules.register("./loader.mjs", import.meta.url, { data: { helpers } })
  for (const name of ["@opencode-ai/plugin", "@opencode-ai/plugin/tool", "zod"]) {
    const exports = await import(Bun.resolveSync(name, folder))
    Bun.plugin({ setup: (build) => build.module(name, () => ({ exports, loader: "object" })) })
  }
}

async function schemaOf(args = {}, entry) {
  if (!Object.values(args).some((arg) => arg?._zod || arg?._def)) {
    return { type: "object", properties: args, required: Object.keys(args) }
  }
  const zod = modules.createRequire(helpers ?? entry).resolve("zod")
  const { z } = await import(isAbsolute(zod) ? pathToFileURL(zod) : zod)
  return z.toJSONSchema(z.object(args), { io: "input" })
}

async function instances(exported, { kind, path, options, style }, note) {
  const main = exported.default
  if (kind === "tool") {
    const stem = basename(path, extname(path))
    const named = ([name, tool]) => [name === "default" ? stem : `${stem}_${name}`, tool]
    return [{ tool: Object.fromEntries(Object.entries(exported).map(named)) }]
  }
  if (main?.setup && (style.prefersSetup || !main.server)) {
    const { context, hooks } = contextV2(directory, options, style.renamed, note)
    await main.setup(context)
    return [hooks]
  }
  const found = []
  for (const start of main?.server ? [main.server] : new Set(Object.values(exported))) {
    if (typeof start !== "function") throw new Error("each of its exports must be a function")
    found.push((await start(contextV1(directory, worktree, note), options ?? undefined)) ?? {})
  }
  if (!found.length) throw new Error("it exports nothing")
  return found
}

const requests = {
  async load(request) {
    const note = (level, text) => send({ level, note: `${request.plugin}: ${text}` })
    plugins.set(request.plugin, [])
    if (request.helpers && !helpers) await useHelpers(request.helpers)
    const entry = entryOf(request.path)
    if (!isBun && entry.endsWith(".ts") && !process.features.typescript) {
      throw new Error("TypeScript needs Bun, or Node 22.18 or later")
    }
    if (!isBun && request.isModule) modules.register("./loader.mjs", import.meta.url, { data: { entry } })
    const all = await instances(await import(entry), request, note)
    plugins.set(request.plugin, all)
    const tools = {}
    for (const [name, tool] of all.flatMap((hooks) => Object.entries(hooks.tool ?? {}))) {
      const parameters = tool.parameters ?? (await schemaOf(tool.args, entry))
      tools[name] = { description: tool.description ?? "", parameters }
    }
    return { hooks: all.flatMap(Object.keys).filter((name) => name !== "tool"), tools }
  },

  async hook({ plugin, name, values }) {
    const { args } = values[1] ?? {}
    for (const hooks of plugins.get(plugin)) await hooks[name]?.(...values)
    // As in the host, changing the arguments counts and replacing them does not.
    if (args) values[1].args = args
    return values
  },

  async execute({ plugin, name, args, context }) {
    const tool = plugins.get(plugin).findLast((hooks) => hooks.tool?.[name]).tool[name]
    const ask = () => Promise.reject(new Error("Skillyard cannot serve `context.ask`"))
    const abort = new AbortController().signal
    const result = await tool.execute(args, { ...context, abort, ask, metadata() {} })
    return typeof result === "string" ? result : (result?.output ?? JSON.stringify(result) ?? "")
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line)
  try {
    send({ result: await requests[request.do](request) })
  } catch (error) {
    send({ error: String(error?.message ?? error) })
  }
}
process.exit(0)
