import { toErrorBody } from '../../core/errors.ts'
import { type Models, openModels } from '../models.ts'
import type { Abort, Call, Reply, Setup } from './messages.ts'

let models: Models
const controllers = new Map<number, AbortController>()

function sendReply(message: Reply): void {
  // Sending fails only if the parent has exited, in which case this process exits too.
  process.send!(message, () => {})
}

async function handleCall({ id, method, input }: Call): Promise<void> {
  const controller = new AbortController()
  controllers.set(id, controller)
  try {
    sendReply({ id, output: await models[method](input as never, { signal: controller.signal }) })
  } catch (error) {
    sendReply({ id, error: toErrorBody(error) })
  } finally {
    controllers.delete(id)
  }
}

process.on('message', (message: Setup | Call | Abort) => {
  if ('abortId' in message) return controllers.get(message.abortId)?.abort()
  if ('id' in message) return void handleCall(message)
  models = openModels(
    { settings: message.settings, onProgress: (progress) => sendReply({ progress }) },
    message.smallModelThreads,
  )
})
process.on('disconnect', () => process.exit())
// Ctrl-C reaches the whole process group. The parent decides whether pending calls finish first.
process.on('SIGINT', () => {})
