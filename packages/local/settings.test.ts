import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { expect, onTestFinished, test, vi } from 'vitest'
import { getVariableName, readSettings } from '../core/settings.ts'
import { settingsSchema } from './settings.ts'

test('an explicit setting overrides its variable, and an empty variable is unset', () => {
  const environment = { PINPAGE_THRESHOLD: '0.7', PINPAGE_MODE: 'fast', PINPAGE_PAGE_READER: '' }
  expect(readSettings(settingsSchema, environment, { mode: 'auto' })).toMatchObject({
    threshold: 0.7,
    mode: 'auto',
    pageReader: 'smolvlm',
  })
})

test('a bad value is reported under its variable', () => {
  expect(() => readSettings(settingsSchema, { HF_ENDPOINT: 'nowhere' })).toThrow(/^HF_ENDPOINT is not valid/)
})

test('the manual lists every setting', async () => {
  const manual = await readFile('docs/settings.md', 'utf8')
  for (const [name, schema] of Object.entries(settingsSchema.shape))
    expect(manual).toContain(`\`${getVariableName(name, schema)}\``)
})

test.runIf(process.platform === 'linux')('the default store and model directories follow the XDG variables', () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('XDG_DATA_HOME', undefined).stubEnv('XDG_CACHE_HOME', undefined)
  expect(readSettings(settingsSchema, {})).toMatchObject({
    store: `${homedir()}/.local/share/pinpage/store`,
    models: `${homedir()}/.cache/pinpage/models`,
  })
  vi.stubEnv('XDG_DATA_HOME', '/data').stubEnv('XDG_CACHE_HOME', '/cache')
  expect(readSettings(settingsSchema, {})).toMatchObject({
    store: '/data/pinpage/store',
    models: '/cache/pinpage/models',
  })
})
