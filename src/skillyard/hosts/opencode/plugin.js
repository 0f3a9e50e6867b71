// Written by `skillyard connect`, and deleted by `skillyard connect --remove`. Edits are not kept.
// One file for OpenCode v1 (`server`) and v2 (`setup`). Every decision is made by Skillyard.
import { execFile } from "node:child_process"

const { command, tools, v1Host } = __SETTINGS__
// Asked for under a name of its own, so that a rule about the tool cannot answer for the user.
const WRITE = "skill_management_write"

function skillyard(words, input) {
  return new Promise((resolve, reject) => {
    const [program, ...start] = command
    const options = { maxBuffer: 64 << 20, windowsHide: true }
    const child = execFile(program, [...start, ...words, "--json"], options, (error, output) => {
      try {
        resolve(JSON.parse(output))
      } catch {
        reject(new Error(`Skillyard failed: ${error?.message ?? output}`))
      }
    })
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(input))
  })
}

async function call(tool, input, { host, agent, directory }, ask) {
  const words = ["call", tool, `--host=${host}`, `--agent=${agent}`, "-C", directory]
  let answer = await skillyard(words, input)
  if (answer.request) {
    await ask(answer.request)
    answer = await skillyard([...words, "--yes"], input)
  }
  return answer.text ?? answer.error.message
}

function askLast(holder) {
  const { [WRITE]: own, ...others } = holder.permission ?? {}
  holder.permission = { ...others, [WRITE]: own === "deny" ? "deny" : "ask" }
}

async function server() {
  const asked = new Set()
  const define = ({ name, description, parameters }) => ({
    description,
    args: parameters.properties,
    execute: (input, context) =>
      call(name, input, { ...context, host: v1Host }, async ({ subject, reason }) => {
        const metadata = { change: reason }
        await context.ask({ permission: WRITE, patterns: [subject], always: [], metadata })
        if (!asked.delete(context.callID)) throw new Error("Refused: the user was not asked.")
      }),
  })
  return {
    tool: Object.fromEntries(tools.map((tool) => [tool.name, define(tool)])),
    // Plain `args` would all be required.
    "tool.definition": async ({ toolID }, output) => {
      const tool = tools.find(({ name }) => name === toolID)
      if (tool) output.jsonSchema = tool.parameters
    },
    config: async (config) => [config, ...Object.values(config.agent ?? {})].forEach(askLast),
    event: async ({ event }) => {
      const { permission, tool } = event.properties ?? {}
      if (event.type === "permission.asked" && permission === WRITE) asked.add(tool?.callID)
    },
  }
}

async function setup(ctx) {
  const { directory } = ctx.location
  await ctx.permission.hook("evaluate", (request) => {
    if (request.action === WRITE && request.effect === "allow") request.effect = "ask"
  })
  const define = ({ name, description, parameters }) => ({
    name,
    description,
    input: parameters,
    options: { codemode: false },
    execute: async (input, { agent, sessionID }) => ({
      content: await call(name, input, { host: "opencode-v2", agent, directory }, (request) => {
        const metadata = { change: request.reason }
        const resources = [request.subject]
        return ctx.permission.assert({ action: WRITE, resources, sessionID, agent, metadata })
      }),
    }),
  })
  await ctx.tool.transform((registry) => tools.forEach((tool) => registry.add(define(tool))))
}

export default { id: "skillyard", server, setup }
