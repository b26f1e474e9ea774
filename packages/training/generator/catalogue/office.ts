import { parseFields } from './field.ts'

export const HEADING = parseFields(`
  person = Recipient; Addressee; *To; *To; *Attention; Who is this addressed to?; To whom was this sent?;
    Who is meant to receive it?
  person = Sender; Author; *From; *From; Who sent this?; Who wrote it?; Who is it from?
  date = Date sent; Date written; *Date; *Date; When was this written?; What is it dated?; When was it sent?
  subject (subject) = Subject; Topic; *Re; *Regarding; *Subj; What is the subject line?; What is it about?
  person = Copy to; Copies; *cc; *CC; Who was copied in?; Who else gets a copy?
  id = Our reference; File number; Reference number; *Ref; Under what reference is this filed?`)

export const FAX = parseFields(`
  phone (fax) = Fax number; Recipient fax; *Fax; To which number was the fax sent?
  phone = Phone number; Telephone; Voice line; Which number can be rung?
  few = Number of pages; Total pages; Pages including cover; *Pages; How many pages were sent?; How long is the fax?;
    This transmission has {} pages in all.
  company = Recipient's company; *Company; *Firm; Which firm does the recipient work for?
  time = Time sent; *Time; At what time was it transmitted?
  department = Department; Division; Which department is named?
  Urgent / For review / Please reply / Routine = Priority; Handling; How pressing is the message?
  remark (subject) = Comments; Remarks; Notes; What note did the sender add?`)

export const NEWS = parseFields(`
  later = Meeting date; When will the committee meet?; On what day is the meeting?; The committee will meet on {}.;
    Our next meeting has been set for {}.
  venue = Workshop venue; Where will the workshop be held?; What is the location of the workshop?;
    The workshop will take place at {}.; We have booked {} for the workshop.
  amount = Approved budget; How much money was approved?; How large is the budget?; A budget of {} has been approved.;
    The board agreed to set aside {} as the budget.
  later = Reply deadline; By when is a response needed?; When are replies due?; Please reply no later than {}.;
    We need your response by {} at the latest.
  person = Project leader; Who will lead the project?; Who is in charge of the project?; {} will lead the project.;
    The project has been placed under the direction of {}.
  count = Number of participants; How many people took part?; What was the size of the panel?;
    In all, {} people took part in the panel.; The panel was made up of {} participants.
  percent = Price increase; By how much will prices rise?; Prices will go up by {} next season.
  percent = Response rate; What share of the questionnaires came back?; Some {} of the questionnaires were returned.
  company = Contractor; Who won the contract?; Which firm will do the building work?;
    The building contract was awarded to {} after open bidding.
  company = Auditor; Who audited the accounts?; Which firm checked the books?; The accounts were audited by {}.
  range = Trial period; When does the trial run?; What are the dates of the trial?; The trial will run {}.
  range = Office closure; When is the office shut?; The office will be closed {}.
  fee = Registration fee; How much does it cost to register?; Registration costs {} a person.
  amount = Grant amount; How much was the grant?; What sum did the foundation give?;
    The foundation has made a grant of {} toward the work.
  earlier = Inspection date; When was the site inspected?; The site was inspected on {} and found in good order.
  place = New plant location; Where will the new plant be built?; The new plant is to be built in {}.
  id = Claim number; Which claim is concerned?; The claim has been entered under number {}.
  product = Test product; Which product was tested?; What brand was used in the tests?; All tests were run on {}.
  years = Lease length; How long does the lease last?; The lease on the depot runs for {}.
  time = Opening time; When do the doors open?; Doors open at {} sharp.
  person = New treasurer; Who was elected treasurer?; The members elected {} as treasurer.
  weight = Sample weight; How much did the sample weigh?; The sample weighed {} on arrival.`)

export const EVENT = parseFields(`
  date = Meeting date; Event date; *Date; When is the event?; On which day does it take place?
  venue (place) = Venue; Location; Meeting place; *Place; Where is the event held?; Where do people gather?
  person = Chair; Chairperson; Presiding; Moderator; Who chairs the meeting?; Who presides?
  person = Secretary; Minutes by; Note taker; Who keeps the minutes?
  company = Sponsor; Sponsored by; Who is paying for the event?; The event is made possible by our sponsor, {}.
  phone (phone) = Dial-in number; Conference line; Which number do remote attendees call?
  ###### / ####-#### = Passcode; Access code; Which code lets callers in?
  fee = Registration fee; Admission; How much does it cost to attend?; Admission costs {} at the door.
  later = Next meeting; Following session; When do they meet again?; The next meeting is on {}.
  Business / Casual / Formal = Dress code; Attire; What should people wear?`)

