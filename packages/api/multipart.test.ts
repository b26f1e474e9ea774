import { expect, test } from 'vitest'
import { parseFileForm } from './multipart.ts'

const LARGE = 'x\r\n--'.repeat(300_000)

async function parse(fields: [string, string | File][]) {
  const form = new FormData()
  for (const [name, value] of fields) form.append(name, value)
  const encoded = new Response(form)
  const body = await encoded.bytes()
  const headers = { 'content-type': encoded.headers.get('content-type')!, 'content-length': String(body.length) }
  return parseFileForm(new Request('http://localhost/', { method: 'POST', headers, body }))
}

test('a large file is a view of the body, and the fields around it are parsed', async () => {
  const { form, fileBytes } = await parse([
    ['question', 'Who?'],
    ['file', new File([LARGE], 'café "1".txt')],
    ['pages', '2'],
  ])
  expect(new TextDecoder().decode(fileBytes) === LARGE).toBe(true)
  expect(fileBytes!.byteOffset).toBeGreaterThan(0)
  expect(Object.fromEntries(form)).toMatchObject({ question: 'Who?', file: { name: 'café "1".txt' }, pages: '2' })
})

test("a large field that isn't the file is left intact", async () => {
  const { form, fileBytes } = await parse([
    ['name', LARGE],
    ['file', new File(['small'], 'a.txt')],
  ])
  expect([new TextDecoder().decode(fileBytes), form.get('name') === LARGE]).toEqual(['small', true])
})
