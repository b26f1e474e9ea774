import sharp from 'sharp'
import { describe, expect, test } from 'vitest'
import { BOT, createMail, type MailOptions, SENDER } from '../testing/mail.ts'
import { readMail } from './incoming.ts'

const TOTAL = 'What is the total?'
const DUE = 'When is it due?'
const pdf = { filename: 'invoice.pdf', content: Buffer.from('%PDF-1.7') }

const parseMail = async (options: MailOptions) => (await readMail(await createMail(options)))!
const getNames = (files: { name: string }[]) => files.map(({ name }) => name)
const createImage = (width: number, height: number) =>
  sharp({ create: { width, height, channels: 3, background: 'white' } })
    .png()
    .toBuffer()

describe('questions', () => {
  test.each([
    ['a sign-off', `Hi,\n\n${TOTAL}\n\nBest regards,\nAccounts\nWhy not visit our shop?`],
    ['a signature', `${TOTAL}\n-- \nWhy not visit our shop?`],
    ['thanks and a name', `${TOTAL}\nThanks\nAccounts Payable\n\nDid you know that we moved?`],
    ["the sender's name", `${TOTAL}\n\nAccounts\nWhy not visit our shop?`],
    ["a phone's footer", `what is the total\n\nSent from my iPhone`],
    ['contact details', `${TOTAL}\n\nNorthwind Traders\nTel: +1 555 0100\nHow did we do?`],
    ['opening thanks', `Thanks!\n\n${TOTAL}`],
    ['a postscript', `Here it is.\n\nRegards,\nAccounts\n\nP.S. ${TOTAL}`],
    ['quoted history', `${TOTAL}\n\nOn Mon, 4 Jan 2027 at 09:00, pinpage <${BOT}>\nwrote:\n\n> ${DUE}\n>   1 May`],
    ['a reply below the quotation', `On 4 Jan 2027, pinpage wrote:\n> ${DUE}\n> 1 May\n\n${TOTAL}`],
    ['history without marks', `${TOTAL}\n\nOn 4 Jan 2027, pinpage wrote:\n${DUE}`],
    ["Outlook's history", `${TOTAL}\n\nFrom: pinpage <${BOT}>\nSent: Monday\nSubject: Re: x\n\n${DUE}`],
    ['an original message', `${TOTAL}\n-----Original Message-----\n${DUE}`],
    ['a forwarded message', `${TOTAL}\n\n---------- Forwarded message ---------\nFrom: a@b.example\n\n${DUE}`],
  ])('are separated from %s', async (_, text) => {
    const from = `Accounts Payable <${SENDER}>`
    expect((await parseMail({ from, text, attachments: [pdf] })).questions).toEqual([TOTAL])
  })

  test('are read from HTML alone', async () => {
    const html = `<style>p{}</style><p>Hi,</p><ol><li>What is the <b>total</b>?</li><li>When&nbsp;is it due</li></ol>
      <div class="gmail_signature">Why not visit?</div><blockquote><p>Who sent it?</p></blockquote>`
    expect((await parseMail({ html })).questions).toEqual([TOTAL, DUE])
  })

  test.each([
    [TOTAL, '', [TOTAL]],
    ['[EXTERNAL] what is the total', 'See attached.\n\nThanks,\nAccounts\nWhy not visit?', [TOTAL]],
    [TOTAL, 'Accounts Payable\nNorthwind Traders', [TOTAL]],
    [TOTAL, `${TOTAL} ${DUE}`, [TOTAL, DUE]],
    [`Re: ${TOTAL}`, DUE, [DUE]],
    [`RE: Re: ${TOTAL}`, 'And this one.', [TOTAL]],
    [`Fwd: ${DUE}`, TOTAL, [TOTAL]],
    ['Fwd: Invoice', `---------- Forwarded message ---------\nFrom: a@b.example\nTo: c@d.example\n\n${DUE}`, [DUE]],
    ['Invoice', 'due date', ['due date']],
    ['Invoice 17', 'Please see attached.', []],
  ])('in the subject %j and the body %j', async (subject, text, questions) => {
    expect((await parseMail({ subject, text, attachments: [pdf] })).questions).toEqual(questions)
  })

  test("aren't asked again by a reply that says thanks", async () => {
    const mail = await parseMail({ subject: `Re: ${TOTAL}`, text: `Great, thanks!\n\n> ${TOTAL}` })
    expect(mail).toMatchObject({ questions: [], isAcknowledgement: true })
  })

  test('are decoded from another character set, after an mbox line', async () => {
    const header = `From ${SENDER} Mon Jan  4 09:00:00 2027\nFrom: ${SENDER}\nSubject: =?iso-8859-1?Q?Caf=E9?=\n`
    const raw = Buffer.from(
      `${header}Content-Type: text/plain; charset=iso-8859-1\n\nWhat does Müller owe?\n`,
      'latin1',
    )
    expect(await readMail(raw)).toMatchObject({ sender: SENDER, subject: 'Café', questions: ['What does Müller owe?'] })
  })
})