export const REPORT = parseFields(`
  person (author) = Prepared by; Author; Written by; Who wrote the report?; Who is the report by?
  date = Report date; Date issued; Published; *Date; When was the report issued?; When did the report come out?
  id = Report number; Document ID; Which number does the report carry?
  company = Prepared for; Client; Submitted to; Who commissioned the report?; For whom was it written?
  person = Reviewed by; Checked by; Who looked the report over?
  ^.# / Rev. ~ = Version; Revision; Which edition of the report is this?
  Internal / Public / Confidential / Restricted = Classification; Security level; How is the report classified?`)

export const CLAUSES = parseFields(`
  state (law) = Governing law; Applicable law; Choice of law; Which state's law applies?; Whose laws govern the contract?;
    This Agreement is governed by the laws of the State of {}, without regard to its conflict of laws rules.;
    The laws of {} shall control the construction and enforcement of this Agreement.
  years (term) = Initial term; Duration; *Term; How long does the agreement last?; What is the length of the first term?;
    This Agreement continues for an initial period of {} unless ended sooner.; The term of this Agreement is {}.
  years (renewal) = Renewal term; Extension; For how long does it renew?; How long is each extension?;
    On expiry this Agreement renews automatically for successive periods of {} each.
  days (renewal) = Non-renewal notice; How much warning is needed to stop it renewing?;
    A party that does not wish to renew must say so in writing at least {} before expiry.
  days (exit) = Termination for convenience; Early termination; How much notice is needed to end it without cause?;
    Either party may terminate this Agreement for any reason on {} prior written notice.
  days (exit) = Cure period; Default; How long does a party have to fix a breach?;
    A party in material breach has {} after notice in which to remedy it.
  amount = Annual fee; Compensation; How much is paid each year?; What is the yearly price?;
    The Customer shall pay a fee of {} a year.; In return for the services, an annual sum of {} is payable.
  days = Payment terms; Invoicing; How soon must invoices be paid?; Each invoice is payable within {} of receipt.
  percent = Late interest; Overdue sums; What interest is charged on late payments?;
    Sums not paid when due bear interest at {} a year.
  amount = Liability cap; Limitation of liability; What is the most that a party can be liable for?;
    In no event shall either party's total liability exceed {}.
  years = Warranty period; Warranty; How long is the work guaranteed?;
    The Provider warrants that the work will be free from defects for {} after delivery.
  years = Confidentiality; Non-disclosure; How long must information be kept secret?;
    Each party shall keep the other's information in confidence for {} after disclosure.
  amount = Insurance; Required coverage; How much insurance must be carried?;
    The Provider shall maintain general insurance of not less than {} for each occurrence.
  place (law) = Arbitration; Dispute resolution; Where are disputes heard?;
    Any dispute shall be finally settled by arbitration held in {}.
  years = Non-competition; Restrictive covenant; For how long is competing forbidden?;
    The Provider shall not engage in a competing business for {} after termination.
  years = Non-solicitation; How long may staff not be hired away?;
    Neither party shall solicit the other's employees for a period of {}.
  percent = Royalty; Revenue share; What share of sales is paid over?; A royalty of {} of net sales is due each quarter.
  country = Territory; Exclusivity; In which country are the rights exclusive?;
    The rights granted here are exclusive within {} and extend no further.
  days = Audit rights; Inspection of records; How much notice does an audit need?;
    The Customer may audit the Provider's books on giving {} notice.
  amount = Security deposit; How much is held as security?; On signing, the Customer shall lodge {} as security.
  count = Minimum purchase; Volume commitment; How many units must be bought?;
    The Customer shall order no fewer than {} units in each year.
  days = Force majeure; How long may an event beyond control excuse performance?;
    Events beyond a party's control excuse its performance for up to {}.
  later (term) = Effective date; Commencement; When does the agreement take effect?; When does it come into force?;
    This Agreement takes effect on {}.; The parties' obligations commence on {} (the "Effective Date").`)
