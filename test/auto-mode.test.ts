import { mkdir, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createScan } from '../packages/documents/testing/create-scan.ts'
import { createTestModelEnvironment } from '../packages/models/testing/test-encoders.ts'
import { askInDefaultMode, createStampedPdf } from './testing/default-mode.ts'
import { createInvoice } from './testing/service.ts'

const [pdf, variables] = await Promise.all([createStampedPdf(), createTestModelEnvironment()])

test('the default mode answers from a text layer without the page reader', async () => {
  const { answer, hasReadImage } = await askInDefaultMode('What is the total due?', await createInvoice(), variables)
  expect(answer).toMatchObject({ answer: '$3,210.00', citations: [{ page: 1 }] })
  expect(hasReadImage).toBe(false)
})

test('the default mode runs the page reader on a scan whose text leaves it uncertain', async () => {
  const { hasReadImage } = await askInDefaultMode('Who delivers the goods?', await createScan(pdf), variables)
  expect(hasReadImage).toBe(true)
})

test('the default mode gives an outcome and a warning if T5 is missing', async () => {
  const weights = await createTemporaryDirectory()
  await mkdir(join(weights, 'flan-t5-large'))
  await symlink(join(variables.PINPAGE_WEIGHTS, 'SmolVLM-500M-Instruct'), join(weights, 'SmolVLM-500M-Instruct'))
  const { answer } = await askInDefaultMode('Who delivers the goods?', pdf, { PINPAGE_WEIGHTS: weights })
  expect(answer.warnings).toEqual([expect.stringContaining("The T5 reader didn't run")])
})
