import { parseFields } from './field.ts'
import { splitList } from './words.ts'

export const FORM = parseFields(`
  id = Form number; Form ID; Which form is this, by number?
  id = Case number; Docket number; File number; Which case does this belong to?
  earlier = Date received; Received on; When did it come in?; On what day was it received?
  date = Date submitted; Filing date; When was it handed in?; When was the form filed?
  later = Expiration date; Valid until; Expires; When does it run out?; Until when is it good?
  range = Coverage period; Dates covered; Which dates are covered?
  range = Leave period; Dates of absence; When is the person away?
  person (applicant) = Requested by; Requester; Originator; Who asked for this?; Who made the request?
  person = Approved by; Authorized by; Who gave the go-ahead?; Who signed it off?
  person = Prepared by; Completed by; Who filled in the form?
  department = Department; Division; Business unit; Which part of the organization is concerned?
  subject (purpose) = Project title; Study name; Program name; What is the project called?
  remark (purpose) = Action required; Work to be done; Instructions; What has to be done?
  product = Brand; Product name; Brand name; Which product is concerned?
  amount (cost) = Estimated cost; Cost estimate; Projected expense; How much is it expected to cost?
  amount (cost) = Amount requested; Funds requested; How much money is being asked for?
  amount = Annual salary; Yearly pay; How much does the person earn in a year?
  fee = Filing fee; Processing fee; What does it cost to file?
  fee = Hourly rate; Rate per hour; How much is charged for an hour?
  id = Policy number; Insurance policy; Which policy provides the cover?
  id = Serial number; Unit serial; Which serial does the equipment bear?
  id = Lot number; Batch number; Batch code; Which batch is it from?
  ~~-^## / ^##~ = Model; Model number; Which model is it?
  ~~~-#### / ^~~~### = License plate; Vehicle registration; What is on the vehicle's plate?
  count = Sample size; Number of samples; How many samples were taken?
  count = Number of employees; Staff count; Headcount; How many people work there?
  count = Number of copies; Print run; Circulation; How many copies are made?
  weight = Net weight; Weight; How heavy is it?; How much does it weigh?
  ^# mm / ^#.# cm / ^## ft = Length; Overall length; What does it measure from end to end?
  ^# °C / ^# °F = Temperature; Storage temperature; How warm is it kept?
  percent = Moisture; Moisture content; How much water does it hold?
  percent = Commission; Commission rate; What cut does the agent take?
  ^.# / ^.## = pH; Acidity; How acid is it?
  White / Blue / Amber / Gray / Dark green = Color; Shade; Which color is it?
  High / Medium / Low = Priority; Urgency; How urgent is it?
  Open / Closed / Pending / On hold = Status; Current state; Where does the matter stand?
  Day / Evening / Night = Shift; Work shift; Which shift is concerned?
  Weekly / Monthly / Quarterly / Yearly = Frequency; Reporting interval; How often does it recur?
  Check / Wire / Card / Cash = Method of payment; Paid by; How is payment made?
  English / Spanish / French / Korean = Language; Preferred language; Which language is used?
  country = Country of origin; Source country; Which country does it come from?
  Northeast / Midwest / Pacific / Southern = Region; Sales territory; In which region is it?
  company = Manufacturer; Made by; Who makes it?; Which firm produced it?
  company = Agency; Advertising agency; Which agency is handling it?
  years = Retention period; Keep for; How long must the record be kept?
  days = Lead time; Turnaround; How long does it take to supply?`)

const PEOPLE = splitList(`Applicant; Supervisor; Witness; Patient; Tenant; Landlord; Driver; Physician; Guardian; Owner;
  Beneficiary; Investigator; Claimant; Student; Contractor; Emergency contact; Technician; Nominee`)

const PERSON = `
  person ($) = $ name; Name of $; *Name; *Full name; Who is the $?; What is the $ called?
  phone = $ phone; $ telephone number; *Phone; *Telephone; How can the $ be reached by phone?; What is the $'s number?
  address = $ address; Address of $; *Address; *Mailing address; Where does the $ live?; Where does mail for the $ go?
  email = $ email; *Email; *E-mail; What is the $'s email address?
  birth = $ date of birth; *Date of birth; *DOB; *Born; When was the $ born?; What is the $'s birthday?
  job = $ job title; $ occupation; *Occupation; *Position; What does the $ do for a living?
  company = $ employer; *Employer; Who does the $ work for?`

const EVENTS = splitList(`Inspection; Hearing; Repair; Interview; Installation; Incident; Training; Examination; Audit;
  Pickup; Broadcast; Survey; Appraisal; Promotion; Transfer; Calibration`)

const EVENT = `
  date ($) = $ date; Date of $; *Date; When is the $?; On what day does the $ fall?
  time ($) = $ time; Time of $; *Time; At what hour is the $?
  place = $ location; Place of $; *Location; *Site; Where does the $ happen?
  amount = $ cost; Cost of $; *Cost; How much does the $ cost?; What is the price of the $?
  id = $ number; $ code; *Reference; *Code; Which number was given to the $?
  person = $ coordinator; *Coordinator; *In charge; Who is responsible for the $?`

/** A form's parts are each about a person or an event, whose name replaces "$" in the details. */
export const PARTS = [
  { subjects: PEOPLE, details: PERSON },
  { subjects: EVENTS, details: EVENT },
]

export const FORM_TITLES =
  splitList(`<matter> Request Form; Application for <matter> <effort>; <matter> <effort> Record;
  <department> Authorization; Notice of <matter> <effort>; <matter> Data Sheet; <quality> <matter> Registration`)
