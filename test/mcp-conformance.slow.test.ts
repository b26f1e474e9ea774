import { once } from 'node:events'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { ROOT, startProgram } from './testing/programs.ts'
import { useService } from './testing/service.ts'

const { serve } = useService()

// The other scenarios need the fixture tools of the suite's reference server, a session, or undeclared capabilities.
const SCENARIOS = ['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection']

test.each(SCENARIOS)('passes the conformance scenario %s', async (scenario) => {
  const { url } = await serve()
  const program = join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js')
  const args = [program, 'server', '--url', `${url}/mcp`, '--scenario', scenario]
  const run = startProgram(process.execPath, args, {}, await createTemporaryDirectory())
  onTestFinished(() => run.stop())
  const [exitCode] = await once(run.child, 'close')
  expect(run.output()).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/)
  expect(exitCode).toBe(0)
})
