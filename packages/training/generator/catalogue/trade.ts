import { parseFields } from './field.ts'

export const INVOICE = parseFields(`
  id = Invoice number; Invoice ID; Bill number; *Number; *Invoice; *Document number; Which invoice is this?;
    What number identifies this invoice?; What is this bill's number?
  date = Invoice date; Date of issue; Issue date; Billing date; *Date; *Dated; When was the invoice issued?;
    On what date was this bill raised?; What date is on the invoice?
  later (due) = Due date; Payment due; Pay by; Payable by; When must this be paid?; What is the payment deadline?;
    By when is payment expected?; Please make payment by {}.
  id (order) = PO number; Purchase order; Your order number; Customer PO; Which purchase order does this bill cover?;
    What is the buyer's order reference?
  range = Billing period; Service period; Period covered; *Period; Which dates does this bill cover?;
    What span of time is being charged for?; This bill covers services {}.
  percent = Late fee; Late payment charge; Overdue interest; What is the penalty for paying late?;
    What rate applies to overdue sums?; Overdue accounts incur a charge of {} a month.`)

export const ORDER = parseFields(`
  id = Order number; PO number; Purchase order number; *Number; Which order is this?; What number identifies the order?
  date = Order date; Date ordered; PO date; *Date; When was the order placed?; On what day was this ordered?
  id = Requisition number; Requisition; Which requisition led to this order?
  person = Approved by; Authorized by; Approver; Who signed off on the order?; Who gave approval?
  person = Purchasing agent; Ordered by; Placed by; Which person placed the order?; Who handled the purchase?
  id = Quote number; Quotation reference; Estimate number; Which quotation is the order based on?
  ####-## / ~~-### = Cost center; Budget code; Charge code; Which budget is this charged to?`)

export const TRADE = parseFields(`
  Net 30 / Net 45 / Net 15 / Net 60 days / 2% 10, net 30 / Due on receipt / Cash on delivery (due) = Payment terms;
    Terms of payment; Credit terms; *Terms; On what terms is payment made?; What are the conditions of payment?
  id (account) = Customer number; Customer ID; Account number; Client code; What number identifies the customer?;
    Under which account is the client known?
  person (contact) = Salesperson; Sales representative; Account manager; Account executive; Who made the sale?;
    Which sales agent handles the account?
  carrier = Ship via; Shipping method; Carrier; Delivery method; How are the goods sent?; Who carries the shipment?
  date (shipping) = Ship date; Date shipped; Dispatch date; When were the goods sent?; When did the shipment leave?
  later (shipping) = Delivery date; Required by; Deliver by; Estimated arrival; When should the goods arrive?;
    Goods are to arrive no later than {}.
  1Z~~########## / ############ / ~~#########US = Tracking number; Waybill; Consignment number;
    How can the parcel be traced?; Which code follows the shipment?
  ##-####### / GB ### #### ## = Tax ID; VAT number; Federal ID; EIN; Under what number is the firm registered for tax?;
    We are registered for tax under number {}.
  id = Contract number; Agreement number; Contract reference; Which contract does this fall under?
  subject = Project; Job name; Project name; Which project is this for?; What job does this relate to?
  <surname> Bank / First <town> Bank / <stem> Savings = Bank; Bank name; Which bank receives the money?;
    Transfers should go to our account at {}.
  GB## ~~~~ #### #### #### ## (account) = IBAN; Bank account; Which account should the money be sent to?
  0######## (routing) = Routing number; ABA number; Bank code; Which routing code is used for transfers?
  ~~~~US#~ / ~~~~GB#~XXX (routing) = SWIFT code; BIC; Which code is needed for an international transfer?
  email = Email; E-mail address; Contact email; Where can I write by email?; Queries may be emailed to {}.
  phone (phone) = Fax; Fax number; Where can a fax be sent?
  weight = Gross weight; Total weight; Shipment weight; How heavy is the whole shipment?
  EXW / FOB Origin / FOB Destination / DAP / CIF = Incoterms; Freight terms; Which trade terms govern the freight?
  years = Warranty; Guarantee period; How long are the goods guaranteed?; All goods are guaranteed for {}.
  days = Return period; Returns within; How long do I have to send goods back?; Goods may be returned within {}.
  country = Country of origin; Made in; Where were the goods made?
  product = Brand; Product line; Which brand is this for?
  remark = Special instructions; Handling notes; Is there anything special to be done, and what?`)

