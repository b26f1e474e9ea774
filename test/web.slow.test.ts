import { range } from 'es-toolkit'
import { describe, expect, test } from 'vitest'
import { createTestPdf, getTextBox, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import {
  addFile,
  askQuestion,
  CHROMIUM,
  countVisibleHighlights,
  getHighlight,
  mockAnswer,
  useBrowser,
} from '../packages/web/testing/browser.ts'
import { createInvoiceLines, createPdf, QUESTION } from './testing/service.ts'

describe('the web page', async () => {
  if (!CHROMIUM) return test.skip('needs Chromium')
  const openPage = await useBrowser()

  test('scrolls to a citation in 800 pages of mixed sizes, and loads only nearby images', async () => {
    const page = await openPage()
    const cited = layOutLines(createInvoiceLines('INV-7770'), { y: 400 })
    const pdf = await createTestPdf(
      range(1, 801).map((number) => (number === 777 ? cited : layOutLines([`Week ${number}`]))),
      { edit: (pdfPage, index) => index === 775 && pdfPage.setSize(1600, 792) },
    )
    const requestedUrls = new Set<string>()
    page.on('request', (request) => /\/pages\/\d/.test(request.url()) && requestedUrls.add(request.url()))
    await addFile(page, 'long.pdf', pdf)
    await page
      .locator('#state')
      .getByText(/Indexing \d+ of 800 pages/)
      .waitFor()
    await askQuestion(page, QUESTION)
    const { left, top } = getTextBox(cited[0]!, 'INV-7770')
    await page.getByAltText('Page 776').waitFor()
    expect(await getHighlight(page)).toEqual({
      page: 777,
      visible: true,
      left: expect.closeTo(left, 2),
      top: expect.closeTo(top, 2),
    })

    await page.getByLabel('Page', { exact: true }).fill('400')
    await page.keyboard.press('Enter')
    await page.getByAltText('Page 400').waitFor()
    expect(await page.locator('.page img').count()).toBeLessThan(6)
    expect(requestedUrls.size).toBeLessThan(15)
  })

  test('keeps a whole clause, and the scroll position, in view when a phone rotates', async () => {
    const [portrait, landscape] = [
      { width: 360, height: 700 },
      { width: 700, height: 360 },
    ]
    const page = await openPage({ viewport: portrait, isMobile: true, hasTouch: true })
    async function rotateTo(viewport: typeof portrait) {
      await page.setViewportSize(viewport)
      await page.waitForFunction((width) => innerWidth === width, viewport.width)
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))))
    }
    await addFile(page, 'contract.pdf', await createPdf(range(1, 21).map((number) => [`Clause ${number}`])))
    // The first line is short, so fitting that line alone would crop the others.
    const boxes = range(12).map((line) => ({
      left: line ? 0.1 : 0.7,
      top: 0.3 + line * 0.04,
      width: line ? 0.8 : 0.2,
      height: 0.02,
    }))
    await mockAnswer(page, { kind: 'passage', citations: [{ page: 12, text: 'Clause 12', boxes }] })
    for (const _ of range(4)) await askQuestion(page, 'What does clause 12 say?')
    await page.getByAltText('Page 12').waitFor()
    for (const viewport of [portrait, landscape, { width: 900, height: 400 }, portrait]) {
      await rotateTo(viewport)
      expect(await countVisibleHighlights(page)).toBe(boxes.length)
      const [card, log] = await Promise.all([
        page.locator('.card').last().boundingBox(),
        page.getByRole('log').boundingBox(),
      ])
      expect(card!.y + card!.height).toBeLessThanOrEqual(log!.y + log!.height)
    }

    await page.getByLabel('Page', { exact: true }).fill('18')
    await page.keyboard.press('Enter')
    await page.getByLabel('Page', { exact: true }).blur()
    for (const viewport of [{ width: 900, height: 400 }, portrait]) {
      await rotateTo(viewport)
      expect(await page.locator('#page-number').inputValue()).toBe('18')
    }
  })
})
