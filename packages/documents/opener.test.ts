import { afterAll, expect, test } from 'vitest'
import { getSpanText } from '../core/page.ts'
import { getOpenerFingerprint } from './fingerprint.ts'
import { createOpener } from './opener.ts'
import { documentSettings } from './settings.ts'
import { EDGE_CASE_FILES, TOTAL } from './testing/edge-case-files.ts'
import { expectBox } from './testing/expect-box.ts'
import { INVOICE } from './testing/invoice.ts'

const opener = createOpener(documentSettings.parse({ workers: 1 }))
afterAll(() => opener.close())

test.each([{ pageSeconds: 61 }, { ocrLanguages: 'eng+deu' }])('has a different fingerprint with %j', async (change) => {
  expect(getOpenerFingerprint(documentSettings.parse(change))).not.toBe(await opener.getFingerprint())
})

test.each(Object.entries(EDGE_CASE_FILES))(
  'reads the lines and boxes of %s',
  async (_, { create, origin, box, page }) => {
    const file = await opener.open({ tenant: 'test', id: 'test', bytes: create })
    const read = await file.readPage(page ?? 1)
    await file.close()

    const lines = read.lines.map((line) => getSpanText(read.words, line))
    expect(origin === 'mixed' ? lines.slice(0, INVOICE.length) : lines).toEqual(INVOICE.map((line) => line.text))
    expect(read.origin).toBe(origin)
    expectBox(read.words.find((word) => word.text === TOTAL)?.box, box)
    expect(file.locked).toBe(false)
  },
)
