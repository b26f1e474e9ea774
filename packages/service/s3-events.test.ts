import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseS3Event } from './s3-events.ts'

const BUCKET = { name: 'files', prefix: 'app/' }

const record = (key: string, { name = 'files', eventName = 'ObjectCreated:Put', eventVersion = '2.1' } = {}) => ({
  eventVersion,
  eventName,
  s3: { bucket: { name }, object: { key } },
})

test('decodes any form-encoded key', async () => {
  const part = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !/^\.|^~\$|\//.test(text))
  await fc.assert(
    fc.property(fc.array(part, { minLength: 1 }), (parts) => {
      const key = `inbox/${parts.join('/')}`
      const encoded = new URLSearchParams({ k: `app/${key}` }).toString().slice(2)
      expect(parseS3Event({ Records: [record(encoded)] }, BUCKET)).toEqual([{ kind: 'inbox', key }])
    }),
  )
})

test("skips what isn't a new file in this store's inbox, and keeps the rest of the batch", () => {
  const Records = [
    null,
    record('app/inbox/acme/%E0%A4%A'),
    record('app/results/acme/a.pdf.json'),
    record('inbox/acme/a.pdf'),
    record('app/inbox/acme/folder/'),
    record('app/inbox/../_keys/a'),
    record('app/inbox/acme/~$draft.docx'),
    record('app/inbox/acme/a.pdf', { name: 'other' }),
    record('app/inbox/acme/a.pdf', { eventName: 'ObjectRemoved:Delete' }),
    record('app/inbox/acme/a.pdf', { eventVersion: '3.0' }),
    record('app/inbox/acme/b.pdf', { eventName: 's3:ObjectCreated:Copy', eventVersion: '2.9' }),
  ]
  expect(parseS3Event({ Records }, BUCKET)).toEqual([{ kind: 'inbox', key: 'inbox/acme/b.pdf' }])
  expect(parseS3Event({ Event: 's3:TestEvent' }, BUCKET)).toEqual([])
})
