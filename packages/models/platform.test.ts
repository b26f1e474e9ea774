import { expect, test } from 'vitest'
import { getPrecision } from './files/fingerprint.ts'
import { checkPlatform } from './platform.ts'
import { modelSettings } from './settings.ts'

test('names the requirements on an Intel Mac and on macOS 13, and accepts other platforms', () => {
  expect(() => checkPlatform({ platform: 'darwin', arch: 'x64' }, '24.1.0')).toThrow(/Apple silicon.*x64/)
  expect(() => checkPlatform({ platform: 'darwin', arch: 'arm64' }, '22.6.0')).toThrow(/macOS 14.*22\.6\.0/)
  expect(() => checkPlatform({ platform: 'darwin', arch: 'arm64' }, '23.0.0')).not.toThrow()
  expect(() => checkPlatform({ platform: 'linux', arch: 'x64' }, '6.1.0')).not.toThrow()
})

test('rejects int8 on cuda, which would run on the CPU', () => {
  expect(() => getPrecision(modelSettings.parse({ device: 'cuda', precision: 'int8' }))).toThrow('fp16 or fp32')
  expect(getPrecision(modelSettings.parse({ device: 'cuda' }))).toBe('fp16')
})
