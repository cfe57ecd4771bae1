import { execFile } from "node:child_process"

// ask returns the reason that a hook gives, or nothing when it has no objection.
const ask = (hook, input) =>
  new Promise((resolve) => {
    const child = execFile(program, ["hook", hook, "--agent", "opencode"], (failure, answer) =>
      resolve(failure || !answer ? undefined : JSON.parse(answer).reason),
    )
    child.stdin?.on("error", () => {}).end(JSON.stringify(input))
  })

const hooks = {
  beforeTool: ({ directory }) => ({
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!["bash", "edit", "multiedit", "write", "apply_patch"].includes(tool)) return
      const reason = await ask("before-tool", { session_id: sessionID, cwd: directory, tool_name: tool, tool_input: args })
      if (reason) throw new Error(reason)
    },
  }),
  stop: ({ directory, client }, continued = new Set()) => ({
    event: async ({ event }) => {
      if (event.type !== "session.idle") return
      const id = event.properties.sessionID
      const reason = await ask("stop", { session_id: id, cwd: directory, stop_hook_active: continued.delete(id) })
      if (!reason) return
      continued.add(id)
      await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text: reason }] } })
    },
  }),
}

export const Seconder = async (context) => hooks[job](context)
