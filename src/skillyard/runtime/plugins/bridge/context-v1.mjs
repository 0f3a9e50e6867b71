// What a plugin in the v1 style is given: one that exports functions which return hooks.
import { partialApi } from "./partial.mjs"
import { shell } from "./shell.mjs"

export function contextV1(directory, worktree, note) {
  async function log({ body }) {
    note("log", body.message)
    return { data: true }
  }
  return {
    client: partialApi("client", { app: { log }, tui: { showToast: log } }, note),
    project: { id: "skillyard", worktree },
    directory,
    worktree,
    $: globalThis.Bun?.$ ?? shell(),
  }
}
