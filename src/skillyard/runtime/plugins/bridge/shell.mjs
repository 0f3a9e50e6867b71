// The commonly used part of Bun's `$`, for Node. Interpolated values are data, never shell.
import { spawn } from "node:child_process"

function compile(strings, values) {
  const words = []
  let script = strings.raw[0]
  values.forEach((value, index) => {
    const open = script.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs, "").match(/['"]/)?.[0] ?? ""
    const refer = (word) => `"\${${words.push(String(word))}}"`
    script += value?.raw ?? open + [value].flat().map(refer).join(" ") + open
    script += strings.raw[index + 1]
  })
  return ["-c", script, "sh", ...words]
}

function execute(command, { cwd, env, throws = true, isQuiet }) {
  return new Promise((resolve, reject) => {
    const child = spawn("sh", command, { cwd, env, stdio: ["ignore", "pipe", "pipe"] })
    const [out, err] = [child.stdout, child.stderr].map((stream) => stream.toArray())
    child.on("error", reject).on("close", async (exitCode) => {
      const [stdout, stderr] = [Buffer.concat(await out), Buffer.concat(await err)]
      if (!isQuiet) process.stderr.write(Buffer.concat([stdout, stderr]))
      const result = { stdout, stderr, exitCode, text: () => `${stdout}`, json: () => JSON.parse(stdout) }
      if (exitCode && throws) reject(Object.assign(new Error(`exit code ${exitCode}`), result))
      else resolve(result)
    })
  })
}

function configurable(target, settings) {
  const set = (change) => (Object.assign(settings, change), target)
  return Object.assign(target, {
    cwd: (cwd) => set({ cwd }),
    env: (env) => set({ env }),
    quiet: () => set({ isQuiet: true }),
    throws: (throws) => set({ throws }),
    nothrow: () => set({ throws: false }),
  })
}

export function shell() {
  const defaults = {}
  return configurable((strings, ...values) => {
    const settings = { ...defaults }
    let running
    const start = () => (running ??= execute(compile(strings, values), settings))
    const command = {
      then: (...handlers) => start().then(...handlers),
      catch: (handler) => start().catch(handler),
      finally: (handler) => start().finally(handler),
      text: async () => (await command.quiet()).text(),
      json: async () => (await command.quiet()).json(),
      async *lines() {
        yield* (await command.text()).split("\n")
      },
    }
    return configurable(command, settings)
  }, defaults)
}
