import { parseFields } from './field.ts'
import { splitList } from './words.ts'

// In each table the first field names the rows. In the others' questions, "$" is the row's name.

export const ITEMS = parseFields(`
  goods = Description; Item; Product; Particulars; Item description
  id = Item code; SKU; Part number; Catalog number; Which code does the $ have?
  Each / Box / Case / Pack / Set = Unit of measure; UOM; In what unit is the $ sold?
  few = Quantity; Units; Quantity ordered; How many of the $ were ordered?; How many units of $ are there?
  fee = Unit price; Rate; Price each; Unit cost; How much does one $ cost?; What is charged for each $?
  amount = Line total; Amount; Extended price; What does the $ line come to?; How much is charged in all for $?`)

export const TRANSACTIONS = parseFields(`
  <surname> <trade> = Description; Payee; Details; Merchant
  earlier = Posting date; Transaction date; When was $ paid?; On what day was the $ entry posted?
  id = Reference; Check number; Which reference goes with $?
  town = City; Merchant location; In which town is $?
  fee = Amount; Debit; Charge; How much was paid to $?; How large was the $ transaction?`)

export const SESSIONS = parseFields(`
  <matter> <effort> = Topic; Session; Item; Agenda item
  time = Time; Start time; When does the $ session begin?; At what time is $?
  person = Speaker; Presenter; Led by; Who presents $?; Who is speaking on $?
  room (place) = Room; In which room is $?; Where is the $ session?
  Decision / Discussion / Information / Vote = Purpose; Outcome sought; What is the aim of the $ item?`)

export const RECORDS = [
  `<given> <surname> = Name; Employee; Staff member
  job = Position; Role; What job does $ hold?
  x^### / ^### = Extension; On which extension is $?
  earlier = Start date; Date hired; When did $ join?
  town = Office; Based in; Where does $ work?
  ^# / ^#.# = Hours; Hours worked; How many hours did $ put in?`,
  `<town> = Site; Station; Facility
  count = Readings; Measurements; How many readings were taken at $?
  ^.## / 0.### = Mean level; Average; What was the typical level at $?
  ^#.# = Peak level; Maximum; What was the highest level at $?
  percent = Failure rate; Rejects; What share failed at $?
  person = Operator; Run by; Who runs the $ site?`,
  `<stem> <part> = Article; Line; Model
  count = Units sold; Volume; How many of the $ were sold?
  fee = List price; Retail price; What does the $ sell for?
  percent = Market share; Share; How much of the market does the $ have?
  earlier = Launch date; Introduced; When did the $ come out?
  country = Origin; Made in; Where is the $ made?`,
].map(parseFields)

/** Figures by period. `measure` is what a question must add to a row's name to say what is counted. */
export const SERIES = [
  {
    caption: 'Results of operations',
    money: true,
    rows: splitList(`Net sales; Cost of goods sold; Gross profit; Research and development; Selling expenses; Interest expense;
      Operating income; Income taxes; Net earnings; Depreciation; Restructuring charges`),
  },
  {
    caption: 'Financial position',
    money: true,
    rows: splitList(`Cash and equivalents; Accounts receivable; Inventories; Prepaid expenses; Goodwill; Accounts payable;
      Long-term debt; Deferred revenue; Accrued liabilities; Retained earnings; Property and equipment`),
  },
  {
    caption: 'Cash flows',
    money: true,
    rows: splitList(`Capital expenditure; Dividends paid; Share repurchases; Proceeds from borrowings; Lease payments;
      Acquisitions; Pension contributions; Proceeds from asset sales`),
  },
  {
    caption: 'Orders by region',
    measure: 'order value',
    money: true,
    rows: splitList('North America; Europe; Asia Pacific; Latin America; Middle East; Africa; Nordics; Caribbean'),
  },
  {
    caption: 'Headcount by function',
    measure: 'headcount',
    money: false,
    rows: splitList(
      'Manufacturing; Distribution; Engineering; Administration; Support; Retail stores; Security; Design',
    ),
  },
  {
    caption: 'Output by crop, in tonnes',
    measure: 'output',
    money: false,
    rows: splitList('Wheat; Barley; Maize; Soybeans; Cotton; Sugar beet; Potatoes; Oats; Sunflower'),
  },
]
