import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { describe, expect, test } from 'vitest'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestModelEnvironment } from '../packages/models/testing/test-encoders.ts'
import { createKey } from '../packages/service/api-keys.ts'
import { readLabelledQuestions } from '../packages/training/datasets/read-questions.ts'
import {
  addFile,
  CHROMIUM,
  clickButton,
  getHighlight,
  mockAnswer,
  submitSecret,
  useBrowser,
} from '../packages/web/testing/browser.ts'
import { runPinpage } from './testing/command.ts'
import {
  createInvoice,
  createInvoiceLines,
  createPdf,
  PASSWORD,
  QUESTION,
  readLockedInvoice,
} from './testing/service.ts'

const POLL = { timeout: 90_000 }
const cite = (text: string, top: number) => [{ page: 1, text, boxes: [{ left: 0.1, top, width: 0.2, height: 0.02 }] }]
const listCellTexts = (page: Page) => page.locator('#grid-table .cell').allTextContents()
const getFocusedText = (page: Page) => page.locator(':focus').textContent()

async function addQuestion(page: Page, question: string) {
  await page.getByLabel('New column').fill(question)
  await page.keyboard.press('Enter')
}

async function pressKeys(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key)
}

async function downloadText(page: Page, button: string) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: button }).press('Enter'),
  ])
  return readFile(await download.path(), 'utf8')
}

