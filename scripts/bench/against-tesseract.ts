import { writeFile } from 'node:fs/promises'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { createScannedPdf } from '../../packages/documents/testing/create-scan.ts'
import { createScans } from './documents.ts'
import { createTemporaryDirectory, measureMs, PINPAGE, printRatios, runCommand } from './measure.ts'

/** `pinpage index` on a scanned PDF, compared with a native Tesseract on each core that is given the pages as images. */
export async function compareWithTesseract(pageCount: number): Promise<void> {
  const scans = await createScans(pageCount)
  await using directory = await createTemporaryDirectory()
  const [images, pdf] = [
    scans.map((_, index) => join(directory.path, `${index}.png`)),
    join(directory.path, 'scan.pdf'),
  ]
  await Promise.all(images.map((path, index) => writeFile(path, scans[index]!)))
  await writeFile(pdf, await createScannedPdf(scans))
  const read = (image: string) => runCommand(['tesseract', image, '-', '--dpi', '200'], { OMP_THREAD_LIMIT: '1' })
  const peerResult = await measureMs(() => pLimit(availableParallelism()).map(images, read))
  const pinpageResult = await runCommand([...PINPAGE, 'index', pdf], { PINPAGE_STORE: join(directory.path, 'store') })
  printRatios(`OCR of ${pageCount} pages`, { 'whole run, ms': peerResult }, { 'whole run, ms': pinpageResult.wallMs })
}
