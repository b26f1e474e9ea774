import { describe, expect, test } from 'vitest'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { openCollectionIndex } from '../packages/local/open-collection-index.ts'
import { createKey } from '../packages/service/api-keys.ts'
import {
  addFile,
  askQuestion,
  CHROMIUM,
  clickButton,
  countVisibleHighlights,
  getHighlight,
  mockAnswer,
  submitSecret,
  useBrowser,
} from '../packages/web/testing/browser.ts'
import { createInvoice, createPdf, PASSWORD, QUESTION, readLockedInvoice, UNANSWERABLE } from './testing/service.ts'

describe('the web page', async () => {
  if (!CHROMIUM) return test.skip('needs Chromium')
  const openPage = await useBrowser()

  test('asks all documents, and opens the one that answers at its highlight', async () => {
    const page = await openPage({ collectionIndex: await openCollectionIndex(await createTemporaryDirectory()) })
    await addFile(page, 'first.pdf', await createInvoice())
    await addFile(page, 'second.pdf', await createPdf([['Cover'], ['Invoice number: INV-7733', 'Total due: $77.30']]))
    for (const status of ['1 page', '2 pages']) await page.locator('.status', { hasText: status }).waitFor()
    await clickButton(page, 'Ask all documents')
    const card = await askQuestion(page, 'What is the total due on invoice INV-7733?')
    expect(await card.textContent()).toMatch(/^second\.pdf\$77\.30/)
    expect(await getHighlight(page)).toMatchObject({ page: 2, visible: true })
    expect(page.url()).toMatch(/#all$/)
    const refusal = await askQuestion(page, 'What is the total due on invoice INV-9999?')
    expect(await refusal.textContent()).toBe('No answer found.No document has "INV-9999".')
    await page.getByText('The document with the answer opens here.').waitFor()
  })

  test('offers the sample, and answers, refuses and deletes by keyboard alone', async () => {
    const store = createMemoryStore()
    const page = await openPage({ store })
    async function pressButton(name: string, key = 'Tab') {
      const focused = page.getByRole('button', { name }).and(page.locator(':focus'))
      await page.getByRole('button', { name }).first().waitFor({ state: 'attached' })
      for (let presses = 0; presses < 30 && !(await focused.count()); presses++) await page.keyboard.press(key)
      await page.keyboard.press('Enter')
    }

    await pressButton('Try the sample')
    await pressButton('What is the early termination fee?', 'Shift+Tab')
    expect(await page.locator('.value').textContent()).toContain('$5,000')
    expect(await getHighlight(page)).toMatchObject({ page: 3, visible: true })

    const refusal = await askQuestion(page, UNANSWERABLE)
    expect(await refusal.textContent()).toMatch(/^No answer found\.Nearest pages/)
    expect(await page.locator('.highlight').count()).toBe(0)
    await refusal.getByRole('button', { name: 'Page 2' }).press('Enter')
    await expect.poll(() => page.locator('#page-number').inputValue(), { timeout: 30_000 }).toBe('2')

    await page.reload()
    await page.getByAltText('Page 1').waitFor()
    await pressButton('Delete Sample agreement.pdf', 'Shift+Tab')
    await page.getByRole('dialog').waitFor()
    await page.keyboard.press('Tab')
    await page.keyboard.press('Enter')
    await page.getByText('No documents yet').waitFor()
    expect(await listStoreKeys(store, 'serve/documents/')).toEqual([])
  })

  test('accepts dropped files, escapes markup, and shows the error of a failed file', async () => {
    const page = await openPage()
    const markup = '<img src=x onerror=alert(1)>'
    const files = [
      { name: `${markup}.pdf`, bytes: [...(await createPdf([[`Invoice number: INV-77 ${markup}`]]))] },
      { name: 'cut.pdf', bytes: [...(await createInvoice()).subarray(0, 60)] },
    ]
    await page.getByText('No documents yet').waitFor()
    await page.evaluate((files) => {
      const dataTransfer = new DataTransfer()
      for (const { name, bytes } of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name))
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
    }, files)
    expect(await (await askQuestion(page, QUESTION)).locator('.quote').textContent()).toContain(markup)
    expect(await page.locator('#title').textContent()).toBe(`${markup}.pdf`)
    expect(await page.locator('img[src="x"]').count()).toBe(0)

    await page.getByRole('button', { name: /^cut\.pdf/ }).click()
    expect(await page.locator('#state .error').textContent()).toContain('cut short')
  })

  test('prompts until the key and the password are valid, and stores only the key', async () => {
    const store = createMemoryStore()
    const key = await createKey('acme', store)
    const page = await openPage({ store })

    await submitSecret(page, 'API key', 'wrong')
    await page.getByText("That key wasn't accepted.").waitFor()
    await submitSecret(page, 'API key', ` ${key} `)
    await addFile(page, 'locked.pdf', await readLockedInvoice())
    await submitSecret(page, 'Password', 'wrong')
    await page.getByText("That password didn't open it.").waitFor()
    await submitSecret(page, 'Password', PASSWORD)
    await page.getByAltText('Page 1').waitFor()

    await page.reload()
    await page.getByRole('button', { name: 'Cancel' }).click()
    const pendingCard = askQuestion(page, QUESTION)
    await submitSecret(page, 'Password', PASSWORD)
    expect(await (await pendingCard).textContent()).toContain('INV-2041')
    expect(await getHighlight(page)).toMatchObject({ page: 1, visible: true })
    expect(await page.evaluate(() => [Object.values(sessionStorage), Object.values(localStorage)])).toEqual([[key], []])
  })

  test('fits a phone viewport in dark mode, with the answer and its highlight visible', async () => {
    const viewport = { width: 360, height: 700 }
    const page = await openPage({ viewport, isMobile: true, hasTouch: true, colorScheme: 'dark' })
    await addFile(page, `${'long name '.repeat(12)}.pdf`, await createInvoice())
    const card = await (await askQuestion(page, QUESTION)).boundingBox()
    expect(card!.y + card!.height).toBeLessThan(viewport.height)
    expect(await getHighlight(page)).toMatchObject({ visible: true })
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width)
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(23, 26, 33)')
    await page.getByRole('button', { name: 'Documents', exact: true }).tap()
    await page.getByRole('button', { name: /^long name/ }).tap()
    await page.locator('#sidebar').waitFor({ state: 'hidden' })
  })

  test('shows a pending question, a calculation with all its operands, and a low-confidence guess', async () => {
    const page = await openPage()
    const createCitation = (pageNumber: number, top: number, text: string) => ({
      page: pageNumber,
      text,
      boxes: [{ left: 0.2, top, width: 0.1, height: 0.02 }],
    })
    await addFile(page, 'report.pdf', await createPdf([['Sales'], ['Costs']]))
    await page.getByAltText('Page 1').waitFor()

    await page.route('**/ask', () => undefined)
    await page.locator('#question').fill(QUESTION)
    await page.keyboard.press('Enter')
    await page
      .locator('.pending')
      .getByText(/Reading the document…\d+ s/)
      .waitFor()
    await Promise.all([page.waitForEvent('requestfailed'), clickButton(page, 'Cancel')])
    expect(await page.locator('.turn').count()).toBe(0)
    expect(await page.locator('#question:focus').inputValue()).toBe(QUESTION)

    const citations = [
      createCitation(1, 0.05, '2024: 320'),
      createCitation(1, 0.9, '2023: 315'),
      createCitation(2, 0.5, '2'),
    ]
    await mockAnswer(page, { kind: 'computed', answer: '2.5', expression: '(320 - 315) / 2', citations })
    const calculation = await askQuestion(page, 'What is the average change?')
    expect(await calculation.locator('.expression').textContent()).toBe('= (320 - 315) / 2')
    expect(await calculation.locator('.quote').allTextContents()).toEqual(['2024: 320', '2023: 315', '2'])
    expect(await countVisibleHighlights(page)).toBe(2)
    await calculation.getByRole('button', { name: 'Page 2' }).click()
    expect(await page.locator('.highlight').count()).toBe(3)
    await expect.poll(() => page.locator('#page-number').inputValue(), { timeout: 30_000 }).toBe('2')

    const alternatives = [{ answer: '320', confidence: 0.3, citations: [citations[0]!] }]
    await mockAnswer(page, { answered: false, answer: null, reason: 'low_confidence', alternatives })
    const guess = await askQuestion(page, 'What were the sales?')
    expect(await guess.textContent()).toMatch(/^No confident answer\. Best guess:3202024: 320Page 130% confident$/)
    expect(await getHighlight(page)).toMatchObject({ page: 1, visible: true })
    expect(await page.locator('.highlight').count()).toBe(1)
  })
})
