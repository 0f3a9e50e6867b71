// What each OpenCode version hands to a plugin, as far as Skillyard can serve it.
import { shell } from "./shell.mjs"

// An object in which every call that `known` lacks fails, and is reported, under its own name.
function partly(path, known, note) {
  const refuse = () => {
    note("warning", `Skillyard cannot serve \`${path}\``)
    throw new Error(`Skillyard cannot serve \`${path}\``)
  }
  return new Proxy(refuse, {
    get(_, key) {
      if (typeof key !== "string" || key === "then") return undefined
      const value = known?.[key]
      const isBranch = value === undefined || value?.constructor === Object
      return isBranch ? partly(`${path}.${key}`, value, note) : value
    },
  })
}

export function contextV1(directory, worktree, note) {
  const log = async ({ body }) => (note("log", body.message), { data: true })
  return {
    client: partly("client", { app: { log }, tui: { showToast: log } }, note),
    project: { id: "skillyard", worktree },
    directory,
    worktree,
    $: globalThis.Bun?.$ ?? shell(),
  }
}

// v2 has other names for some tools and arguments, and its guards look for those.
function translator({ tools, args }) {
  const swap = (names, input) => {
    for (const [from, to] of names) {
      if (from in input) [input[to]] = [input[from], delete input[from]]
    }
    return input
  }
  const names = (tool) => Object.entries(args[tool] ?? {})
  return {
    call: ({ tool, callID, ...rest }, input) => {
      return { ...rest, id: callID, tool: tools[tool] ?? tool, input: swap(names(tool), { ...input }) }
    },
    back: (tool, input) => swap(names(tool).map(([ours, theirs]) => [theirs, ours]), input),
  }
}

export function contextV2(directory, options, renamed, note) {
  const hooks = { tool: {} }
  const translate = translator(renamed)
  const adapters = {
    "execute.before": (run) => async (input, output) => {
      const call = translate.call(input, output.args)
      await run(call)
      const changed = translate.back(input.tool, { ...call.input })
      for (const key of Object.keys(output.args)) delete output.args[key]
      Object.assign(output.args, changed)
    },
    "execute.after": (run) => async ({ args, ...input }, output) => {
      const result = { content: [{ type: "text", text: output.output }], metadata: output.metadata }
      const call = { ...translate.call(input, args), status: "completed", result }
      await run(call)
      output.output = textOf(call.result)
    },
  }
  const hook = async (name, run) => {
    if (!adapters[name]) throw new Error(`Skillyard cannot serve the tool hook \`${name}\``)
    const [earlier, later] = [hooks[`tool.${name}`], adapters[name](run)]
    hooks[`tool.${name}`] = async (...values) => (await earlier?.(...values), later(...values))
  }
  const add = ({ name, description, input, execute }) => {
    const run = async (args, { callID, abort, ...rest }) =>
      textOf(await execute(args, { ...rest, id: callID, signal: abort, async progress() {} }))
    hooks.tool[name] = { description, parameters: input, execute: run }
  }
  const transform = async (change) => change(partly("tools", { add }, note))
  const served = partly("ctx", { tool: { hook, transform } }, note)
  const plain = { location: { directory }, options: options ?? {} }
  return { hooks, context: new Proxy(plain, { get: (own, key) => own[key] ?? served[key] }) }
}

function textOf({ content = "" } = {}) {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n")
}
