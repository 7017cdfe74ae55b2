// @ts-check
// Hands OpenCode's events to harness, and acts on its verdicts. Written by `harness init`; commit it.
import { execFile } from "node:child_process"
import { fileURLToPath } from "node:url"

/** @typedef {{ decision?: string, reason?: string, context?: string, notice?: string, output?: any }} Verdict */
/** @typedef {{ session_id: string, agent_id?: string, agent_type?: string }} Place */

const ROOT = fileURLToPath(new URL("../..", import.meta.url))
const COMMAND = "{command}"
/** The wired events, and how long each may take. @type {Record<string, number>} */
const SECONDS = { seconds: 0 }

/** Never rejects, since OpenCode takes an exception for a denial.
 * @type {(event: string, payload: object) => Promise<Verdict>} */
const judge = (event, payload) =>
  new Promise((resolve) => {
    const seconds = SECONDS[event]
    if (!seconds) return resolve({})
    const words = ["-c", COMMAND, "sh", event, "--timeout", `${seconds}`]
    const options = { cwd: ROOT, timeout: seconds * 1000, maxBuffer: Infinity }
    const child = execFile("sh", words, options, (error, stdout, stderr) => {
      try {
        resolve(stdout ? JSON.parse(stdout) : { notice: stderr.trim() || (error ? `harness: ${event} failed` : "") })
      } catch {
        resolve({ notice: `harness: the answer to ${event} is not JSON` })
      }
    })
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
  })

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Harness = async ({ client, directory }) => {
  /** @type {Map<string, Promise<Place>>} */
  const places = new Map()
  /** The turn that each session is in. @type {Map<string, { agent: string, model: any, said?: string }>} */
  const turns = new Map()
  /** Why each session's last stop was blocked. @type {Map<string, string>} */
  const blocked = new Map()
  const [created, started] = [new Set(), new Set()]
  let stopping = Promise.resolve()
  let lastNotice = ""

  /** A subagent has a session of its own here, and its parent's in harness. @type {(id: string) => Promise<Place>} */
  const locate = async (id) => {
    /** @type {any} */
    const info = await client.session.get({ path: { id } }).then(({ data }) => data, () => undefined)
    if (!info?.parentID) return { session_id: id }
    return { session_id: (await locate(info.parentID)).session_id, agent_id: id, agent_type: info.agent }
  }

  /** @type {(event: string, id: string, fields?: object) => Promise<Verdict>} */
  const send = async (event, id, fields) => {
    if (!places.has(id)) places.set(id, locate(id))
    const verdict = await judge(event, { ...(await places.get(id)), cwd: directory, ...fields })
    if (verdict.notice && verdict.notice !== lastNotice) {
      lastNotice = verdict.notice
      // `opencode run` shows no toasts.
      if (process.argv.includes("run")) console.error(lastNotice)
      client.tui.showToast({ body: { message: lastNotice, variant: "warning", duration: 20_000 } }).catch(() => {})
    }
    return verdict
  }

  /** Nothing waits for this, so a blocked stop becomes the next message. @type {(id: string) => Promise<void>} */
  const stop = async (id) => {
    const turn = turns.get(id)
    if (!turn) return
    turns.delete(id)
    blocked.delete(id)
    const { decision, reason = "" } = await send("session.idle", id, { last_assistant_message: turn.said })
    if (decision !== "block_stop" || (await places.get(id))?.agent_id) return
    blocked.set(id, reason)
    const { agent, model } = turn
    await client.session.promptAsync({ path: { id }, body: { agent, model, parts: [{ type: "text", text: reason }] } })
  }

  return {
    "chat.message": async ({ sessionID }, output) => {
      const { id: messageID, agent, model } = output.message
      turns.set(sessionID, { agent, model })
      const verdicts = []
      if (!started.has(sessionID)) {
        started.add(sessionID)
        verdicts.push(await send("session.created", sessionID, { source: created.has(sessionID) ? "new" : "resume" }))
      }
      verdicts.push(await send("chat.message", sessionID, { output }))
      const text = verdicts.flatMap(({ context }) => context || []).join("\n\n")
      const id = `prt_${messageID.slice(4)}harness`
      if (text) output.parts.push({ id, sessionID, messageID, type: "text", synthetic: true, text })
    },
    "tool.execute.before": async (input, output) => {
      const { decision = "pass", reason } = await send("tool.execute.before", input.sessionID, { input, output })
      if (decision !== "pass") throw new Error(reason)
    },
    "tool.execute.after": async (input, output) => {
      // An MCP tool's result is a list of parts.
      const result = { output: output?.output, content: /** @type {any} */ (output)?.content }
      const fields = { input, output: { result, metadata: { exit: output?.metadata?.exit } } }
      const { context, output: redacted } = await send("tool.execute.after", input.sessionID, fields)
      if (redacted) Object.assign(output, redacted)
      const parts = redacted?.content ?? result.content
      if (context && Array.isArray(parts)) parts.push({ type: "text", text: context })
      else if (context && output) output.output += `\n\n${context}`
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      const turn = turns.get(sessionID)
      if (turn) turn.said = text
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await send("experimental.session.compacting", sessionID)
    },
    event: async ({ event }) => {
      const { sessionID, info, error } = /** @type {any} */ (event.properties)
      if (event.type === "session.created") created.add(info.id)
      // A turn that the user has cut short, or that has failed, must not be started again.
      if (event.type === "session.error" && error?.name !== "ContextOverflowError") turns.delete(sessionID)
      if (event.type === "session.idle") stopping = Promise.allSettled([stopping, stop(sessionID)]).then(() => {})
    },
    dispose: async () => {
      await stopping
      for (const reason of blocked.values()) console.error(`harness: OpenCode has ended, but this still fails:\n${reason}`)
      for (const id of started) if (!(await places.get(id))?.agent_id) await send("dispose", id)
    },
  }
}
