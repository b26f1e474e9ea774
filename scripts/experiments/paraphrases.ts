// The corpus has two phrasings for each field of its invoices and contracts, which a model would memorise.
// These additional paraphrases are model-written. They are training data only: inference does not read them.

import { splitList } from '../../packages/training/generator/catalogue/words.ts'

/** The paraphrases of one field, which replace the corpus's questions that match `pattern`. The first match applies. */
export type Paraphrases = { pattern: RegExp; variants: string[] }

const defineParaphrases = (asks: RegExp, others: string): Paraphrases => ({
  pattern: asks,
  variants: splitList(others),
})

export const INVOICE_PARAPHRASES = [
  defineParaphrases(
    /advertiser/,
    `advertiser; Which advertiser is named?; Who is the client whose ads are aired?; For whom are the spots running?;
    Whose commercials does this cover?; Who is the sponsor of the ads?; Which campaign or organization is advertising?;
    What advertiser is listed on the order?; Name the advertiser; Who purchased the airtime?; Which client is the airtime for?;
    Who is the advertiser on this invoice?; Which candidate or committee placed the ads?; For which advertiser was this issued?;
    Who are the ads for?; What is the advertiser called?; Who paid for these commercials?; Whose advertising is being billed?;
    Which organization is the advertiser?; Who is the buyer of the ad time?`,
  ),
  defineParaphrases(
    /number/,
    `contract number; What is the order number?; Which number identifies this document?; What is the document's ID?;
    Under what number was this order or invoice issued?; What is the number of this contract or order?;
    What is the invoice, order or contract no.?; Give the contract or order reference; What is the identifier of this order?;
    Which contract is this, by number?; What number does this invoice or contract carry?; What is the contract ID?;
    What is the order or invoice #?; What reference does the station give this order?; What is this document's number?;
    Which order or contract number appears at the top?; What number was assigned to the contract?; invoice or order number`,
  ),
  defineParaphrases(
    /gross/,
    `gross amount; How much is the gross total?; What is the total amount?; What does the order come to, gross?;
    How much does the advertising cost in all?; What is the total cost before agency commission?; What gross sum is charged?;
    What is the grand total?; How much is the whole buy worth?; What is the overall gross charge?; total gross;
    What is the total price of the spots?; How much was billed in total, before deductions?; What is the gross value of the order?;
    What is the total charge?; What is the gross billing?; How much is the order for in total?; What is the invoice's gross figure?`,
  ),
  defineParaphrases(
    /start/,
    `flight start; On which date does the flight begin?; When does the advertising begin?; What day do the spots first air?;
    When does the campaign start?; From when does the order run?; What is the beginning of the flight period?;
    When do the commercials begin airing?; What is the start date?; On what day does the ad run open?; When does the run kick off?;
    What is the first date of the advertising period?; When does the airing period commence?; When does the contract period begin?;
    Starting on what date are the ads aired?; What date does the flight start on?; campaign start date; When does the buy begin?`,
  ),
  defineParaphrases(
    /flight/,
    `flight end; On which date does the flight finish?; When does the advertising end?; What day do the spots last air?;
    When does the campaign end?; Through what date does the order run?; What is the close of the flight period?;
    When do the commercials stop airing?; What is the end date?; On what day is the ad run over?; When does the run wrap up?;
    What is the final date of the advertising period?; When does the airing period conclude?; When does the contract period expire?;
    Up to what date are the ads aired?; What date does the flight end on?; campaign end date; When does the buy finish?`,
  ),
]

export const CONTRACT_PARAPHRASES = [
  defineParaphrases(
    /notice/,
    `notice to end renewal; How much advance notice stops the agreement from renewing?; How long before expiry must a party opt out?;
    What notice period applies to not renewing?; How many days' warning prevent an automatic extension?;
    By when must notice of non-renewal be given?; How much notice does it take to cancel the renewal?;
    What is the required notice to avoid renewal?; How long before the term ends must notice be sent to end the contract?;
    What notice is needed to keep the term from extending?; How soon must a party say it won't renew?; non-renewal notice period;
    How much prior written notice ends the agreement at the end of a term?; What is the notice period to terminate renewal?;
    How much lead time is needed to decline a renewal?; To stop it rolling over, how much notice is required?`,
  ),
  defineParaphrases(
    /renew/,
    `renewal term; For how long is the agreement renewed?; What is the duration of each extension?; How long do successive terms last?;
    After the first term, how long does each further term run?; For what length of time does it roll over?;
    How long is the renewal period?; By what period does the contract extend itself?; What term does a renewal have?;
    When the initial term expires, for how long does the agreement continue?; How long does a renewal last?; length of renewal;
    What is the period of each automatic extension?; In what increments does the contract renew?;
    How much time does each renewal add?; For what additional periods may the agreement be extended?`,
  ),
  defineParaphrases(
    /law/,
    `governing law; Which law applies to this contract?; What jurisdiction governs the agreement?; applicable law;
    Under the laws of which state is the agreement construed?; Which legal system governs it?; Which state's law controls?;
    By what law is the contract governed?; The laws of which place apply?; What is the governing jurisdiction?;
    Which law have the parties chosen?; According to which law is this agreement enforced?; What law is the agreement subject to?;
    Which country's or state's rules apply in a dispute?; In accordance with whose laws is it to be read?; What state governs?`,
  ),
  defineParaphrases(
    /title|name/,
    `title; What is the agreement called?; What type of contract is this?; What is the document's title?; contract name;
    What name does this contract go by?; How is this document headed?; What sort of document is this?; What is the name of this document?;
    Which agreement is this?; What title does the agreement have?; What is this contract known as?; Under what name was it made?;
    What is the official name of the contract?; How is the agreement titled?; What is the document name?`,
  ),
  defineParaphrases(
    /./,
    `agreement date; When was the contract signed?; On what day was this agreement made?; What is the contract dated?; contract date;
    When did the parties enter into the contract?; When was the agreement executed?; What is the date of this contract?;
    As of when was the agreement made?; On which date was the deal concluded?; What date is on the agreement?; When is it dated?;
    What is the signing date?; When was this document drawn up?; What is the execution date of the contract?; From what date is this agreement?`,
  ),
]

/** Fields that an airtime invoice does not have. Each is used only with invoices that lack its first word. */
export const ABSENT_FROM_INVOICES =
  splitList(`What is the passport number?; What is the barcode?; How much is the deposit?;
  What is the customs code?; What is the container number?; How much is the handling fee?; Who is the courier?;
  What is the restocking fee?; What is the sort code?; What is the meter reading?; How much is the tip?; What is the GST number?;
  What is the coupon code?; What is the loyalty card number?; How much is the insurance premium?; What is the vehicle's plate?;
  When is the pickup date?; What is the packing list number?; What is the freight charge?; What is the batch number?;
  How much is the penalty for paying late?; What is the parcel's weight?; Who is the consignee?; What is the SKU?;
  What is the withholding tax?; What is the installation fee?; What is the postage?; What is the waybill number?;
  What is the warehouse address?; What is the DUNS number?; How much is the surcharge?; What is the BIC?; Who is the cashier?;
  When does the guarantee expire?; What is the currency conversion rate?; What is the patient's name?; What is the pallet count?;
  How much is the refund?; What is the requisition number?; When were the goods dispatched?; What is the mileage?;
  What is the voucher number?; How much sales tax is due?; What is the arrears amount?; What is the rebate percentage?;
  What is the EIN?; What are the incoterms?; How much is the gratuity?; What is the card's expiry date?; What is the storage fee?`)
