// Generates the PDFs in samples/. Both companies are fictional.
import { mkdir, writeFile } from 'node:fs/promises'
import { createTestPdf } from '../packages/documents/testing/create-pdf.ts'
import { parseHtmlRows } from '../packages/documents/text/html-rows.ts'
import { typesetRows } from '../packages/documents/text/typeset.ts'

const AGREEMENT = `
<h1>Equipment Maintenance Services Agreement</h1>
<p>This Equipment Maintenance Services Agreement is made on March 3, 2025 between Larkhollow Cold Storage, Inc.
(the "Customer") and Quillbrook Refrigeration Services LLC (the "Provider").</p>
<table>
<tr><th>Agreement number:<td>MSA-2025-0417
<tr><th>Effective date:<td>April 1, 2025
<tr><th>Customer:<td>Larkhollow Cold Storage, Inc.
<tr><th>Provider:<td>Quillbrook Refrigeration Services LLC
<tr><th>Site:<td>Warehouse 7, 1200 Tidewater Loop, Astoria, Oregon
<tr><th>Purchase order:<td>PO-88213
</table>
<h2>1. Services</h2>
<p>The Provider will inspect, maintain and repair the compressors, condensers and controls that cool the Site. It will
inspect each unit once a quarter, and deliver a written report within five business days of each visit.</p>
<p>The Provider will answer an emergency call at any hour. A technician must arrive at the Site within four hours of
the call. An emergency is any fault that lets a freezer room rise above minus 15 degrees Celsius.</p>
<h2>2. Term and renewal</h2>
<p>The initial term is three years from the effective date, and ends on March 31, 2028. The Agreement then renews
automatically for successive periods of twelve months, unless either party gives written notice of non-renewal at least
ninety (90) days before the current term ends.</p>
<h2>3. The Customer's duties</h2>
<p>The Customer will give the Provider safe access to the equipment, and will keep the temperature log that the
equipment's makers call for. It will let no one else alter the equipment without telling the Provider first.</p>

<hr class="page">
<h2>4. Fees</h2>
<p>The Customer will pay the following fees for each year of the initial term.</p>
<table>
<tr><th>Service<th>Quantity<th>Unit price<th>Annual fee
<tr><td>Quarterly inspection<td>4<td>$1,850.00<td>$7,400.00
<tr><td>Remote monitoring<td>12<td>$420.00<td>$5,040.00
<tr><td>Compressor overhaul<td>2<td>$6,300.00<td>$12,600.00
<tr><td>Emergency cover<td>1<td>$3,900.00<td>$3,900.00
<tr><th>Total<td><td><th>$28,940.00
</table>
<p>Work that the table does not list is charged at $145.00 per hour. The Provider may raise its fees once in each
renewal period, by no more than 4%.</p>
<h2>5. Payment</h2>
<p>The Provider will invoice quarterly in arrears. Payment is due within thirty (30) days of the invoice date. Overdue
amounts bear interest at 1.5% per month.</p>
<h2>6. Warranty</h2>
<p>The Provider warrants its repairs for 180 days from the day that they are finished. It will redo faulty work at its
own cost. The warranty does not cover damage from flood, fire or a failure of the power supply.</p>
<h2>7. Insurance and liability</h2>
<p>The Provider will carry general liability insurance of at least $2,000,000 per occurrence. Neither party's total
liability under this Agreement will exceed $250,000, except for injury or for fraud.</p>

<hr class="page">
<h2>8. Termination</h2>
<p>Either party may terminate this Agreement if the other commits a material breach and does not cure it within
forty-five (45) days of written notice. The Customer may also terminate it if the Site closes, on payment of an early
termination fee of $5,000.</p>
<h2>9. Confidentiality</h2>
<p>Each party will keep the other's prices, plans and records confidential during the term and for two years after it
ends, and will use them only to carry out this Agreement.</p>
<h2>10. Governing law</h2>
<p>This Agreement is governed by the laws of the State of Oregon. The parties will first try to settle any dispute by
mediation in Portland, and may go to court only if that fails.</p>
<h2>11. Notices</h2>
<p>A notice must be in writing, and takes effect when it is delivered to the address below.</p>
<table>
<tr><th>Notices to the Customer:<td>contracts@larkhollow.example
<tr><th>Notices to the Provider:<td>accounts@quillbrook.example
</table>
<h2>12. Entire agreement</h2>
<p>This document is the whole agreement between the parties on its subject. It can be changed only in a writing that
both have signed.</p>
`

const INVOICE = `
<h1>Quillbrook Refrigeration Services LLC</h1>
<h2>Invoice</h2>
<table>
<tr><th>Invoice number:<td>INV-2041
<tr><th>Invoice date:<td>July 1, 2025
<tr><th>Due date:<td>July 31, 2025
<tr><th>Bill to:<td>Larkhollow Cold Storage, Inc.
</table>
<h2>Charges</h2>
<p>These charges cover the maintenance work at Warehouse 7 during the second quarter of the year. Please pay by bank
transfer, and contact our accounts team with any questions about the work.</p>
<table>
<tr><th>Description<th>Quantity<th>Unit price<th>Amount
<tr><td>Quarterly inspection<td>1<td>$1,850.00<td>$1,850.00
<tr><td>Remote monitoring<td>3<td>$420.00<td>$1,260.00
<tr><th>Total<td><td><th>$3,110.00
</table>
`

const directory = new URL('../samples/', import.meta.url)
await mkdir(directory, { recursive: true })
for (const [name, html] of Object.entries({ 'agreement.pdf': AGREEMENT, 'invoice.pdf': INVOICE })) {
  const pages = typesetRows(parseHtmlRows(html)).map(({ runs }, index, all) => [
    ...runs,
    { text: `Page ${index + 1} of ${all.length}`, x: 283, y: 760, size: 9 },
  ])
  await writeFile(new URL(name, directory), await createTestPdf(pages))
}
