import type { ServerContext } from '@modelcontextprotocol/server'
import type { OnProgress, Progress } from '../core/progress.ts'

const MIN_INTERVAL_MS = 250

/** MCP requires `progress` to increase throughout a call, so each task continues from the count of the previous one. */
export function createProgressReporter({
  _meta,
  notify,
}: Pick<ServerContext['mcpReq'], '_meta' | 'notify'>): OnProgress {
  const progressToken = _meta?.progressToken
  let previous: Progress | undefined
  let [offset, sentProgress, sentAt] = [0, -1, 0]
  return (current) => {
    if (progressToken === undefined) return
    const { task, done, total, unit } = current
    const isNewTask = task !== previous?.task || unit !== previous.unit || done < previous.done
    if (isNewTask) offset = sentProgress + 1
    previous = current
    const progress = offset + done
    const isThrottled = !isNewTask && done < total && Date.now() - sentAt < MIN_INTERVAL_MS
    if (progress <= sentProgress || isThrottled) return
    sentProgress = progress
    sentAt = Date.now()
    const params = { progressToken, progress, total: offset + total, message: `${task}: ${done}/${total} ${unit}` }
    // It fails once the client has disconnected.
    notify({ method: 'notifications/progress', params }).catch(() => undefined)
  }
}
