import { expect, test } from 'vitest'
import { detectOtherLanguage } from './language.ts'

test.each([
  ['Russian', 'Покупатель обязуется оплатить товар в течение тридцати дней.'],
  ['Hebrew, which the detector lacks', 'הקונה מתחייב לשלם עבור הסחורה בתוך שלושים יום מיום קבלתה'],
  ['Chinese, with digits and no spaces', '买方应在收到货物后30天内支付全部货款，合计1274元，逾期须支付利息。'],
  ['Japanese under an English heading', 'Invoice 買主は商品を受け取ってから30日以内に代金を支払うものとします。'],
])('%s is another language', async (_, text) => {
  expect(await detectOtherLanguage(text)).toMatch(/^(?!eng)[a-z]{3}$/)
})

test.each([
  'Supplier: 北海面粉厂 Customer: Harbour Bakery Invoice Number Order Date Quantity Unit Price Amount Total Due',
  'Angle α 12 Angle β 30 Ratio λ 4 Error σ 2',
])('"%s" is English', async (text) => {
  expect(await detectOtherLanguage(text)).toBeUndefined()
})

test('a German text with many English names is German', async () => {
  const text = `Das Training der Denver Broncos fand in der Stanford University statt, und die Panthers wurden im Marriott
    untergebracht. Nach dem Touchdown von Jonathan Stewart stand es zehn zu sieben, aber die Defense hielt dem Quarterback stand.`
  expect(await detectOtherLanguage(text)).toBe('deu')
})
