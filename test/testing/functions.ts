import { join } from 'node:path'
import { createTestModelSettings } from '../../packages/models/testing/test-encoders.ts'
import type { Usage } from './lambda-host.ts'
import { ROOT, startProgram, waitForAddress } from './programs.ts'

export type RunningFunction = Awaited<ReturnType<typeof startFunction>>

/** Starts a bundle. `directory` must be outside the repository, so that no other package resolves. */
export async function startFunction(
  directory: string,
  env: Record<string, string | undefined> & { AWS_ENDPOINT_URL: string },
) {
  const program = startProgram(process.execPath, [join(ROOT, 'test/testing/lambda-host.ts')], env, directory)
  const url = await waitForAddress(program)
  return {
    ...program,
    url,
    async invoke(event: unknown) {
      const response = await fetch(`${url}/2015-03-31/functions/any/invocations`, {
        method: 'POST',
        body: JSON.stringify(event),
      })
      if (response.headers.has('x-amz-function-error')) throw new Error(`The function failed:\n${program.output()}`)
      return response.json()
    },
    /** The resource usage of the initialisation, or of each completed invocation. */
    usage: (label: 'INIT' | 'REPORT'): Usage[] =>
      [...program.output().matchAll(new RegExp(`^${label} (.*)\n`, 'gm'))].map(([, json]) => JSON.parse(json!)),
  }
}

/** The variables for the real text models and the tiny vision ones. Downloads go only to the configured hub. */
export async function getModelEnvironment() {
  const { models, weights, heads } = await createTestModelSettings()
  const inherited = Object.entries(process.env).filter(([name]) =>
    /^(HF_|NODE_EXTRA_CA_CERTS|PINPAGE_SCORER_URL)/.test(name),
  )
  return { ...Object.fromEntries(inherited), PINPAGE_MODELS: models, PINPAGE_WEIGHTS: weights, PINPAGE_HEADS: heads }
}
