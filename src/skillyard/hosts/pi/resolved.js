// An extension that prints the files that pi has resolved from its settings, and loads none.
import { writeSync } from "node:fs"
import { DefaultPackageManager, getAgentDir, SettingsManager } from "@earendil-works/pi-coding-agent"

export default function (pi) {
  pi.on("session_start", async (_, context) => {
    const { cwd } = context
    const agentDir = getAgentDir()
    const projectTrusted = context.isProjectTrusted()
    const settingsManager = SettingsManager.create(cwd, agentDir, { projectTrusted })
    const resolved = await new DefaultPackageManager({ cwd, agentDir, settingsManager }).resolve()
    const { extensions, skills, prompts } = resolved
    const packaged = [...skills, ...prompts].filter((file) => file.metadata.origin === "package")
    for (const { path, enabled, metadata } of [...extensions, ...packaged]) {
      const row = { type: "resolved", path, enabled, root: metadata.packageRoot }
      writeSync(2, `${JSON.stringify(row)}\n`)
    }
  })
}
