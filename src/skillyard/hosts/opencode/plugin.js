// Written by `skillyard connect`, and deleted by `skillyard connect --remove`. Edits are not kept.
// One file for OpenCode v1 (`server`) and v2 (`setup`). Every decision is made by Skillyard.
import { execFile } from "node:child_process"

const { command, tools, is_searching, v1Host } = __SETTINGS__
// Asked for under a name of its own, so that a rule about the tool cannot answer for the user.
const WRITE = "skill_management_write"

const ENTRY = /^  <skill>\n    <(?:id|name)>(.*)<\/(?:id|name)>\n[^]*?\n  <\/skill>\n/gm
const OFFER_MILLISECONDS = 30_000

function skillyard(words, { host, agent, directory }, input, timeout = 0) {
  return new Promise((resolve, reject) => {
    const [program, ...start] = command
    const options = { maxBuffer: 64 << 20, windowsHide: true, timeout }
    const where = [`--host=${host}`, `--agent=${agent}`, "-C", directory, "--json"]
    const child = execFile(program, [...start, ...words, ...where], options, (error, output) => {
      try {
        resolve(JSON.parse(output))
      } catch {
        reject(new Error(`Skillyard failed: ${error?.message ?? output}`))
      }
    })
    child.stdin.on("error", () => {})
    child.stdin.end(input)
  })
}

async function call(tool, input, where, ask) {
  let answer = await skillyard(["call", tool], where, JSON.stringify(input))
  if (answer.request) {
    await ask(answer.request)
    answer = await skillyard(["call", tool, "--yes"], where, JSON.stringify(input))
  }
  return answer.text ?? answer.error.message
}

const textOf = (parts) => parts.flatMap((p) => (p.type === "text" && !p.synthetic ? p.text : [])).join(" ")

// Undefined if Skillyard fails, and the catalog then stays whole.
async function offerFor(message, where) {
  const line = `${message.replace(/\s+/g, " ")}\n`
  const asking = skillyard(["search", "-", "--offer"], where, line, OFFER_MILLISECONDS)
  const answer = await asking.catch(() => undefined)
  return answer?.ok ? answer : undefined
}

function shortened(system, offer) {
  const unlisted = new Set(offer?.unlisted)
  const notes = [`${offer?.note}\n`]
  return system.replace(ENTRY, (entry, id) => (unlisted.has(id) ? (notes.pop() ?? "") : entry))
}

function searchOnV1(directory) {
  const offers = new Map()
  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const offer = await offerFor(textOf(parts), { host: v1Host, agent: message.agent, directory })
      offers.set(sessionID, offer)
      if (!offer?.text || !parts.length) return
      const ids = { id: `${parts.at(-1).id}s`, sessionID, messageID: message.id }
      parts.push({ ...ids, type: "text", text: offer.text, synthetic: true })
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) =>
      system.forEach((text, n) => (system[n] = shortened(text, offers.get(sessionID)))),
  }
}

// v2 builds the messages anew for each request, so an earlier one gets its own offer again.
function searchOnV2(directory) {
  const texts = new Map()
  const latest = new Map()
  return async ({ sessionID, agent, system, messages }) => {
    const own = messages.filter(({ role }) => role === "user")
    const keyOf = (message) => `${sessionID} ${agent} ${textOf(message.content)}`
    const last = own.at(-1)
    if (last && latest.get(sessionID)?.key !== keyOf(last)) {
      const offer = await offerFor(textOf(last.content), { host: "opencode-v2", agent, directory })
      latest.set(sessionID, { key: keyOf(last), offer })
      texts.set(keyOf(last), offer?.text)
    }
    for (const message of own) {
      const text = texts.get(keyOf(message))
      if (text) messages[messages.indexOf(message)] = { ...message, content: [...message.content, { type: "text", text }] }
    }
    for (const part of system) part.text = shortened(part.text, latest.get(sessionID)?.offer)
  }
}

function askLast(holder) {
  const { [WRITE]: own, ...others } = holder.permission ?? {}
  holder.permission = { ...others, [WRITE]: own === "deny" ? "deny" : "ask" }
}

async function server({ directory }) {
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
    ...(is_searching && searchOnV1(directory)),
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
  if (is_searching) await ctx.session.hook("context", searchOnV2(directory))
  await ctx.tool.transform((registry) => tools.forEach((tool) => registry.add(define(tool))))
}

export default { id: "skillyard", server, setup }
