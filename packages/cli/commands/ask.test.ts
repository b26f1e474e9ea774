import { once } from 'node:events'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createPinpage } from '../../local/pinpage.ts'
import { askCommand } from './ask.ts'

vi.mock('../../local/pinpage.ts', () => ({ createPinpage: vi.fn() }))

test('SIGINT aborts the question, skips the other files, closes the backend and is raised again', async () => {
  onTestFinished(() => void vi.restoreAllMocks())
  const ask = vi.fn(async (_question, { signal }) => {
    await once(signal, 'abort')
    throw signal.reason
  })
  const backend = { open: vi.fn(async () => ({ ask })), close: vi.fn(async () => undefined) }
  vi.mocked(createPinpage).mockResolvedValue(backend)
  const terminated = new Error('Terminated.')
  const kill = vi.spyOn(process, 'kill').mockImplementation(() => {
    throw terminated
  })
  const writeError = vi.spyOn(process.stderr, 'write')

  const running = askCommand.parseAsync(['Who?', 'a.pdf', 'b.pdf'], { from: 'user' })
  await vi.waitUntil(() => ask.mock.calls.length > 0)
  process.listeners('SIGINT').at(-1)!('SIGINT')
  await expect(running).rejects.toBe(terminated)

  expect(ask.mock.calls[0]![1].signal.aborted).toBe(true)
  expect(backend.open).toHaveBeenCalledOnce()
  expect(backend.close).toHaveBeenCalledBefore(kill)
  expect(kill).toHaveBeenCalledWith(process.pid, 'SIGINT')
  expect(writeError).not.toHaveBeenCalled()
})