describe('files', () => {
  test('are kept regardless of their MIME type, without logos, cards and signatures', async () => {
    const attachments = [
      { ...pdf, contentType: 'image/png', contentDisposition: 'inline' as const },
      { filename: 'photo.png', content: await createImage(900, 1200), contentDisposition: 'inline' as const },
      { filename: 'stub.png', content: await createImage(200, 100), contentDisposition: 'attachment' as const },
      { filename: 'image001.png', content: await createImage(120, 40), contentDisposition: 'attachment' as const },
      { filename: 'mark.png', content: await createImage(600, 150), cid: 'mark' },
      { filename: 'screenshot.png', content: await createImage(900, 400), cid: 'shot' },
      { filename: 'smime.p7s', content: 'x' },
      { filename: 'card.vcf', content: 'x' },
    ]
    const mail = await parseMail({ html: '<img src="cid:mark"><img src="cid:shot">', attachments })
    expect(getNames(mail.attached)).toEqual(['invoice.pdf', 'photo.png', 'stub.png'])
    expect(getNames(mail.inline)).toEqual(['screenshot.png'])
  })

  test.each(['message/rfc822', 'application/octet-stream'])('are found in a message enclosed as %s', async (type) => {
    const inner = await createMail({ from: 'a@b.example', text: DUE, attachments: [pdf] })
    const mail = await parseMail({
      text: TOTAL,
      attachments: [{ filename: 'm.eml', content: inner, contentType: type }],
    })
    expect(mail).toMatchObject({ sender: SENDER, questions: [TOTAL], attached: [{ name: 'invoice.pdf' }] })
    expect(Buffer.from(mail.attached[0]!.bytes)).toEqual(pdf.content)
  })

  test('include an enclosed message that has none of its own', async () => {
    const content = await createMail({ from: 'a@b.example', text: 'Total: $12' })
    const mail = await parseMail({ text: TOTAL, attachments: [{ filename: 'm.eml', content }] })
    expect(getNames(mail.attached)).toEqual(['m.eml'])
  })
})

test.each([
  [true, ['mx.example; dmarc=pass (p=reject dis=none) header.from=Example.com']],
  [true, ['mx.example; dkim=pass', 'mx.example;\r\n spf=pass; dmarc=pass action=none header.from=example.com']],
  [false, []],
  [false, ['mx.example; spf=pass smtp.mailfrom=other.example']],
  [false, ['mx.example; dmarc=none header.from=example.com', 'mx.example; dmarc=pass header.from=example.com']],
  [false, ['mx.example; dmarc=pass header.from=other.example']],
  [false, ['mx.example; spf=pass (x; dmarc=pass ) smtp.mailfrom="x; dmarc=pass "@other.example']],
])('a relayed sender is authenticated: %s with the results %j', async (isAuthenticated, results) => {
  const headers = [...results.map((result) => `Authentication-Results: ${result}`), 'Received: by mx.example']
  const raw = Buffer.from([...headers, `From: ${SENDER}`, '', TOTAL].join('\r\n'))
  expect(await readMail(raw)).toMatchObject({ isAuthenticated })
})

describe('no reply', () => {
  const parseWithHeader = (header: string) => readMail(Buffer.from(`${header}\r\nFrom: ${SENDER}\r\n\r\n${TOTAL}\r\n`))

  test.each([
    'Auto-Submitted: auto-replied',
    'auto-submitted: Auto-Generated; owner=x',
    'Return-Path: <>',
    'From MAILER-DAEMON Mon Jan  4 09:00:00 2027',
    'Precedence: Bulk',
    'List-Id: <news.example.com>',
    'List-Unsubscribe: <mailto:off@example.com>',
    'X-Autoreply: yes',
    'Content-Type: multipart/report; report-type=delivery-status; boundary=b',
    'Subject: Automatic reply: What is the total?',
    'Authentication-Results: mx.example; dmarc=fail header.from=example.com',
    'From: second@example.com',
  ])('goes to mail with %s', async (header) => {
    expect(await parseWithHeader(header)).toBeUndefined()
  })

  test.each(['MAILER-DAEMON@example.com', 'no-reply@example.com', 'billing.noreply@example.com'])(
    'goes to %s',
    async (from) => expect(await parseMail({ from, text: TOTAL })).toBeUndefined(),
  )

  test('is withheld from a person', async () => {
    expect(await parseWithHeader(`Auto-Submitted: No\r\nReturn-Path: <${SENDER}>\r\nConstructor: x`)).toBeDefined()
  })
})
