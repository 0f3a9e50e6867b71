// What a plugin in the v2 style is given: one whose `setup` registers its hooks and tools.
// They are turned into v1 hooks, which are all that the rest of the bridge knows.
import { partialApi } from "./partial.mjs"

// `renamed` has v2's own names for some tools and arguments, which its guards look for.
// `hooks` fills up as the plugin uses `context`.
export function contextV2(directory, options, renamed, note) {
  const hooks = { tool: {} }

  async function hook(name, run) {
    const adapt = ADAPTERS[name]
    if (!adapt) throw new Error(`Skillyard cannot serve the tool hook \`${name}\``)
    const earlier = hooks[`tool.${name}`]
    const added = adapt(run, renamed)
    hooks[`tool.${name}`] = async (input, output) => {
      await earlier?.(input, output)
      await added(input, output)
    }
  }

  function add(tool) {
    hooks.tool[tool.name] = asV1Tool(tool)
  }

  async function transform(change) {
    return change(partialApi("tools", { add }, note))
  }

  const api = partialApi("ctx", { tool: { hook, transform } }, note)
  const data = { location: { directory }, options: options ?? {} }
  const context = new Proxy(data, { get: (_, key) => data[key] ?? api[key] })
  return { hooks, context }
}

const ADAPTERS = { "execute.before": adaptBefore, "execute.after": adaptAfter }

function adaptBefore(run, renamed) {
  return async (input, output) => {
    const call = asV2Call(input, output.args, renamed)
    await run(call)
    const toV1 = argumentNames(input.tool, renamed).map(([v1, v2]) => [v2, v1])
    const changed = withKeysRenamed(call.input, toV1)
    // Only a change to the object itself counts, so it is emptied and filled again.
    for (const key of Object.keys(output.args)) delete output.args[key]
    Object.assign(output.args, changed)
  }
}

function adaptAfter(run, renamed) {
  return async ({ args, ...input }, output) => {
    const result = { content: [{ type: "text", text: output.output }], metadata: output.metadata }
    const call = { ...asV2Call(input, args, renamed), status: "completed", result }
    await run(call)
    output.output = textOf(call.result)
  }
}

function asV2Call({ tool, callID, ...rest }, args, renamed) {
  return {
    ...rest,
    id: callID,
    tool: renamed.tools[tool] ?? tool,
    input: withKeysRenamed(args, argumentNames(tool, renamed)),
  }
}

function asV1Tool({ description, input, execute }) {
  async function run(args, { callID, abort, ...rest }) {
    const context = { ...rest, id: callID, signal: abort, async progress() {} }
    return textOf(await execute(args, context))
  }
  return { description, parameters: input, execute: run }
}

// Pairs of an argument's name in v1 and in v2.
function argumentNames(tool, renamed) {
  return Object.entries(renamed.args[tool] ?? {})
}

function withKeysRenamed(object, pairs) {
  const copy = { ...object }
  for (const [from, to] of pairs) {
    if (from in copy) {
      const value = copy[from]
      delete copy[from]
      copy[to] = value
    }
  }
  return copy
}

function textOf({ content = "" } = {}) {
  if (typeof content === "string") return content
  return content.map((part) => part.text ?? "").join("\n")
}
