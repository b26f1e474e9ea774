import { getElement } from './dom.ts'

/** Calls back with files that are picked, dropped anywhere on the page, or pasted. */
export function onFilesSelected(callback: (files: File[]) => void): void {
  const input = getElement<HTMLInputElement>('files')
  const overlay = getElement('drop-overlay')
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false

  for (const button of document.querySelectorAll<HTMLElement>('[data-choose-files]'))
    button.onclick = () => input.click()
  input.onchange = () => {
    if (input.files!.length > 0) callback([...input.files!])
    input.value = ''
  }
  addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return
    event.preventDefault()
    overlay.hidden = false
  })
  overlay.ondragleave = () => {
    overlay.hidden = true
  }
  addEventListener('drop', (event) => {
    overlay.hidden = true
    if (!hasFiles(event)) return
    event.preventDefault()
    callback([...event.dataTransfer!.files])
  })
  addEventListener('paste', ({ clipboardData }) => {
    // A word processor puts an image of the copied text on the clipboard too.
    if (clipboardData?.files.length && !clipboardData.types.includes('text/html')) callback([...clipboardData.files])
  })
}
