import { expect, test } from 'vitest'
import { detectScanLanguages } from './detect-scan-language.ts'

// The first text is the English model's reading of a Russian scan.
test.each([
  ['rus+eng', 'lNokynartenb oniaTuTb TOBap B TeYeHue Tpuauatm gHeu. Jlorosop nognucan reHepasibHbii anpekTop MeaH'],
  [
    'deu',
    'Die monatliche Miete betragt 1.250 Euro und ist im Voraus fallig. Fur die Wohnung wird eine Kaution hinterlegt.',
  ],
  [undefined, 'The monthly rent is 1,250 euros, payable in advance. McDonald Properties holds the deposit on trust.'],
  [undefined, 'Giovanni Rossi Francesca Bianchi Alessandro Romano Martina Colombo Lorenzo Ricci Chiara Marino'],
])('detects %s in "%s"', async (expected, text) => {
  expect(await detectScanLanguages(text.split(' ').map((word) => ({ text: word })))).toBe(expected)
})
