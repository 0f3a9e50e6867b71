// Loads plugins and calls their hooks for Skillyard. Each line of input is one JSON request.
import { basename, extname } from "node:path"
import { createInterface } from "node:readline"
import { contextV1 } from "./context-v1.mjs"
import { contextV2 } from "./context-v2.mjs"
import { entryOf, importPlugin, importZod, useHelpers } from "./modules.mjs"

// Plugins print too, so each of our own messages starts with this.
const MARKER = "\x1e"
const [directory, worktree] = process.argv.slice(2)
// Taken now, before any plugin can replace it.
const write = process.stdout.write.bind(process.stdout)
// By plugin: a list with one object of hooks for each of its exports.
const plugins = new Map()

function send(message, onSent) {
  write(`${MARKER}${JSON.stringify(message)}\n`, onSent)
}

function messageOf(error) {
  return String(error?.message ?? error)
}

function crash(error) {
  const plugin = [...plugins.keys()].find((name) => error?.stack?.includes(basename(name)))
  send({ crash: messageOf(error), plugin }, () => process.exit(1))
}

// A file of tools names its default export after itself, and the others `file_export`.
function toolsOfFile(exported, path) {
  const stem = basename(path, extname(path))
  const tools = {}
  for (const [name, tool] of Object.entries(exported)) {
    tools[name === "default" ? stem : `${stem}_${name}`] = tool
  }
  return tools
}

// Starts a plugin in whichever style it is written, and gives its objects of hooks.
async function start(exported, { kind, path, options, style }, note) {
  if (kind === "tool") return [{ tool: toolsOfFile(exported, path) }]
  const main = exported.default
  if (main?.setup && (style.prefersSetup || !main.server)) {
    const { context, hooks } = contextV2(directory, options, style.renamed, note)
    await main.setup(context)
    return [hooks]
  }
  // A function that is exported under two names runs once.
  const factories = main?.server ? [main.server] : new Set(Object.values(exported))
  const started = []
  for (const factory of factories) {
    if (typeof factory !== "function") throw new Error("each of its exports must be a function")
    const hooks = await factory(contextV1(directory, worktree, note), options ?? undefined)
    started.push(hooks ?? {})
  }
  if (!started.length) throw new Error("it exports nothing")
  return started
}

async function describeTools(started, entry) {
  const tools = {}
  for (const hooks of started) {
    for (const [name, tool] of Object.entries(hooks.tool ?? {})) {
      const parameters = tool.parameters ?? (await schemaOf(tool.args, entry))
      tools[name] = { description: tool.description ?? "", parameters }
    }
  }
  return tools
}

// Each of a tool's `args` is a Zod type, or else already JSON Schema.
async function schemaOf(args = {}, entry) {
  const usesZod = Object.values(args).some((arg) => arg?._zod || arg?._def)
  if (!usesZod) return { type: "object", properties: args, required: Object.keys(args) }
  const { z } = await importZod(entry)
  return z.toJSONSchema(z.object(args), { io: "input" })
}

const requests = {
  async load(request) {
    const note = (level, text) => send({ level, note: `${request.plugin}: ${text}` })
    plugins.set(request.plugin, []) // Already now, so that a crash during its start can name it.
    if (request.helpers) await useHelpers(request.helpers)
    const entry = entryOf(request.path)
    const exported = await importPlugin(entry, request.isModule)
    const started = await start(exported, request, note)
    plugins.set(request.plugin, started)
    const tools = await describeTools(started, entry)
    const hooks = started.flatMap(Object.keys).filter((name) => name !== "tool")
    return { hooks, tools }
  },

  async hook({ plugin, name, values }) {
    const [, output] = values
    const args = output?.args
    for (const hooks of plugins.get(plugin)) await hooks[name]?.(...values)
    // As in the host, changing the arguments counts and replacing them does not.
    if (args) output.args = args
    return values
  },

  async execute({ plugin, name, args, context }) {
    const owner = plugins.get(plugin).findLast((hooks) => hooks.tool?.[name])
    const ask = () => Promise.reject(new Error("Skillyard cannot serve `context.ask`"))
    const abort = new AbortController().signal
    const result = await owner.tool[name].execute(args, { ...context, abort, ask, metadata() {} })
    if (typeof result === "string") return result
    return result?.output ?? JSON.stringify(result) ?? ""
  },
}

process.chdir(directory)
process.on("uncaughtException", crash)
process.on("unhandledRejection", crash)

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line)
  try {
    send({ result: await requests[request.do](request) })
  } catch (error) {
    send({ error: messageOf(error) })
  }
}
process.exit(0)