describe("the web page's grid", async () => {
  if (!CHROMIUM) return test.skip('needs Chromium')
  const openPage = await useBrowser()

  test('is filled and corrected by keyboard, keeps the corrections, and exports CSV and labels for train', async () => {
    const [page, directory] = [await openPage(), await createTemporaryDirectory()]
    await page.getByRole('button', { name: 'Grid', exact: true }).press('Enter')
    const files = {
      'a.pdf': await createInvoice(),
      'b.pdf': await createPdf([['Cover'], createInvoiceLines('INV-7733')]),
    }
    for (const [name, bytes] of Object.entries(files)) {
      await writeFile(join(directory, name), bytes)
      await addFile(page, name, bytes)
    }
    for (const question of [QUESTION, 'What is the total due?']) await addQuestion(page, question)
    await expect.poll(() => listCellTexts(page), POLL).toEqual(['INV-7733', '$3,210.00', 'INV-2041', '$3,210.00'])

    // The submit button and two column buttons precede the grid's one tab stop.
    await pressKeys(page, 'Tab', 'Tab', 'Tab', 'Tab', 'ArrowRight', 'Enter')
    expect(await getHighlight(page)).toMatchObject({ page: 2, visible: true })
    await pressKeys(page, 'Enter', 'ArrowDown', 'Enter')
    await page.keyboard.type('=1+1')
    await pressKeys(page, 'Enter')
    expect(await getFocusedText(page)).toBe('=1+1')
    await pressKeys(page, 'End', 'Enter', 'Backspace', 'Enter', 'ArrowUp', 'Enter', 'x', 'Escape')
    expect(await getFocusedText(page)).toBe('$3,210.00')
    await pressKeys(page, 'Enter', 'Enter', 'Tab')
    expect(await getFocusedText(page)).toBe('Download CSV')

    await page.reload()
    await expect.poll(() => listCellTexts(page), POLL).toEqual(['INV-7733', '$3,210.00', '=1+1', '—'])
    expect(await downloadText(page, 'Download CSV')).toBe(
      `\ufefffile,${QUESTION},What is the total due?,needs_review,error\nb.pdf,INV-7733,"$3,210.00",,\na.pdf,'=1+1,,,\n`,
    )
    await page.getByRole('button', { name: '=1+1, reviewed' }).click()
    await clickButton(page, 'Revert')
    await page.locator('#grid-table').getByText('INV-2041').waitFor()

    const path = join(directory, 'labels.jsonl')
    await writeFile(path, await downloadText(page, 'Download labels'))
    expect(await readLabelledQuestions(path)).toMatchObject([
      { files: [join(directory, 'b.pdf')], question: QUESTION, answers: ['INV-7733'], pages: [2] },
      { files: [join(directory, 'b.pdf')], answers: ['$3,210.00'], pages: [2] },
      { files: [join(directory, 'a.pdf')], answerable: false },
    ])
    const env = { ...(await createTestModelEnvironment()), PINPAGE_STORE: join(directory, 'store') }
    const trained = await runPinpage(['train', path, '--mode', 'fast', '--out', join(directory, 'heads')], env)
    expect(trained).toMatchObject({ status: 0, stdout: expect.stringMatching(/fusion-text\.onnx: .*correct/) })
  })

  test('extracts a pasted or chosen schema, rejects an invalid one, and waits for a password', async () => {
    const page = await openPage()
    await addFile(page, 'locked.pdf', await readLockedInvoice())
    await submitSecret(page, 'Password', PASSWORD)
    await page.getByAltText('Page 1').waitFor()
    await clickButton(page, 'Grid')
    await clickButton(page, 'Custom schema…')
    await page.getByLabel('Paste a JSON Schema').pressSequentially('{/')
    await clickButton(page, 'Use this schema')
    await page.getByText('The schema is not valid JSON').waitFor()
    expect(await page.getByLabel('Paste a JSON Schema').inputValue()).toBe('{/')
    await page.getByLabel('Paste a JSON Schema').fill('{"properties": {"invoice_number": {}}}')
    await clickButton(page, 'Use this schema')
    await expect.poll(() => listCellTexts(page), POLL).toEqual(['INV-2041'])

    await clickButton(page, 'Custom schema…')
    const chooseFile = (text: string) =>
      page
        .getByLabel('Or choose a file')
        .setInputFiles({ name: 'schema.json', mimeType: 'application/json', buffer: Buffer.from(text) })
    await chooseFile(' '.repeat(200_000))
    await page.getByText('schema.json is over the limit of 100000 bytes.').waitFor()
    await chooseFile('{"properties": {"total_due": {"type": "number"}}}')
    await expect.poll(() => page.getByLabel('Paste a JSON Schema').inputValue(), POLL).toContain('total_due')
    await clickButton(page, 'Use this schema')
    await page.locator('.cell', { hasText: '3210' }).click()
    expect(await getHighlight(page)).toMatchObject({ page: 1, visible: true })
    await page.getByLabel('Correct value').fill('$7.50')
    await clickButton(page, 'Save')
    expect(await listCellTexts(page)).toEqual(['7.5'])

    await page.reload()
    await page.getByRole('button', { name: 'locked.pdf Needs its password' }).click()
    await clickButton(page, 'Enter its password')
    await submitSecret(page, 'Password', PASSWORD)
    await expect.poll(() => listCellTexts(page), POLL).toEqual(['3210'])
  })

  test("fits a phone, marks doubtful cells, and corrects a ready schema's line item", async () => {
    const viewport = { width: 360, height: 700 }
    const page = await openPage({ viewport, isMobile: true, hasTouch: true })
    const json = {
      data: { vendor: '<b>Acme</b>', invoice_number: 'INV-2041', line_items: [{ description: 'Flour', amount: 49 }] },
      evidence: {
        '/vendor': { confidence: 0.4, citations: cite('Acme', 0.1) },
        '/line_items/0/amount': { confidence: 0.4, citations: cite('Flour 49', 0.6) },
      },
      needsReview: ['/vendor', '/line_items/0/amount'],
      warnings: [],
    }
    await page.route('**/extract', (route) => route.fulfill({ json }))
    await addFile(page, `${'long name '.repeat(12)}.pdf`, await createInvoice())
    for (const name of ['Documents', 'Grid']) await page.getByRole('button', { name, exact: true }).tap()
    await page.getByLabel('Columns').selectOption('Invoice')
    await page.getByRole('button', { name: '<b>Acme</b>, needs review' }).waitFor()
    expect(await page.locator('#grid-summary').textContent()).toBe('2 to review · 0 reviewed')
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width)

    await page.getByRole('button', { name: '1 row, needs review' }).tap()
    await page.getByRole('button', { name: '49, needs review' }).tap()
    expect(await getHighlight(page)).toMatchObject({ top: expect.closeTo(0.6), visible: true })
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width)
    await page.getByLabel('Correct value').fill('many')
    await page.getByRole('button', { name: 'Save' }).tap()
    await page.getByText('The value must be a number, received "many".').waitFor()
    await page.getByLabel('Correct value').fill('94')
    for (const name of ['Save', 'Back to the grid']) await page.getByRole('button', { name }).tap()
    expect(await page.locator('#grid-summary').textContent()).toBe('1 to review · 0 reviewed')
    expect(await downloadText(page, 'Download CSV')).toContain(',Flour,,,94,vendor,\n')
  })

  test('pauses, retries a failed cell, shows a calculation, and deletes corrections with their key', async () => {
    const store = createMemoryStore()
    const key = await createKey('acme', store)
    const page = await openPage({ store })
    await submitSecret(page, 'API key', key)
    await clickButton(page, 'Grid')
    await addFile(page, 'a.pdf', await createInvoice())
    await page.route('**/ask', () => undefined)
    await Promise.all([page.waitForRequest('**/ask'), addQuestion(page, 'What is the average?')])
    await Promise.all([page.waitForEvent('requestfailed'), clickButton(page, 'Pause')])
    const error = { code: 'invalid_request', message: 'Rejected.', retryable: false }
    await page.route('**/ask', (route) => route.fulfill({ status: 400, json: { error } }))
    await clickButton(page, 'Resume')
    await page.getByText('1 failed').waitFor()

    const citations = [...cite('2024: 320', 0.1), ...cite('2023: 315', 0.2)]
    await mockAnswer(page, { kind: 'computed', answer: '317.5', expression: '(320 + 315) / 2', citations })
    await clickButton(page, 'Retry failed cells')
    await clickButton(page, '317.5')
    expect(await page.locator('.expression mark').allTextContents()).toEqual(['320', '315'])
    expect(await page.locator('.highlight').count()).toBe(2)
    await clickButton(page, 'Save')

    const listItemNames = () => page.evaluate(() => Object.keys(localStorage).filter((name) => name.includes('grid')))
    expect(await listItemNames()).toHaveLength(2)
    await clickButton(page, 'Forget key')
    await clickButton(page, 'Forget')
    await page.getByRole('dialog', { name: 'Enter your API key' }).waitFor()
    expect(await listItemNames()).toEqual([])
  })
})
