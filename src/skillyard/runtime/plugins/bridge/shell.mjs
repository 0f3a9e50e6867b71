// The commonly used part of Bun's `$`, for Node. Interpolated values are data, never shell.
import { spawn } from "node:child_process"

// By its full path, because Windows looks for a bare name in the working folder first.
const SHELL = process.argv[4]
const ESCAPED = String.raw`\\.` // \"
const SINGLE_QUOTED = "'[^']*'" // 'a b'
const DOUBLE_QUOTED = String.raw`"(?:[^"\\]|\\.)*"` // "a \" b"
const CLOSED = new RegExp(`${ESCAPED}|${SINGLE_QUOTED}|${DOUBLE_QUOTED}`, "gs")

// The quote that is open at the end of `script`, or "".
function openQuote(script) {
  const [quote] = script.replace(CLOSED, "").match(/['"]/) ?? [""]
  return quote
}

// The arguments for `sh`. Each value is a positional parameter, which the script only refers to.
function compile(strings, values) {
  const parameters = []
  function referTo(word) {
    parameters.push(String(word))
    return '"${' + parameters.length + '}"'
  }

  let script = strings.raw[0]
  for (const [index, value] of values.entries()) {
    const quote = openQuote(script)
    const words = Array.isArray(value) ? value : [value]
    // As in Bun, `{ raw: text }` is the one way to put shell in.
    script += value?.raw ?? quote + words.map(referTo).join(" ") + quote
    script += strings.raw[index + 1]
  }
  return ["-c", script, "sh", ...parameters]
}

function execute(shellArguments, { cwd, env, throws = true, isQuiet }) {
  return new Promise((resolve, reject) => {
    if (!SHELL) throw new Error("`$` needs Bun, or a shell such as Git Bash")
    const child = spawn(SHELL, shellArguments, { cwd, env, stdio: ["ignore", "pipe", "pipe"] })
    const outputChunks = child.stdout.toArray()
    const errorChunks = child.stderr.toArray()
    child.on("error", reject)
    child.on("close", async (exitCode) => {
      const stdout = Buffer.concat(await outputChunks)
      const stderr = Buffer.concat(await errorChunks)
      if (!isQuiet) process.stderr.write(Buffer.concat([stdout, stderr]))
      const text = () => stdout.toString()
      const json = () => JSON.parse(stdout)
      const result = { stdout, stderr, exitCode, text, json }
      if (exitCode && throws) reject(Object.assign(new Error(`exit code ${exitCode}`), result))
      else resolve(result)
    })
  })
}

// Gives `target` the chainable methods that change `settings`, as in `.cwd(path).quiet()`.
function configurable(target, settings) {
  function set(change) {
    Object.assign(settings, change)
    return target
  }
  return Object.assign(target, {
    cwd: (cwd) => set({ cwd }),
    env: (env) => set({ env }),
    quiet: () => set({ isQuiet: true }),
    throws: (throws) => set({ throws }),
    nothrow: () => set({ throws: false }),
  })
}

// It starts only when it is awaited, so that its settings can be changed until then.
function lazyCommand(strings, values, settings) {
  let running
  function start() {
    running ??= execute(compile(strings, values), settings)
    return running
  }
  const command = {
    then: (...handlers) => start().then(...handlers),
    catch: (handler) => start().catch(handler),
    finally: (handler) => start().finally(handler),
    text: async () => (await command.quiet()).text(),
    json: async () => (await command.quiet()).json(),
    async *lines() {
      const text = await command.text()
      yield* text.split("\n")
    },
  }
  return configurable(command, settings)
}

export function shell() {
  const defaults = {}
  const $ = (strings, ...values) => lazyCommand(strings, values, { ...defaults })
  return configurable($, defaults)
}
