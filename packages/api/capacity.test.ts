import { range } from 'es-toolkit'
import { expect, test } from 'vitest'
import { createCapacity } from './capacity.ts'

const MB = 1_000_000
const reserveAll = (reserve, tenant, bytes = 0) => range(100).flatMap(() => reserve(tenant, bytes) ?? [])

test('a tenant that holds every shared call leaves some for each other tenant, up to a total limit', () => {
  const reserve = createCapacity(32)
  const releases = range(10).map((index) => reserveAll(reserve, `tenant-${index}`))
  expect(releases.map(({ length }) => length)).toEqual([32, 4, 4, 4, 4, 4, 4, 4, 4, 0])
  for (const release of releases.flat()) release()
  expect(reserveAll(reserve, 'tenant-9')).toHaveLength(32)
})

test('a tenant that holds the shared memory leaves one large body for another, up to a total limit', () => {
  const reserve = createCapacity(32)
  expect(reserveAll(reserve, 'acme', 85 * MB)).toHaveLength(3)
  expect(reserveAll(reserve, 'beta', 1000 * MB)).toHaveLength(1)
  expect(reserve('gamma', 2 * MB)).toBeUndefined()
  expect(reserve('gamma', 0)).toBeDefined()
})