export const PARTIES = parseFields(`
  company (buyer) = Bill to; Sold to; Invoice to; Billed to; *Customer; *Client; *Buyer; Who is being billed?;
    Who is the customer?; Which company has to pay?
  company (buyer) = Ship to; Deliver to; Consignee; Who receives the goods?; To whom is the shipment going?
  company (seller) = Remit to; Pay to; Make checks payable to; Payee; Who should the payment be sent to?
  company (seller) = Vendor; Supplier; Seller; Order from; Who is the order placed with?; Who supplies the goods?`)

/** In the order in which they are printed. */
export const TOTALS = parseFields(`
  amount (total) = Subtotal; Sub-total; Net amount; Goods total; What do the items come to before tax and extras?
  amount = Discount; Less discount; Rebate; Allowance; How much was taken off?; What reduction was given?
  amount = Shipping charge; Freight charge; Delivery charge; Postage; How much does delivery cost?;
    What is charged for transport?
  amount = Sales tax; Tax amount; VAT amount; *Tax; *VAT; *GST; How much tax is charged?; What does the tax come to?
  amount (total) = Total amount; Grand total; Gross amount; Total charges; *Total; *Total; How much is it altogether?;
    What is the total?; What does everything come to?; What is the overall cost?
  amount = Amount paid; Deposit received; Less payment; Paid to date; How much has already been paid?
  amount (total) = Balance due; Amount due; Total due; Please pay; Amount payable; How much is owed?;
    How much is left to pay?; What sum is outstanding?`)

export const RECEIPT = parseFields(`
  id = Receipt number; Transaction number; Ticket number; Which transaction is this?; What number is on the receipt?
  date = Purchase date; Sale date; *Date; When was the purchase made?; On which day was this bought?
  time = Time of sale; *Time; At what time was the sale made?; What time was it rung up?
  given = Cashier; Served by; Clerk; Server; Who was at the till?; Who served the customer?
  ^# / 0^ = Register; Till; Terminal; Lane; Which checkout was used?
  ^### / 0^## = Store number; Branch number; What number does the branch have?
  Visa / Cash / Debit card / Gift card / Mastercard (card) = Payment method; Paid by; Tender; How was it paid for?
  XXXX-#### / ****#### (card) = Card number; Card ending; What are the last digits of the card?
  ###### / ##~##~ = Authorization code; Approval code; Which code approved the payment?
  count = Points earned; Reward points; How many loyalty points were gained?
  id = Member number; Loyalty ID; What is the shopper's membership code?
  later = Return by; Exchange until; What is the last day for bringing things back?`)

export const STATEMENT = parseFields(`
  id = Account number; Account ID; *Account; Which account is this statement for?; What number does the account have?
  date = Statement date; Date prepared; *Date; When was the statement issued?
  range = Statement period; Billing cycle; *Period; Which dates does the statement cover?; This statement runs {}.
  amount = Opening balance; Previous balance; Balance brought forward; What was the balance at the start?
  amount = Closing balance; New balance; Ending balance; What was the balance at the end?; Where did the balance finish?
  fee = Minimum payment; Minimum due; What is the least that must be paid?; You must pay at least {}.
  later = Payment due date; Pay by; When is the next payment needed?; Your payment must reach us by {}.
  amount = Credit limit; Credit line; How much may be borrowed at most?
  percent = Interest rate; Annual rate; APR; What rate of interest applies?; Interest accrues at {} a year.
  fee = Service charges; Fees charged; How much was taken in fees?
  Checking / Savings / Business / Premium = Account type; Type of account; What kind of account is it?
  town = Branch; Home branch; At which branch is the account kept?
  person = Relationship manager; Your adviser; Who looks after the account?
  count = Reward points; Points balance; How many points have been collected?`)
